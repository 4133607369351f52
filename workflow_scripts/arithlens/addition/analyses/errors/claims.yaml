# docs/claims.md explains the fields.
addition:
  - id: A07
    section: J.2
    claim: Most errors are off by one
    measures: the share of wrong digits that are one too low or too high
    figure: addition_accounts
    paper_value: the great majority
    test: {table: addition_accuracy, statistic: off_by_one, within: [0.5, 1], limits: [0, 1]}
    on_null: {name: wrong digits drawn at random, table: null_addition_accuracy}
    finding:
      rank: 10
      question: What do the wrong digits look like?
      background: >-
        A missed carry makes a digit one too low, and a false carry makes it one too high. A digit drawn at random
        would be off by one in about two cases of nine. Each answer counts up to its first wrong digit.
      supported: most wrong digits are off by one
      contradicted: most wrong digits are off by more than one
  - id: A08
    section: J.2
    claim: About 93 % of errors are off by one
    measures: the share of wrong digits that are one too low or too high
    figure: addition_accounts
    paper_value: 93.19 %
    number: true
    test: {table: addition_accuracy, statistic: off_by_one, within: [0.88, 0.98], limits: [0, 1]}
    on_null: {name: wrong digits drawn at random, table: null_addition_accuracy}
  - id: A09
    section: "5.3"
    claim: Errors follow a bathtub in the carry potential, not a flat rate
    main: true
    measures: the bathtub's gain over a flat rate, in nats per held-out digit
    figure: addition_fig05
    paper_value: spikes at the integers
    test: {table: addition_rivals, statistic: bathtub_lead, rows: "account == 'flat rate'", within: [0, .inf]}
    controls:
      - says: Reading only one column ahead explains the errors better.
        when: holds
        rows: account == 'one-column reader'
        within: [-.inf, 0]
      - says: The curve fits better with a bias, and without carries that cannot occur.
        when: holds
        rows: account == 'biased bathtub'
        within: [-.inf, 0]
    on_null: {name: errors at random rows, table: null_addition_rivals}
    finding:
      rank: 1
      question: Where do the wrong digits fall?
      background: >-
        A digit's carry potential is all that lies to its right, in units of that digit: 1.25 for the hundreds of 158
        + 267. Its whole part is the carry. If a model estimates it with some noise, errors should peak where it is
        near a whole number, in a curve that the paper calls a bathtub.
      supported: the paper's curve, which peaks where the carry is a close call, predicts the wrong digits better than a flat rate
      contradicted: the bathtub predicts the wrong digits worse than a flat rate does
      related: [A11, A54]
  - id: A10
    section: "5.3"
    claim: The noise level is about 0.05 with three operands
    measures: the fitted noise σ, in carries
    figure: addition_fig05
    paper_value: "0.05"
    of: [Qwen/Qwen3-4B 3x10, Qwen/Qwen3-8B 3x12]
    number: true
    test: {table: addition_bathtub, statistic: sigma, rows: operands == 3, within: [0.035, 0.065], limits: [0, .inf]}
    on_null: {name: errors at random rows, table: null_addition_bathtub}
  - id: A11
    section: H.2
    claim: The bathtub explains most of the variance in binned error rates
    main: true
    measures: the R² of the least-squares bathtub on binned error rates
    figure: addition_fig05
    paper_value: R² of 0.80, and 0.70 or more in other models
    test: {table: addition_bathtub, statistic: r2_ls, within: [0.65, 1], limits: [-.inf, 1]}
    readings:
      without sparse bins: {statistic: r2_dense}
    on_null: {name: errors at random rows, table: null_addition_bathtub}
    finding:
      rank: 11
      question: How well does the paper's curve fit the errors?
      background: >-
        Digits are put in bins by their carry potential, and the paper's bathtub is fitted to each bin's rate of
        errors. R² is the share of the variance between bins that the curve explains.
      supported: the bathtub explains most of how the error rate varies
      contradicted: the bathtub leaves much of the error rate unexplained
      related: [A09]
  - id: A12
    section: G
    claim: The noise level is higher with four operands than with three
    measures: σ with four operands minus σ with three
    figure: addition_fig12
    paper_value: 0.12 against 0.05
    test:
      table: addition_bathtub
      statistic: sigma
      any_task: true
      rows: operands == 4 and digits == 10
      minus: {rows: operands == 3 and digits == 10}
      within: [0, .inf]
    on_null: {name: errors at random rows, table: null_addition_bathtub}
  - id: A13
    section: G
    claim: The noise level is higher with five operands than with four
    measures: σ with five operands minus σ with four
    figure: addition_fig12
    paper_value: 0.25 against 0.12
    test:
      table: addition_bathtub
      statistic: sigma
      any_task: true
      rows: operands == 5 and digits == 10
      minus: {rows: operands == 4 and digits == 10}
      within: [0, .inf]
    on_null: {name: errors at random rows, table: null_addition_bathtub}
  - id: A14
    section: G
    claim: The noise level is about 0.12 with four operands
    measures: the fitted noise σ, in carries
    figure: addition_fig12
    paper_value: "0.12"
    number: true
    test: {table: addition_bathtub, statistic: sigma, any_task: true, rows: operands == 4 and digits == 10, within: [0.09, 0.15], limits: [0, .inf]}
    on_null: {name: errors at random rows, table: null_addition_bathtub}
  - id: A15
    section: G
    claim: The noise level is about 0.25 with five operands
    measures: the fitted noise σ, in carries
    figure: addition_fig12
    paper_value: "0.25"
    number: true
    test: {table: addition_bathtub, statistic: sigma, any_task: true, rows: operands == 5 and digits == 10, within: [0.19, 0.31], limits: [0, .inf]}
    on_null: {name: errors at random rows, table: null_addition_bathtub}
  - id: A16
    section: G
    claim: Longer operands raise the noise level
    measures: σ with ten digits minus σ with five or fewer
    figure: addition_noise
    paper_value: higher
    test:
      table: addition_bathtub
      statistic: sigma
      any_task: true
      rows: operands == 3 and digits == 10
      minus: {rows: operands == 3 and digits <= 5}
      within: [0, .inf]
    on_null: {name: errors at random rows, table: null_addition_bathtub}
  - id: A17
    section: H.2
    claim: Gemma's noise level is about 0.07
    measures: the fitted noise σ, in carries
    figure: addition_fig15
    paper_value: "0.07"
    models: named
    of: [google/gemma-3-4b-it 3x10]
    number: true
    test: {table: addition_bathtub, statistic: sigma, within: [0.05, 0.09], limits: [0, .inf]}
    on_null: {name: errors at random rows, table: null_addition_bathtub}
  - id: A18
    section: H.2
    claim: Training an adder to convergence lowers its noise level
    measures: the converged adder's σ minus the early one's
    figure: addition_fig16
    paper_value: sharper quantization
    models: named
    of: [adder-converged 3x10]
    test: {table: addition_bathtub, statistic: sigma, minus: {source: adder-early 3x10}, within: [-.inf, 0]}
    on_null: {name: errors at random rows, table: null_addition_bathtub}
  - id: A44
    section: H.1
    claim: Training an adder to convergence isolates its basins
    measures: the share of states midway between neighbouring basins, in the converged adder minus the early one
    figure: addition_fig16
    paper_value: more isolated basins
    models: named
    of: [adder-converged 3x10]
    test: {table: addition_geometry, statistic: value, rows: "statistic == 'between_basins'", minus: {source: adder-early 3x10}, within: [-1, 0], limits: [-1, 1]}
    on_null: {name: shuffled states, table: null_addition_geometry}
  - id: A50
    section: ours
    claim: A noisy potential predicts signed errors better than a rate for each true carry
    measures: the potential's lead over a rate for each carry, in nats per held-out digit
    figure: addition_accounts
    paper_value: not tested
    test: {table: addition_accounts, statistic: potential_lead, rows: "account == 'dropped carries'", within: [0, .inf]}
    on_null: {name: "errors drawn from fitted rates for each carry", table: null_addition_accounts}
  - id: A51
    section: ours
    claim: A noisy potential predicts signed errors better than reading only the next column
    measures: the potential's lead over a one-column reader, in nats per held-out digit
    figure: addition_accounts
    paper_value: not tested
    test: {table: addition_accounts, statistic: potential_lead, rows: "account == 'one-column reader'", within: [0, .inf]}
    controls:
      - says: Other weights than the potential's predict them better still.
        when: holds
        rows: account == 'free weights'
        within: [-.inf, 0]
    on_null: {name: "errors drawn from a fitted one-column reader", table: null_addition_accounts}
  - id: A52
    section: ours
    claim: The second column to the right weighs about a tenth of the first
    measures: the second column's weight as a share of the first's
    figure: addition_accounts
    paper_value: 0.1, by the potential's definition
    test: {table: addition_weights, statistic: weight, rows: column == 2, within: [0.05, 0.15]}
    on_null: {name: "errors drawn from a fitted one-column reader", table: null_addition_weights}
  - id: A53
    section: ours
    claim: Where the next column sums to 9, a carry is written more often if one comes
    measures: how much more often a carry is written if one comes than if none does
    figure: addition_accounts
    paper_value: not tested
    test: {table: addition_open_carries, statistic: difference, rows: column == 2, within: [0, 1], limits: [-1, 1]}
    on_null: {name: "errors drawn from a fitted one-column reader", table: null_addition_open_carries}
  - id: A54
    section: ours
    claim: The bathtub predicts signed errors better with a bias and without impossible carries
    measures: the biased bathtub's lead over the paper's, in nats per held-out digit
    figure: addition_accounts
    paper_value: not tested
    test: {table: addition_accounts, statistic: potential_lead, rows: "account == 'bathtub'", within: [0, .inf]}
    on_null: {name: "errors drawn from the paper's bathtub, as fitted", table: null_addition_accounts}
  - id: A55
    section: ours
    claim: With five digits too, the noise level is higher with four operands than with three
    measures: σ with four operands minus σ with three
    figure: addition_noise
    paper_value: tested with ten digits
    test:
      table: addition_bathtub
      statistic: sigma
      any_task: true
      rows: operands == 4 and digits == 5
      minus: {rows: operands == 3 and digits == 5}
      within: [0, .inf]
    on_null: {name: errors at random rows, table: null_addition_bathtub}
  - id: A56
    section: ours
    claim: With five digits too, the noise level is higher with five operands than with four
    measures: σ with five operands minus σ with four
    figure: addition_noise
    paper_value: tested with ten digits
    test:
      table: addition_bathtub
      statistic: sigma
      any_task: true
      rows: operands == 5 and digits == 5
      minus: {rows: operands == 4 and digits == 5}
      within: [0, .inf]
    on_null: {name: errors at random rows, table: null_addition_bathtub}

# docs/claims.md explains the fields. These claims were written before their run.
addition:
  # Refuted if the whole interval of the difference is below 0.01, which is A60's margin.
  - id: A110
    section: ours
    claim: Hiding the columns on the right from layer 0 raises the fibres' lead over the clock
    measures: the variance that fibres explain beyond what the clock does, minus the same under a sham mask
    figure: addition_emergence
    paper_value: not tested
    models: emergence
    test: {table: addition_emergence_contrasts, statistic: over_clock, rows: "mask == 'first' and against == 'sham'", within: [0.01, 1]}
    controls: &fair
      - says: The two groups are not shown to be within a point of each other in accuracy.
        when: fails
        statistic: accuracy
        within: [-0.01, 0.01]
      - says: Some seeds missed the set accuracy, and are left out.
        when: fails
        statistic: missed
        within: [0, 0]
    on_null: &sham {name: the sham mask against none, rows: "mask == 'sham' and against == 'free'"}
  # Refuted if the whole interval of the difference is below 0.01, which is A61's margin.
  - id: A111
    section: ours
    claim: Hiding the columns on the right from layer 0 makes the carry shape the state more
    measures: the variance that fibres explain beyond the digit and the clock, minus the same under a sham mask
    figure: addition_emergence
    paper_value: not tested
    models: emergence
    test: {table: addition_emergence_contrasts, statistic: unique, rows: "mask == 'first' and against == 'sham'", within: [0.01, 1]}
    controls: *fair
    on_null: *sham
  # Refuted if the whole interval of the gain is below 5 points.
  - id: A112
    section: ours
    claim: Hiding the columns on the right from layer 0 makes the carry easier to read
    measures: a linear probe's accuracy on the incoming carry, minus the same under a sham mask
    figure: addition_emergence
    paper_value: not tested
    models: emergence
    test: {table: addition_emergence_contrasts, statistic: probe, rows: "mask == 'first' and against == 'sham'", within: [0.05, 1]}
    controls: *fair
    on_null: *sham
  # Refuted if the whole interval of the difference is above 0.
  - id: A113
    section: ours
    claim: Hiding the columns on the right from the later layers lowers the fibres' lead over the clock
    measures: the variance that fibres explain beyond what the clock does, minus the same under a sham mask
    figure: addition_emergence
    paper_value: not tested
    models: emergence
    test: {table: addition_emergence_contrasts, statistic: over_clock, rows: "mask == 'later' and against == 'sham'", within: [-1, 0]}
    controls: *fair
    on_null: *sham
  # Refuted if the whole interval of the correlation is below 0.3.
  - id: A114
    section: ours
    claim: Among adders without a mask, a carry that arrives late goes with fibres
    measures: the correlation, over seeds, of the share of the carry that arrives after layer 0 with the fibres' lead over the clock
    figure: addition_emergence
    paper_value: not tested
    models: emergence
    test: {table: addition_emergence_arrival, statistic: correlation, within: [0.3, 1], limits: [-1, 1]}
    on_null: {name: the leads shuffled among the seeds, table: null_addition_emergence_arrival}
  # Refuted if the whole interval of the share is below a half, as with one seed of ten or none.
  - id: A115
    section: ours
    claim: With the columns on the right hidden from layer 0, most adders have fibres
    measures: the share of seeds in which fibres beat the clock, and the carry alone explains 1 % of the variance
    figure: addition_emergence
    paper_value: not tested
    models: emergence
    test: {table: addition_emergence, statistic: with_fibres, rows: "mask == 'first'", within: [0.5, 1], limits: [0, 1]}
    controls:
      - says: Some seeds missed the set accuracy, and are left out.
        when: fails
        statistic: missed
        within: [0, 0]
    on_null: {name: the sham mask, rows: "mask == 'sham'"}
  # Refuted if the whole interval of the share is above a half, as with nine seeds of ten or all.
  - id: A116
    section: ours
    claim: With the columns on the right hidden from the later layers, most adders have no fibres
    measures: the share of seeds in which fibres beat the clock, and the carry alone explains 1 % of the variance
    figure: addition_emergence
    paper_value: not tested
    models: emergence
    test: {table: addition_emergence, statistic: with_fibres, rows: "mask == 'later'", within: [0, 0.5], limits: [0, 1]}
    controls:
      - says: Nor do most with the sham mask.
        when: holds
        rows: mask == 'sham'
      - says: Some seeds missed the set accuracy, and are left out.
        when: fails
        statistic: missed
        within: [0, 0]
    on_null: {name: the same columns hidden from layer 0, rows: "mask == 'first'"}

# docs/claims.md explains the fields.
addition:
  - id: A60
    section: ours
    claim: In the last quarter of the layers, digit and carry explain more of the state than a clock does
    measures: the variance that the fibres explain minus that which the clock does
    figure: addition_fibres
    test: {table: addition_fibres, statistic: over_clock, rows: "account == 'fibres' and depth > 0.75", within: [0.01, 1]}
    controls:
      - says: At the clock's rank, the fibres are not shown to explain more.
        when: fails
        statistic: over_clock_at_rank
    on_null: {name: random weights, table: null_addition_fibres}
  - id: A61
    section: ours
    claim: In the last quarter of the layers, the carry shapes the state beyond the digit and a clock
    measures: the variance that the fibres explain beyond the digit and the clock
    figure: addition_fibres
    test: {table: addition_fibres, statistic: unique, rows: "account == 'fibres' and depth > 0.75", within: [0.01, 1]}
    on_null: {name: random weights, table: null_addition_fibres}
  - id: A62
    section: ours
    claim: Before the last layer, swapping the fibres' subspace moves the answer more than a random one does
    measures: the share of the answer that the swap moves, minus a random subspace's
    figure: addition_fibres
    test: {table: addition_swaps, statistic: over_random, rows: "subspace == 'fibres'", within: [0.2, .inf]}
    controls:
      - says: Against a random subspace with the states' own covariance, such a lead is not shown.
        when: fails
        statistic: over_random_alike
    on_null: {name: a random subspace with the states' covariance, statistic: random_alike, minus: {statistic: random}}
  - id: A63
    section: ours
    claim: Before the last layer, swapping the fibres' subspace moves the answer more than the clock's does
    measures: the share of the answer that the swap moves, minus the clock's
    figure: addition_fibres
    test: {table: addition_swaps, statistic: over_clock, rows: "subspace == 'fibres'", within: [0.05, .inf]}
    controls:
      - says: At the clock's rank, the fibres are not shown to move it more.
        when: fails
        statistic: over_clock_at_rank
    on_null: {name: a random subspace with the states' covariance, statistic: random_alike, minus: {statistic: recovered, rows: "subspace == 'clock'"}}

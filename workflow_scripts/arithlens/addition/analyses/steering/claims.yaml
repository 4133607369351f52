# docs/claims.md explains the fields.
addition:
  - id: A19
    section: "6"
    claim: Steering along a trajectory flips the digit more often than a random push does
    main: true
    measures: the share of digits flipped by the push, minus that flipped by a random one
    figure: addition_fig06
    paper_value: causal
    test: {table: addition_steering, statistic: over_random, within: [0.2, 1], limits: [-1, 1]}
    on_null: {name: a push between the two digits that holds the carry fixed, table: null_addition_steering}
  - id: A20
    section: "6"
    claim: Errors flip under a smaller push than stable states do
    measures: the push that flips a right digit minus that which flips a wrong one
    figure: addition_fig06
    paper_value: 0.1 to 0.3 against 0.5
    test: {table: addition_steering, statistic: flip_gap, within: [0, .inf]}
    on_null: {name: a push between the two digits that holds the carry fixed, table: null_addition_steering}

# docs/claims.md explains the fields.
addition:
  - id: A19
    section: "6"
    claim: Steering along a trajectory flips the digit more often than a random push does
    paper_value: causal
    test: {table: addition_steering, statistic: over_random, within: [0.2, 1]}
  - id: A20
    section: "6"
    claim: Errors flip under a smaller push than stable states do
    paper_value: 0.1 to 0.3 against 0.5
    test: {table: addition_steering, statistic: flip_gap, within: [0, .inf]}

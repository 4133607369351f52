# docs/claims.md explains the fields. A claim is refuted if its interval lies outside `within`.
addition:
  # Refuted if the second column is heeded only where it can decide, as in a chain that looks ahead.
  - id: A100
    section: ours
    claim: Away from the threshold, 10 in the second column moves the logits about as 1 in the next does
    measures: the effect of 10 in the second column over that of 1 in the next
    figure: addition_equal_potentials
    models: carry
    test: {table: addition_equal_potentials, statistic: trade, within: [0.5, 2]}
    on_null: {name: a chain that looks ahead, table: null_addition_equal_potentials}
  # Refuted if the second column acts mostly by whether it reaches 10, as in any chain.
  - id: A101
    section: ours
    claim: The second column acts as a ramp, as in a potential, and not as a step, as in a chain
    measures: the second column's slope on either side of 10, over its slope across 10
    figure: addition_equal_potentials
    models: carry
    test: {table: addition_equal_potentials, statistic: ramp, within: [0.5, .inf]}
    on_null: {name: a chain that looks ahead, table: null_addition_equal_potentials}
    finding:
      rank: 2
      question: Is the carry worked out, or estimated?
      background: >-
        Errors alone cannot tell an estimate from a chain of carries, since both make the same ones. So we compare
        sums that differ two columns to the right of a digit. A chain asks only whether that column reaches 10, which
        is a step. An estimate of the carry potential rises with it all the way, which is a ramp.
      supported: the carry is estimated from a smooth quantity, and not passed along a chain
      contradicted: the second column acts as a step, as it would in a chain of carries
      related: [A100]
  # Refuted if no one direction carries the carry, or each raw sum or place has its own.
  - id: A102
    section: ours
    claim: One learned direction moves the carry between sums, at raw sums and places that it was not trained on
    measures: the share of interchanges that give the digit which the donor's carry implies
    figure: addition_direction
    models: carry
    test: {table: addition_direction, statistic: accuracy, rows: "control == 'learned' and new == 'raw sums and places'", within: [0.7, 1], limits: [0, 1]}
    controls:
      - says: The plain difference of means, which is not trained on the output, passes too.
        when: holds
        rows: control == 'difference of means' and new == 'raw sums and places'
    on_null: {name: shuffled labels, rows: "control == 'shuffled labels' and new == 'raw sums and places'"}
    finding:
      rank: 3
      question: Can the carry be moved from one sum to another?
      background: >-
        In an interchange, the model reads one sum while its state along a single direction is copied from another
        sum, the donor. If that direction holds the carry, the model writes the digit that the donor's carry implies.
        The direction is tested at places and column totals that it was not learned on.
      supported: one direction in the model's state holds the carry
      contradicted: no single direction was found that holds the carry
      related: [A103, A104]
  # Refuted if the direction holds the carry alone, so that a donor with the same carry moves nothing.
  - id: A103
    section: ours
    claim: That direction holds more than the carry, since a donor of the same carry moves the logits by its potential
    measures: the correlation of the change in the logit gap with the change in potential
    figure: addition_direction
    models: carry
    test: {table: addition_direction_graded, statistic: graded, within: [0.3, 1], limits: [-1, 1]}
    on_null: {name: potentials shuffled among the pairs, table: null_addition_direction_graded}
  # Refuted if the values along the two directions share under half of their variance.
  - id: A104
    section: ours
    claim: The paper's steering direction, taken after the last layer, agrees with the learned one
    measures: the correlation of the states' values along the two, as a mean over raw sums and places
    figure: addition_direction
    models: carry
    test: {table: addition_direction_steering, statistic: correlation, rows: "taken_after == 'the last layer'", within: [0.7, 1], limits: [-1, 1]}
    on_null: {name: carries shuffled within each raw sum and place, table: null_addition_direction_steering}
  # Refuted in the same way.
  - id: A105
    section: ours
    claim: Taken where the carry arrives, the paper's steering direction agrees with the learned one
    measures: the correlation of the states' values along the two, as a mean over raw sums and places
    figure: addition_direction
    models: carry
    test: {table: addition_direction_steering, statistic: correlation, rows: "taken_after == 'the same layer'", within: [0.7, 1], limits: [-1, 1]}
    on_null: {name: carries shuffled within each raw sum and place, table: null_addition_direction_steering}

# docs/claims.md explains the fields.
addition:
  - id: A21
    section: "7"
    claim: The emitted digit is easier to probe than the true one
    measures: a probe's accuracy on the emitted digit minus that on the true one
    paper_value: 98.81 against 94.85 %
    test: {table: addition_table1, statistic: accuracy, rows: "target == 'output'", minus: {rows: "target == 'truth'"}, within: [0, 1], limits: [-1, 1]}
    on_null: {name: random weights, statistic: untrained}
  - id: A22
    section: "7"
    claim: A linear probe reads the true digit
    measures: a linear probe's accuracy on the true digit
    paper_value: 94.85 %
    test: {table: addition_table1, statistic: accuracy, rows: "target == 'truth'", within: [0.8, 1], limits: [0, 1], rises: true}
    controls:
      - says: Copying the emitted digit is not shown to do worse.
        when: fails
        minus: {statistic: without_probe}
        within: [0, 1]
    on_null: {name: random weights, statistic: untrained}
  - id: A23
    section: "7"
    claim: A linear probe tells right digits from wrong ones, though imperfectly
    measures: a linear probe's accuracy on as many wrong digits as right ones
    paper_value: 82.41 %
    test: {table: addition_table1, statistic: accuracy, rows: "target == 'correct'", within: [0.55, 0.95], limits: [0, 1], rises: true}
    controls:
      - says: The model's own logit margin is not shown to do worse.
        when: fails
        minus: {statistic: without_probe}
        within: [0, 1]
    on_null: {name: random weights, statistic: untrained}
  - id: A24
    section: "7"
    claim: A linear probe reads the raw sum
    measures: a linear probe's accuracy on the raw sum
    paper_value: 98.60 %
    test: {table: addition_table1, statistic: accuracy, rows: "target == 'raw_sum'", within: [0.8, 1], limits: [0, 1], rises: true}
    keeps_floor: true
    on_null: {name: random weights, statistic: untrained}
  - id: A25
    section: "7"
    claim: A linear probe reads the incoming carry
    measures: a linear probe's accuracy on the incoming carry
    paper_value: 96.84 %
    test: {table: addition_table1, statistic: accuracy, rows: "target == 'carry'", within: [0.8, 1], limits: [0, 1], rises: true}
    keeps_floor: true
    on_null: {name: random weights, statistic: untrained}
  - id: A26
    section: "7"
    claim: A linear probe reads the carry potential
    measures: how often a linear probe's potential has the right floor
    paper_value: 92.08 %, floored
    test: {table: addition_table1, statistic: accuracy, rows: "target == 'potential'", within: [0.8, 1], limits: [0, 1], rises: true}
    keeps_floor: true
    on_null: {name: random weights, statistic: untrained}
  - id: A27
    section: D
    claim: The raw sum can be read even when half the digits are wrong
    measures: the mean AUC of a probe for each raw sum
    figure: addition_fig11
    paper_value: AUC of 99.59 %, accuracy of 89.35 %
    test: {table: addition_raw_sum, statistic: auc, within: [0.95, 1], limits: [0, 1], rises: true}
    keeps_floor: true
    on_null: {name: random weights, table: null_addition_raw_sum}
  - id: A28
    section: D
    claim: Carry errors lie nearer an integer potential than other errors do
    measures: carry errors' distance from an integer potential minus other errors'
    figure: addition_fig11
    paper_value: concentrated at the boundaries
    test: {table: addition_raw_sum, statistic: carry_boundary_distance, minus: {statistic: non_carry_boundary_distance}, within: [-1, 0]}
    on_null: {name: random weights, table: null_addition_raw_sum}
  - id: A32
    section: K.1
    claim: In the first half of the layers, the true digit can hardly be read
    measures: a probe's accuracy on the true digit
    figure: addition_fig19
    paper_value: near chance until layer 24 of 36
    test: {table: addition_layer_probes, statistic: accuracy, rows: "target == 'truth' and depth <= 0.5", within: [0, 0.35], limits: [0, 1]}
    keeps_floor: true
    on_null: {name: "the last layer, where the digit is known to be", rows: "target == 'truth' and depth == 1"}
  - id: A34
    section: K.1
    claim: Attention outputs hold the carry more clearly than MLP outputs do
    measures: a carry probe's accuracy on attention outputs minus that on MLP outputs
    figure: addition_fig20
    paper_value: attention leads
    test:
      table: addition_layer_probes
      statistic: accuracy
      rows: component == 'attention'
      minus: {rows: "component == 'mlp'"}
      within: [0, 1]
      limits: [-1, 1]
    keeps_floor: true
    on_null: {name: random weights, statistic: untrained}
  - id: A35
    section: L
    claim: Probes read the digit in layers where the logit lens cannot
    measures: a linear probe's accuracy on the true digit minus the logit lens's
    figure: addition_fig22
    paper_value: from layer 24 against layer 30
    test:
      table: addition_lens
      statistic: accuracy
      rows: target == 'truth' and 0.6 < depth < 0.85
      minus: {statistic: lens}
      within: [0.1, 1]
      limits: [-1, 1]
    keeps_floor: true
    on_null: {name: random weights, statistic: untrained}

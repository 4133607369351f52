# docs/claims.md explains the fields.
addition:
  - id: A70
    section: ours
    claim: Raising the next column's sum moves the logits towards one more carry
    measures: the logits' shift per unit of the next column's sum
    figure: addition_pairs
    test: {table: addition_pairs, statistic: slope, rows: "kind == 'redrawn' and column == 1", within: [0, .inf]}
    keeps_floor: true
    on_null: {name: random weights, untrained: true}
  - id: A71
    section: ours
    claim: The second column moves the logits about a tenth as much as the next, as a potential would
    measures: the second column's effect on the logits as a share of the next one's
    figure: addition_pairs
    test: {table: addition_pairs, statistic: weight, rows: "kind == 'redrawn' and column == 2", within: [0.05, 0.2]}
    keeps_floor: true
    on_null: {name: random weights, untrained: true}
  - id: A72
    section: ours
    claim: Where the second column decides the carry, the digit follows it in most pairs
    measures: the net share of pairs whose digit follows the carry
    figure: addition_pairs
    test: {table: addition_pairs, statistic: flipped, rows: "kind == 'decides' and column == 2", within: [0.5, 1], limits: [-1, 1]}
    on_null: {name: random weights, untrained: true}
  - id: A73
    section: ours
    claim: The next column acts through its sum, whichever operand holds the larger digit
    measures: the effect of moving a unit between operands, as a share of adding one
    figure: addition_pairs
    test: {table: addition_pairs, statistic: weight, rows: "kind == 'same sum'", within: [-0.25, 0.25]}
    keeps_floor: true
    on_null: {name: "a change of the sum, which is known to matter", rows: "kind == 'redrawn' and column == 1"}
  - id: A74
    section: ours
    claim: One head brings a quarter or more of the carry's effect to the last token
    measures: the share of the carry's effect that the strongest head brings
    figure: addition_carry_path
    test: {table: addition_carry_summary, statistic: top_head, within: [0.25, .inf]}
    on_null: {name: random weights, untrained: true}

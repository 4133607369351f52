# docs/claims.md explains the fields.
addition:
  - id: A70
    section: ours
    claim: Raising the next column's sum moves the logits towards one more carry
    test: {table: addition_pairs, statistic: slope, rows: "kind == 'redrawn' and column == 1", within: [0, .inf]}
  - id: A71
    section: ours
    claim: The second column moves the logits about a tenth as much as the next, as a potential would
    test: {table: addition_pairs, statistic: weight, rows: "kind == 'redrawn' and column == 2", within: [0.05, 0.2]}
  - id: A72
    section: ours
    claim: Where the second column decides the carry, the digit follows it in most pairs
    test: {table: addition_pairs, statistic: flipped, rows: "kind == 'decides' and column == 2", within: [0.5, 1]}
  - id: A73
    section: ours
    claim: The next column acts through its sum, whichever operand holds the larger digit
    test: {table: addition_pairs, statistic: weight, rows: "kind == 'same sum'", within: [-0.25, 0.25]}
  - id: A74
    section: ours
    claim: One head brings a quarter or more of the carry's effect to the last token
    test: {table: addition_carry_summary, statistic: top_head, within: [0.25, .inf]}

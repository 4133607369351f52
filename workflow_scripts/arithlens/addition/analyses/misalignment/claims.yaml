# docs/claims.md explains the fields.
addition:
  - id: A140
    section: ours
    claim: As in GPT-3.5, sums that outgrow their operands fail far more often than those that do not
    measures: the share of wrong answers among sums that outgrow their operands, minus that among the others
    figure: addition_misalignment
    test: {table: addition_outgrown, statistic: wrong, any_task: true, rows: "result == 'outgrows'", minus: {rows: "result == 'fits'"}, within: [0.5, 1], limits: [-1, 1]}
    on_null: {name: "the first token, which needs only the operands' first tokens", statistic: first_token_wrong}
    finding:
      rank: 6
      question: What if a token holds several digits?
      background: >-
        Many tokenizers cut a number into threes from the left. If a sum has one digit more than its operands, it is
        then cut at other columns than they are, so no token of the answer lines up with theirs.
      supported: sums that outgrow their operands fail far more often than sums that do not
      contradicted: outgrowing its operands does not make a sum fail far more often
      related: [A141, A142]
  - id: A141
    section: ours
    claim: As in GPT-3.5, most of those answers first go wrong at their fourth digit
    measures: the share of wrong answers whose first wrong digit is the fourth
    figure: addition_misalignment
    test: {table: addition_first_wrong, statistic: share, any_task: true, rows: "result == 'outgrows' and position == 3", within: [0.5, 1], limits: [0, 1]}
    on_null: {name: errors at any position alike, statistic: chance}
  - id: A142
    section: ours
    claim: A tenth or more of their wrong tokens skip a digit, and so follow the operands' tokens
    measures: the share of wrong later tokens that begin with the true token's second and third digits
    figure: addition_misalignment
    test: {table: addition_outgrown, statistic: skips, any_task: true, rows: "result == 'outgrows'", within: [0.1, 1], limits: [0, 1]}
    on_null: {name: a shift by one digit the other way, statistic: repeats}
  - id: A143
    section: ours
    claim: In the last quarter of the layers, the state holds the digit after such a token better than its first
    measures: a probe's accuracy on the digit after the token, minus that on the token's first digit
    figure: addition_misalignment
    test:
      table: addition_token_digits
      statistic: accuracy
      any_task: true
      rows: result == 'outgrows' and offset == width and depth > 0.75
      minus: {rows: result == 'outgrows' and offset == 0 and depth > 0.75}
      within: [0, 1]
      limits: [-1, 1]
    on_null:
      name: sums that do not outgrow their operands
      rows: result == 'fits' and offset == width and depth > 0.75
      minus: {rows: result == 'fits' and offset == 0 and depth > 0.75}

# docs/claims.md explains the fields.
addition:
  - id: A36
    section: "8.2"
    claim: The dual-stream check at a tolerance of 0.1 raises token accuracy
    paper_value: +3.30 points
    test: {table: addition_table6, statistic: token_gain, rows: "method == 'dual stream 0.1'", within: [0, 1]}
  - id: A37
    section: "8.2"
    claim: The dual-stream check gains about three points of token accuracy
    paper_value: 86.26 to 89.56 %
    number: true
    test: {table: addition_table6, statistic: token_gain, rows: "method == 'dual stream 0.1'", within: [0.015, 0.05]}
  - id: A38
    section: "8.2"
    claim: The dual-stream check beats replacing the digit with a probe's
    paper_value: +0.43 points
    test: {table: addition_table6, statistic: token_gain_over_replacement, rows: "method == 'dual stream 0.1'", within: [0, 1]}
  - id: A39
    section: J.2
    claim: A tolerance of 0.1 beats none
    paper_value: +2.29 points
    test: {table: addition_table6, statistic: token_gain_over_strict, rows: "method == 'dual stream 0.1'", within: [0, 1]}
  - id: A40
    section: "8.2"
    claim: Without tolerance, more wrong digits are corrected
    paper_value: 44.39 against 30.46 %
    test:
      table: addition_table6
      statistic: tp_correction
      rows: method == 'dual stream 0'
      minus: {rows: "method == 'dual stream 0.1'"}
      within: [0, 1]
  - id: A41
    section: "8.2"
    claim: Re-prompting lowers token accuracy
    paper_value: -6.36 points
    test: {table: addition_table6, statistic: token_gain, rows: "method == 're-prompting'", within: [-1, 0]}
  - id: A42
    section: "8.2"
    claim: Steering by a linear probe raises token accuracy
    paper_value: +2.01 points
    test: {table: addition_table6, statistic: token_gain, rows: "method == 'steering'", within: [0, 1]}
  - id: A43
    section: "8.2"
    claim: The carry is the bottleneck, so the true carry helps more than the true raw sum
    paper_value: 96.0 against 90.5 %
    test: {table: addition_table3, statistic: token_accuracy, rows: "method == 'R+TC'", minus: {rows: "method == 'TR+C'"}, within: [0, 1]}
  - id: A80
    section: ours
    claim: The best corrector removes half of the wrong digits or more
    test: {table: addition_table6, statistic: errors_removed, rows: "method == 'best'", within: [0.5, 1]}
    controls:
      - {when: holds, rows: "method == 'operands only'", says: "So does the same probe on the operands' digits, without the model."}
  - id: A81
    section: ours
    claim: The dual-stream check beats a bias per digit on the model's own logits
    test: {table: addition_table6, statistic: token_gain, rows: "method == 'dual stream, tuned'", minus: {rows: "method == 'digit bias'"}, within: [0, 1]}
  - id: A82
    section: ours
    claim: The dual-stream check beats replacing the digit only where the model's margin is small
    test: {table: addition_table6, statistic: token_gain, rows: "method == 'dual stream, tuned'", minus: {rows: "method == 'small margin'"}, within: [0, 1]}
  - id: A83
    section: ours
    claim: The best corrector beats the same probe on the operands' digits alone
    test: {table: addition_table6, statistic: token_gain_over_operands, rows: "method == 'best'", within: [0, 1]}
  - id: A84
    section: ours
    claim: The best corrector still helps on operands one digit shorter or longer
    test: {table: addition_transfer, statistic: token_gain, rows: "method == 'best' and tested_digits != digits", within: [0, 1], every: true}
  - id: A85
    section: ours
    claim: After the re-prompting note, the model mostly repeats its first try, even a planted one
    test: {table: addition_reprompting, statistic: repeated, within: [0.5, 1], every: true}

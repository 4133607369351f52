# docs/claims.md explains the fields.
addition:
  - id: A36
    section: "8.2"
    claim: The dual-stream check at a tolerance of 0.1 raises token accuracy
    main: true
    measures: the gain in the share of digits right
    figure: addition_fig18
    paper_value: +3.30 points
    test: {table: addition_table6, statistic: token_gain, rows: "method == 'dual stream 0.1'", within: [0, 1], limits: [-1, 1]}
    on_null: {name: probes that read other rows' states, table: null_addition_table6}
    finding:
      rank: 9
      question: Can probes correct the sums?
      background: >-
        A probe is a small network that reads a quantity from the model's state. The paper's dual-stream check reads a
        column's total and its carry potential with two probes, and overrules a digit that they cannot explain.
      supported: the paper's check makes more digits right
      contradicted: the paper's check makes fewer digits right
      related: [A80, A83]
  - id: A37
    section: "8.2"
    claim: The dual-stream check gains about three points of token accuracy
    measures: the gain in the share of digits right
    figure: addition_fig18
    paper_value: 86.26 to 89.56 %
    number: true
    test: {table: addition_table6, statistic: token_gain, rows: "method == 'dual stream 0.1'", within: [0.015, 0.05], limits: [-1, 1]}
    on_null: {name: probes that read other rows' states, table: null_addition_table6}
  - id: A38
    section: "8.2"
    claim: The dual-stream check beats replacing the digit with a probe's
    measures: the share of digits right under the check minus that under replacement
    figure: addition_fig18
    paper_value: +0.43 points
    test: {table: addition_table6, statistic: token_gain_over_replacement, rows: "method == 'dual stream 0.1'", within: [0, 1], limits: [-1, 1]}
    on_null: {name: probes that read other rows' states, table: null_addition_table6}
  - id: A39
    section: J.2
    claim: A tolerance of 0.1 beats none
    measures: the share of digits right at a tolerance of 0.1 minus that at none
    figure: addition_fig18
    paper_value: +2.29 points
    test: {table: addition_table6, statistic: token_gain_over_strict, rows: "method == 'dual stream 0.1'", within: [0, 1], limits: [-1, 1]}
    on_null: {name: probes that read other rows' states, table: null_addition_table6}
  - id: A40
    section: "8.2"
    claim: Without tolerance, more wrong digits are corrected
    measures: the share of wrong digits corrected at no tolerance minus that at 0.1
    figure: addition_fig18
    paper_value: 44.39 against 30.46 %
    test:
      table: addition_table6
      statistic: tp_correction
      rows: method == 'dual stream 0'
      minus: {rows: "method == 'dual stream 0.1'"}
      within: [0, 1]
      limits: [-1, 1]
    on_null: {name: probes that read other rows' states, table: null_addition_table6}
  - id: A41
    section: "8.2"
    claim: Re-prompting lowers token accuracy
    measures: the gain in the share of digits right
    figure: addition_fig18
    paper_value: -6.36 points
    test: {table: addition_table6, statistic: token_gain, rows: "method == 're-prompting'", within: [-1, 0], limits: [-1, 1]}
    readings:
      the authors' form, whose note stays: "method == 're-prompting, note kept'"
    on_null: {name: no note, rows: "method == 'original'"}
  - id: A42
    section: "8.2"
    claim: Steering by a linear probe raises token accuracy
    measures: the gain in the share of digits right
    figure: addition_fig18
    paper_value: +2.01 points
    test: {table: addition_table6, statistic: token_gain, rows: "method == 'steering'", within: [0, 1], limits: [-1, 1]}
    on_null: {name: probes that read other rows' states, table: null_addition_table6}
  - id: A43
    section: "8.2"
    claim: The carry is the bottleneck, so the true carry helps more than the true raw sum
    measures: the share of digits right with the true carry minus that with the true raw sum
    paper_value: 96.0 against 90.5 %
    test: {table: addition_table3, statistic: token_accuracy, rows: "method == 'R+TC'", minus: {rows: "method == 'TR+C'"}, within: [0, 1], limits: [-1, 1]}
    on_null: {name: probes that read other rows' states, table: null_addition_table6}
  - id: A80
    section: ours
    claim: The best corrector, which may take a second forward pass per digit, removes half of the wrong digits or more
    measures: the share of the plain model's wrong digits that are removed
    figure: addition_fig18
    test: {table: addition_table6, statistic: errors_removed, rows: "method == 'best'", within: [0.5, 1], limits: [-.inf, 1]}
    controls:
      - {when: holds, rows: "method == 'operands only'", says: "So does the same probe on the operands' digits, given in aligned columns, without the model's states."}
    on_null: {name: probes that read other rows' states, table: null_addition_table6}
  - id: A81
    section: ours
    claim: The dual-stream check beats a bias per digit on the model's own logits
    measures: the check's gain in digits right minus that of a bias per digit
    figure: addition_fig18
    test: {table: addition_table6, statistic: token_gain, rows: "method == 'dual stream, tuned'", minus: {rows: "method == 'digit bias'"}, within: [0, 1]}
    on_null: {name: probes that read other rows' states, table: null_addition_table6}
  - id: A82
    section: ours
    claim: The dual-stream check beats replacing the digit only where the model's margin is small
    measures: the check's gain in digits right minus that of replacing at small margins
    figure: addition_fig18
    test: {table: addition_table6, statistic: token_gain, rows: "method == 'dual stream, tuned'", minus: {rows: "method == 'small margin'"}, within: [0, 1]}
    on_null: {name: probes that read other rows' states, table: null_addition_table6}
  - id: A83
    section: ours
    claim: The best corrector, which may take a second forward pass per digit, beats the same probe on the operands' digits, given in aligned columns
    measures: the best corrector's share of digits right minus the operand probe's
    figure: addition_fig18
    test: {table: addition_table6, statistic: token_gain_over_operands, rows: "method == 'best'", within: [0, 1], limits: [-1, 1]}
    on_null: {name: probes that read other rows' states, table: null_addition_table6}
  - id: A84
    section: ours
    claim: The best corrector, which may take a second forward pass per digit, still helps on operands one digit shorter or longer
    measures: the gain in the share of digits right
    figure: addition_transfer
    test: {table: addition_transfer, statistic: token_gain, rows: "method == 'best' and tested_digits != digits", within: [0, 1], limits: [-1, 1], every: true}
    on_null: {name: probes that read other rows' states, table: null_addition_table6, rows: "method == 'best'"}
  - id: A85
    section: ours
    claim: After the re-prompting note, the model mostly repeats its first try, even a planted one
    measures: the share of second tries that repeat the first
    test: {table: addition_reprompting, statistic: repeated, within: [0.5, 1], limits: [0, 1], every: true}

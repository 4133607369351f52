# docs/claims.md explains the fields.
addition:
  - id: A90
    section: ours
    claim: New sums that the explanation calls hard fail more often than those that it calls easy
    measures: the error rate of the hard sums minus that of the easy ones
    figure: addition_predictions
    paper_value: not tested
    models: hard_problems
    test: {table: addition_predictions, statistic: observed, rows: "problems == 'hard'", minus: {rows: "problems == 'easy'"}, within: [0, 1], limits: [-1, 1]}
    on_null: {name: answers shuffled among the new sums, table: null_addition_predictions}
    finding:
      rank: 12
      question: Does the explanation find hard sums?
      background: >-
        An explanation of the model's errors gives each sum a risk. We ask the model new sums of the highest risk and
        of the lowest.
      supported: new sums that the explanation calls hard fail more often than easy ones
      contradicted: new sums that the explanation calls hard fail less often than easy ones
      related: [A91, A92, A93]
  - id: A91
    section: ours
    claim: The model gets at least 90 % of the hard sums wrong
    measures: the error rate of the hard sums
    figure: addition_predictions
    paper_value: not tested
    models: hard_problems
    test: {table: addition_predictions, statistic: observed, rows: "problems == 'hard'", within: [0.9, 1], limits: [0, 1]}
    on_null: {name: random sums, rows: "problems == 'random'"}
  - id: A92
    section: ours
    claim: The model gets at most 10 % of the easy sums wrong
    measures: the error rate of the easy sums
    figure: addition_predictions
    paper_value: not tested
    models: hard_problems
    test: {table: addition_predictions, statistic: observed, rows: "problems == 'easy'", within: [0, 0.1], limits: [0, 1]}
    on_null: {name: random sums, rows: "problems == 'random'"}
  - id: A93
    section: ours
    claim: Tuning on the hard sums raises accuracy on random ones
    measures: the gain in whole sums right over the model as it was
    figure: addition_adapters
    paper_value: not tested
    models: hard_problems
    test: {table: addition_adapter_gains, statistic: gain, rows: "trained_on == 'hard' and against == 'nothing'", within: [0, 1], limits: [-1, 1]}
    controls:
      - says: So does tuning on as many random sums.
        when: holds
        rows: trained_on == 'random' and against == 'nothing'
    on_null: {name: each sum's scores shuffled among the models, table: null_addition_adapter_gains}
  - id: A94
    section: ours
    claim: Tuning on the hard sums raises accuracy on random ones more than tuning on random sums does
    measures: the gain in whole sums right over a LoRA that is tuned on as many random sums
    figure: addition_adapters
    paper_value: not tested
    models: hard_problems
    test: {table: addition_adapter_gains, statistic: gain, rows: "trained_on == 'hard' and against == 'random'", within: [0, 1], limits: [-1, 1]}
    on_null: {name: each sum's scores shuffled among the models, table: null_addition_adapter_gains}

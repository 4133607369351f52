# docs/claims.md explains the fields.
repair:
  - id: R33
    section: "4.4"
    claim: On language tasks, predicted and actual logit changes correlate at about 0.87
    measures: Pearson's R between predicted and actual changes of the logit
    figure: repair_fig14
    paper_value: R of 0.86 to 0.88
    models: language
    of: [EleutherAI/gpt-neo-1.3B]
    number: true
    beside: clean_accuracy
    test: {table: language_scaling, statistic: pearson, rows: "family in ['agreement', 'cloze']", within: [0.81, 0.93], limits: [-1, 1]}
    readings:
      second forms: family not in ['agreement', 'cloze']
    keeps_floor: true
    on_null: {name: random weights, untrained: true, table: repair_scaling, rows: null}
  - id: R34
    section: "4.4"
    claim: On language tasks, the residual grows about as the square of the step size
    measures: the power of the step size that the residual follows
    figure: repair_fig14
    paper_value: roughly quadratic
    models: language
    of: [EleutherAI/gpt-neo-1.3B]
    beside: clean_accuracy
    test: {table: language_scaling, statistic: exponent, rows: "family in ['agreement', 'cloze']", within: [1.5, 2.5]}
    readings:
      second forms: family not in ['agreement', 'cloze']
    keeps_floor: true
    on_null: {name: random weights, untrained: true, table: repair_scaling, rows: null}
  - id: R35
    section: "4.4"
    claim: On language tasks, the residual is larger in late layers than in early ones
    measures: the residual in late layers over that in early ones
    figure: repair_fig14
    paper_value: rises sharply
    models: language
    of: [EleutherAI/gpt-neo-1.3B]
    beside: clean_accuracy
    test: {table: language_scaling, statistic: late_ratio, rows: "family in ['agreement', 'cloze']", within: [1, .inf], limits: [0, .inf]}
    readings:
      second forms: family not in ['agreement', 'cloze']
    keeps_floor: true
    on_null: {name: random weights, untrained: true, table: repair_scaling, rows: null}
  - id: R36
    section: "4.4"
    claim: On language tasks, the residual grows with the corruption rate
    measures: the residual at high rates over that at low ones
    figure: repair_fig14
    paper_value: grows
    models: language
    of: [EleutherAI/gpt-neo-1.3B]
    beside: clean_accuracy
    test: {table: language_scaling, statistic: rate_ratio, rows: "family in ['agreement', 'cloze']", within: [1, .inf], limits: [0, .inf]}
    readings:
      second forms: family not in ['agreement', 'cloze']
    keeps_floor: true
    on_null: {name: random weights, untrained: true, table: repair_scaling, rows: null}
  - id: R47
    section: ours
    claim: On language tasks that the model can do, the linearity score adds to its baselines within a rate
    measures: the AUC that the linearity score adds to its three baselines
    figure: language_accuracy
    models: language
    beside: clean_accuracy
    test:
      table: language_rivals
      statistic: lead_within
      rows: predictor == 'all three' and depth < 1 and family not in ['agreement', 'cloze']
      within: [0.02, 1]
      limits: [-1, 1]
    on_null: {name: shuffled outcomes, table: null_language_rivals}

# docs/claims.md explains the fields.
repair:
  - id: R33
    section: "4.4"
    claim: On language tasks, predicted and actual logit changes correlate at about 0.87
    paper_value: R of 0.86 to 0.88
    models: language
    of: [EleutherAI/gpt-neo-1.3B]
    number: true
    beside: clean_accuracy
    test: {table: language_scaling, statistic: pearson, rows: "family in ['agreement', 'cloze']", within: [0.81, 0.93]}
    readings:
      second forms: family not in ['agreement', 'cloze']
  - id: R34
    section: "4.4"
    claim: On language tasks, the residual grows about as the square of the step size
    paper_value: roughly quadratic
    models: language
    of: [EleutherAI/gpt-neo-1.3B]
    beside: clean_accuracy
    test: {table: language_scaling, statistic: exponent, rows: "family in ['agreement', 'cloze']", within: [1.5, 2.5]}
    readings:
      second forms: family not in ['agreement', 'cloze']
  - id: R35
    section: "4.4"
    claim: On language tasks, the residual is larger in late layers than in early ones
    paper_value: rises sharply
    models: language
    of: [EleutherAI/gpt-neo-1.3B]
    beside: clean_accuracy
    test: {table: language_scaling, statistic: late_ratio, rows: "family in ['agreement', 'cloze']", within: [1, .inf]}
    readings:
      second forms: family not in ['agreement', 'cloze']
  - id: R36
    section: "4.4"
    claim: On language tasks, the residual grows with the corruption rate
    paper_value: grows
    models: language
    of: [EleutherAI/gpt-neo-1.3B]
    beside: clean_accuracy
    test: {table: language_scaling, statistic: rate_ratio, rows: "family in ['agreement', 'cloze']", within: [1, .inf]}
    readings:
      second forms: family not in ['agreement', 'cloze']
  - id: R47
    section: ours
    claim: On language tasks that the model can do, the linearity score adds to its rivals within a rate
    models: language
    beside: clean_accuracy
    test:
      table: language_rivals
      statistic: lead_within
      rows: predictor == 'all three' and depth < 1 and family not in ['agreement', 'cloze']
      within: [0.02, 1]

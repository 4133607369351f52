# docs/claims.md explains the fields.
repair:
  - id: R33
    section: "4.4"
    claim: On language tasks, predicted and actual logit changes correlate at about 0.87
    paper_value: R of 0.86 to 0.88
    models: language
    of: [EleutherAI/gpt-neo-1.3B]
    number: true
    test: {table: language_scaling, statistic: pearson, within: [0.81, 0.93]}
  - id: R34
    section: "4.4"
    claim: On language tasks, the residual grows about as the square of the step size
    paper_value: roughly quadratic
    models: language
    of: [EleutherAI/gpt-neo-1.3B]
    test: {table: language_scaling, statistic: exponent, within: [1.5, 2.5]}
  - id: R35
    section: "4.4"
    claim: On language tasks, the residual is larger in late layers than in early ones
    paper_value: rises sharply
    models: language
    of: [EleutherAI/gpt-neo-1.3B]
    test: {table: language_scaling, statistic: late_ratio, within: [1, .inf]}
  - id: R36
    section: "4.4"
    claim: On language tasks, the residual grows with the corruption rate
    paper_value: grows
    models: language
    of: [EleutherAI/gpt-neo-1.3B]
    test: {table: language_scaling, statistic: rate_ratio, within: [1, .inf]}

# docs/claims.md explains the fields.
repair:
  - id: R25
    section: "4.3"
    claim: Pooled over rates, the linearity residual predicts whether repair succeeds
    main: true
    measures: the AUC of the linearity score for a right answer, over all rates
    figure: repair_rivals
    paper_value: AUC well above chance in all but the last layer
    models: repair
    test: {table: repair_auc, statistic: pooled, rows: depth < 1, within: [0.6, 1], limits: [0, 1]}
    controls:
      - says: The corruption rate alone predicts it at least as well.
        when: fails
        statistic: over_rate
        within: [0, 1]
    on_null: {name: shuffled outcomes, table: null_repair_auc}
  - id: R26
    section: "4.3"
    claim: The trained model's pooled AUC is above 0.9
    measures: the AUC of the linearity score for a right answer, over all rates
    figure: repair_rivals
    paper_value: 0.91 to 0.94
    models: trained
    number: true
    test: {table: repair_auc, statistic: pooled, rows: depth < 1, within: [0.88, 0.97], limits: [0, 1]}
    on_null: {name: shuffled outcomes, table: null_repair_auc}
  - id: R27
    section: "4.3"
    claim: Within one rate, the linearity residual predicts little
    main: true
    measures: the AUC of the linearity score among prompts of one rate
    figure: repair_rivals
    paper_value: AUC of 0.35 to 0.52
    models: repair
    test: {table: repair_auc, statistic: within, rows: depth < 1, within: [0.3, 0.6], limits: [0, 1]}
    on_null: {name: "the AUC over all rates, where the paper finds an effect", statistic: pooled}
  - id: R28
    section: "4.3"
    claim: The pooled AUC collapses in the trained model's last layer
    measures: the last layer's AUC minus an earlier layer's
    figure: repair_fig12
    paper_value: collapses
    models: trained
    test: {table: repair_auc, statistic: pooled, rows: depth == 1, minus: {rows: depth < 1}, within: [-1, -0.1], limits: [-1, 1]}
    on_null: {name: shuffled outcomes, table: null_repair_auc}
  - id: R29
    section: "4.3"
    claim: The residual is larger where repair fails
    measures: the residual of wrong answers over that of right ones
    figure: repair_fig04
    paper_value: much steeper for wrong answers
    models: repair
    test: {table: repair_scaling, statistic: failure_ratio, within: [1, .inf], limits: [0, .inf]}
    controls:
      - says: Within a rate, that is not shown.
        when: fails
        statistic: failure_ratio_within
    on_null: {name: shuffled outcomes, table: null_repair_scaling}
  - id: R30
    section: "4.3"
    claim: The residual grows with the corruption rate
    measures: the residual at high rates over that at low ones
    figure: repair_fig04
    paper_value: grows smoothly
    models: repair
    test: {table: repair_scaling, statistic: rate_ratio, within: [1, .inf], limits: [0, .inf]}
    keeps_floor: true
    on_null: {name: random weights, untrained: true}
  - id: R31
    section: "4.3"
    claim: The residual grows about as the square of the step size
    measures: the power of the step size that the residual follows
    figure: repair_fig04
    paper_value: second order
    models: repair
    test: {table: repair_scaling, statistic: exponent, within: [1.5, 2.5]}
    keeps_floor: true
    on_null: {name: random weights, untrained: true}
  - id: R43
    section: ours
    claim: Within a rate, the linearity score predicts success better than the size of the logit's change does
    measures: the linearity score's AUC minus that of the logit's change
    figure: repair_rivals
    models: repair
    test: {table: repair_rivals, statistic: lead_within, rows: "predictor == 'logit change' and depth < 1", within: [0, 1], limits: [-1, 1]}
    on_null: {name: shuffled outcomes, table: null_repair_rivals}
  - id: R44
    section: ours
    claim: Within a rate, the linearity score predicts success better than the corrupted run's own margin does
    measures: the linearity score's AUC minus that of the margin
    figure: repair_rivals
    models: repair
    test: {table: repair_rivals, statistic: lead_within, rows: "predictor == 'margin' and depth < 1", within: [0, 1], limits: [-1, 1]}
    on_null: {name: shuffled outcomes, table: null_repair_rivals}
  - id: R45
    section: ours
    claim: Within a rate, the linearity score adds 0.02 or more to the AUC of its three baselines together
    measures: the AUC that the linearity score adds to its three baselines
    figure: repair_rivals
    models: repair
    test: {table: repair_rivals, statistic: lead_within, rows: "predictor == 'all three' and depth < 1", within: [0.02, 1], limits: [-1, 1]}
    on_null: {name: shuffled outcomes, table: null_repair_rivals}
    finding:
      rank: 8
      question: Does the paper's linearity test foretell a failed repair?
      background: >-
        The test asks how far a corruption's effect on the answer strays from its first-order prediction. We add that
        score to three simpler ones, such as the size of the effect. The AUC is the chance that a failure is ranked as
        riskier than a success.
      supported: the linearity test adds to what simpler scores foretell
      contradicted: the linearity test adds next to nothing to simpler scores
      related: [R25, R27]

# docs/claims.md explains the fields.
repair:
  - id: R50
    section: ours
    claim: Whichever single term is corrupted, the intact terms still steer the answer, in every family and regime
    measures: the gain in accuracy that the intact terms bring
    figure: repair_trials
    models: repair
    test: {table: repair_rescue, statistic: rescue, rows: tuned_rate == 0, within: [0.05, 1], limits: [-1, 1], every: true}
    on_null: {name: random weights, untrained: true}
    finding:
      rank: 7
      question: Do models repair a corrupted context, or get lucky?
      background: >-
        A model continues a sequence such as 12, 14, 16 after one term has been replaced. A right answer could be
        luck. So each trial is paired with one in which the intact terms point to another answer, and we ask whether
        the answer follows them.
      supported: the intact terms steer the answer, whichever single term is corrupted
      contradicted: there are settings in which the intact terms do not steer the answer
      related: [R51, R18]
  - id: R51
    section: ours
    claim: With the seven terms before the last all corrupted, the earlier ones still steer the answer
    measures: the gain in accuracy that the intact terms bring
    figure: repair_trials
    models: repair
    test:
      table: repair_trials
      statistic: rescue
      rows: tuned_rate == 0 and test == 'spoiled' and size == 8
      within: [0.05, 1]
      limits: [-1, 1]
      every: true
    on_null: {name: random weights, untrained: true}
  - id: R52
    section: ours
    claim: Tuning at 30 % strengthens repair when the three terms before the last are zeros
    measures: how much tuning adds to the gain that the intact terms bring
    figure: repair_trials
    models: trained
    test:
      table: repair_trials
      statistic: rescue
      rows: tuned_rate == 30 and regime == 'zero' and test == 'spoiled' and size == 4
      minus: {rows: "tuned_rate == 0 and regime == 'zero' and test == 'spoiled' and size == 4"}
      within: [0, 1]
    on_null: {name: random weights, untrained: true, rows: "regime == 'zero' and test == 'spoiled' and size == 4", minus: null}

# docs/claims.md explains the fields.
repair:
  - id: R37
    section: "4.5"
    claim: Fine-tuning at 10 or 30 % corruption raises mean accuracy
    main: true
    measures: the gain in mean accuracy over the untuned model
    figure: repair_fig06
    paper_value: consistent gains
    models: trained
    test:
      table: finetune_robustness
      statistic: gain
      rows: regime == 'zero' and data == 'corrupted' and tuned_rate in [10, 30]
      within: [0, 1]
      limits: [-1, 1]
      every: true
    controls:
      - says: As many steps on clean data do as well.
        when: fails
        statistic: gain_over_control
    on_null: {name: as many steps on clean data, rows: "regime == 'zero' and data == 'clean' and tuned_rate in [10, 30]"}
    finding:
      rank: 15
      question: Does tuning on corrupted sequences help?
      background: >-
        Copies of the model are briefly tuned on sequences in which some terms are set to zero, and are then scored at
        every rate of that corruption.
      supported: tuning on corrupted sequences raises accuracy on them
      contradicted: tuning on corrupted sequences can lower accuracy on them
      related: [R38, R41]
  - id: R38
    section: "4.5"
    claim: Of the four rates, fine-tuning at 30 % gives the most robust model
    main: true
    measures: mean accuracy after tuning at 30 % minus the best of the other rates
    figure: repair_fig15
    paper_value: best overall
    models: trained
    test:
      table: finetune_robustness
      statistic: lead
      rows: regime == 'zero' and data == 'corrupted' and tuned_rate == 30
      within: [0, 1]
      limits: [-1, 1]
    on_null: {name: as many steps on clean data, rows: "regime == 'zero' and data == 'clean' and tuned_rate == 30"}
  - id: R39
    section: "4.5"
    claim: Fine-tuning at 90 % corruption leaves the model worse than it was
    measures: the gain in mean accuracy over the untuned model
    figure: repair_fig15
    paper_value: degrades sharply
    models: trained
    test:
      table: finetune_robustness
      statistic: gain
      rows: regime == 'zero' and data == 'corrupted' and tuned_rate == 90
      within: [-1, 0]
      limits: [-1, 1]
    on_null: {name: as many steps on clean data, rows: "regime == 'zero' and data == 'clean' and tuned_rate == 90"}
  - id: R40
    section: "4.5"
    claim: Fine-tuning at 10 % costs about one point of clean accuracy
    measures: the fall in accuracy on clean sequences
    figure: repair_fig15
    paper_value: 0.8 points
    models: trained
    number: true
    test:
      table: finetune_robustness
      statistic: clean_cost
      rows: regime == 'zero' and data == 'corrupted' and tuned_rate == 10
      within: [-0.01, 0.03]
      limits: [-1, 1]
    on_null: {name: as many steps on clean data, rows: "regime == 'zero' and data == 'clean' and tuned_rate == 10"}
  - id: R41
    section: "4.5"
    claim: Fine-tuning at 30 % costs about a quarter of clean accuracy
    measures: the fall in accuracy on clean sequences
    figure: repair_fig15
    paper_value: 24 points
    models: trained
    number: true
    test:
      table: finetune_robustness
      statistic: clean_cost
      rows: regime == 'zero' and data == 'corrupted' and tuned_rate == 30
      within: [0.14, 0.34]
      limits: [-1, 1]
    on_null: {name: as many steps on clean data, rows: "regime == 'zero' and data == 'clean' and tuned_rate == 30"}

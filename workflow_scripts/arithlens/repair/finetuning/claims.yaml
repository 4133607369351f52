# docs/claims.md explains the fields.
repair:
  - id: R37
    section: "4.5"
    claim: Fine-tuning at 10 or 30 % corruption raises mean accuracy
    paper_value: consistent gains
    models: trained
    test:
      table: finetune_robustness
      statistic: gain
      rows: regime == 'zero' and data == 'corrupted' and tuned_rate in [10, 30]
      within: [0, 1]
      every: true
    controls:
      - says: As many steps on clean data do as well.
        when: fails
        statistic: gain_over_control
  - id: R38
    section: "4.5"
    claim: Of the four rates, fine-tuning at 30 % gives the most robust model
    paper_value: best overall
    models: trained
    test:
      table: finetune_robustness
      statistic: lead
      rows: regime == 'zero' and data == 'corrupted' and tuned_rate == 30
      within: [0, 1]
  - id: R39
    section: "4.5"
    claim: Fine-tuning at 90 % corruption leaves the model worse than it was
    paper_value: degrades sharply
    models: trained
    test:
      table: finetune_robustness
      statistic: gain
      rows: regime == 'zero' and data == 'corrupted' and tuned_rate == 90
      within: [-1, 0]
  - id: R40
    section: "4.5"
    claim: Fine-tuning at 10 % costs about one point of clean accuracy
    paper_value: 0.8 points
    models: trained
    number: true
    test:
      table: finetune_robustness
      statistic: clean_cost
      rows: regime == 'zero' and data == 'corrupted' and tuned_rate == 10
      within: [-0.01, 0.03]
  - id: R41
    section: "4.5"
    claim: Fine-tuning at 30 % costs about a quarter of clean accuracy
    paper_value: 24 points
    models: trained
    number: true
    test:
      table: finetune_robustness
      statistic: clean_cost
      rows: regime == 'zero' and data == 'corrupted' and tuned_rate == 30
      within: [0.14, 0.34]

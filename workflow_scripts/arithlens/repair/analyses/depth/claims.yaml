# docs/claims.md explains the fields.
repair:
  - id: R18
    section: "4.2"
    claim: The elbow in Repair Difference lies in the middle to late layers
    main: true
    measures: the elbow's layer, as a share of the depth
    figure: repair_fig09
    paper_value: layer 3 of 4 in the trained model; mid to late in the others
    models: repair
    test: {table: repair_elbow, statistic: depth, rows: "readout == 'resid'", within: [0.6, 0.9], limits: [0, 1]}
    readings: &readings
      final token: readout == 'resid-final'
      fitted lens: readout == 'fitted'
    controls:
      - says: A model with random weights has its elbow there too.
        when: holds
        untrained: true
      - says: With the final norm's scale frozen, the elbow is no longer shown to be there.
        when: fails
        rows: readout == 'frozen'
    keeps_floor: true
    on_null: {name: random weights, untrained: true}
    finding:
      rank: 14
      question: Is there a layer at which repair happens?
      background: >-
        Each layer is read as if it were the last. Repair Difference is how much a corruption lowers the token that
        would have come first. The paper takes the layer at which it starts to fall faster, the elbow, for the place
        of repair.
      supported: the elbow lies in the middle to late layers
      contradicted: the elbow lies outside the middle to late layers
      related: [R19, R42]
  - id: R19
    section: "4.2"
    claim: Repair Difference falls faster after the elbow than before it
    measures: the change of slope at the elbow, in logits per layer
    figure: repair_fig09
    paper_value: slopes near -0.5 per layer before, and a steep drop after
    models: repair
    # Random weights bend a little too. This much would double the paper's slope before the elbow.
    test: {table: repair_elbow, statistic: bend, rows: "readout == 'resid'", within: [-.inf, -0.5]}
    readings: *readings
    controls:
      - says: A model with random weights bends the same way.
        when: holds
        untrained: true
      - says: With the final norm's scale frozen, the bend is no longer shown.
        when: fails
        rows: readout == 'frozen'
    keeps_floor: true
    on_null: {name: random weights, untrained: true}
  - id: R20
    section: "4.2"
    claim: Before the elbow, the trained model's Repair Difference falls by about half a logit per layer
    measures: the slope before the elbow, in logits per layer
    figure: repair_fig09
    paper_value: -0.47 to -0.65
    models: trained
    number: true
    test: {table: repair_elbow, statistic: slope_before, rows: "readout == 'resid'", within: [-0.9, -0.2]}
    readings: *readings
    keeps_floor: true
    on_null: {name: random weights, untrained: true}
  - id: R21
    section: "4.2"
    claim: Token Agreement dips in the middle layers and then recovers
    measures: the depth of the dip in Token Agreement
    figure: repair_fig10
    paper_value: V-shaped
    models: repair
    test: {table: repair_elbow, statistic: agreement_dip, rows: "readout == 'resid'", within: [0.02, 1], limits: [-1, 1]}
    readings: *readings
    keeps_floor: true
    on_null: {name: random weights, untrained: true}
  - id: R22
    section: "4.2"
    claim: The trained model's last layer adds little Token Agreement
    measures: the last layer's gain in Token Agreement
    figure: repair_fig10
    paper_value: little, or slightly negative
    models: trained
    test: {table: repair_elbow, statistic: agreement_last_gain, rows: "readout == 'resid'", within: [-1, 0.05], limits: [-1, 1]}
    readings: *readings
    keeps_floor: true
    on_null: {name: random weights, untrained: true}
  - id: R23
    section: "4.2"
    claim: Over-correction is rare in the trained model
    measures: the share of prompts and layers that over-correct
    figure: repair_fig11
    paper_value: rare
    models: trained
    test: {table: repair_elbow, statistic: over_correction, rows: "readout == 'resid'", within: [0, 0.1], limits: [0, 1]}
    readings: *readings
    keeps_floor: true
    on_null: {name: random weights, untrained: true}
  - id: R24
    section: "4.2"
    claim: The trained model over-corrects most in its first layer
    measures: the first layer's lead in over-correction over the others
    figure: repair_fig11
    paper_value: always peaks at layer 1
    models: trained
    test: {table: repair_elbow, statistic: over_correction_lead, rows: "readout == 'resid'", within: [0, 1], limits: [-1, 1]}
    readings: *readings
    keeps_floor: true
    on_null: {name: random weights, untrained: true}
  - id: R32
    section: "4.3"
    claim: The residual predicts best at the elbow
    measures: the layer of the best AUC minus the elbow's layer
    figure: repair_fig09
    paper_value: the same layer
    models: repair
    test: {table: repair_elbow, statistic: auc_peak_offset, rows: "readout == 'resid'", within: [-0.5, 0.5]}
    readings: *readings
    on_null: {name: random weights, untrained: true}
  - id: R42
    section: ours
    claim: Through a fitted lens too, two lines fit Repair Difference far better than one
    measures: the share of a straight line's error that a break removes
    figure: repair_readings
    models: repair
    test: {table: repair_elbow, statistic: gain, rows: "readout == 'fitted'", within: [0.8, 1], limits: [0, 1]}
    controls:
      - says: A model with random weights has such an elbow too.
        when: holds
        untrained: true
    keeps_floor: true
    on_null: {name: random weights, untrained: true}

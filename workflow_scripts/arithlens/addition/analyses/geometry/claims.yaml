# docs/claims.md explains the fields.
addition:
  - id: A01
    section: "3.2"
    claim: Final states cluster by the digit emitted
    main: true
    measures: the share of a state's ten nearest neighbours that emit its digit
    figure: addition_fig02
    paper_value: ten basins
    test: {table: addition_geometry, statistic: value, rows: "statistic == 'emitted_purity'", within: [0.7, 1], limits: [0, 1], rises: true}
    keeps_floor: true
    on_null: {name: shuffled states, table: null_addition_geometry}
  - id: A02
    section: "3.2"
    claim: Within the basins, states separate by incoming carry
    measures: the share of a state's ten nearest neighbours that have its carry
    figure: addition_fig02
    paper_value: one fibre per carry
    test: {table: addition_geometry, statistic: value, rows: "statistic == 'carry_purity'", within: [0.7, 1], limits: [0, 1], rises: true}
    keeps_floor: true
    on_null: {name: shuffled states, table: null_addition_geometry}
  - id: A03
    section: "4.2"
    claim: Off-by-one errors lie between the true node and the emitted one
    measures: how far an error's state lies from the true node (0) to the emitted one (1)
    figure: addition_fig03
    paper_value: in the transition zones
    test: {table: addition_geometry, statistic: value, rows: "statistic == 'error_progress'", within: [0.25, 0.85]}
    on_null: {name: shuffled states, table: null_addition_geometry}
  - id: A04
    section: "5.1"
    claim: Along a trajectory, states are ordered by the continuous carry potential
    main: true
    measures: the rank correlation of the potential with the place along a trajectory, within nodes
    figure: addition_fig04
    paper_value: a smooth gradient
    test: {table: addition_geometry, statistic: value, rows: "statistic == 'potential_ordering'", within: [0.2, 1], limits: [-1, 1]}
    on_null: {name: shuffled states, table: null_addition_geometry}
    finding:
      rank: 13
      question: How are the model's states laid out?
      background: >-
        The paper says that the states for one column total lie along a path, its trajectory, and that the carry
        potential says how far along it a state is.
      supported: states are ordered along their trajectory by the carry potential
      contradicted: states are hardly ordered by the carry potential
      related: [A01, A02]
  - id: A05
    section: "10"
    claim: The basins of 9 and 0 are further apart than other neighbours
    measures: the distance between the basins of 9 and 0, over that between other neighbours
    figure: addition_fig02
    paper_value: distant
    test: {table: addition_geometry, statistic: value, rows: "statistic == 'wrap_gap'", within: [1.2, .inf], limits: [0, .inf]}
    on_null: {name: shuffled states, table: null_addition_geometry}
  - id: A06
    section: C.3
    claim: In the native space, distance from a trajectory's middle node traces a V in the potential
    measures: the rank correlation of a state's and its potential's distances from the middle node, on the V's weaker arm
    figure: addition_fig08
    paper_value: across all ten trajectories
    test: {table: addition_trajectories, statistic: v_rho, within: [0.5, 1], limits: [-1, 1]}
    on_null: {name: shuffled states, table: null_addition_trajectories}
  - id: A29
    section: B.1
    claim: UMAP keeps neighbourhoods better than PCA
    measures: UMAP's trustworthiness minus PCA's
    figure: addition_fig07
    paper_value: 0.9953 against 0.8633
    test: {table: addition_table4, statistic: trustworthiness, rows: "method == 'UMAP'", minus: {rows: "method == 'PCA'"}, within: [0.02, 1], limits: [-1, 1]}
    keeps_floor: true
    on_null: {name: a normal cloud with the states' covariance, table: null_addition_table4}
  - id: A30
    section: B.2
    claim: Two principal components explain about 18 % of the variance
    measures: the share of the variance in two principal components
    figure: addition_fig07
    paper_value: 17.98 %
    number: true
    test: {table: addition_table4, statistic: explained_variance, rows: "method == 'PCA'", within: [0.13, 0.23], limits: [0, 1]}
    keeps_floor: true
    on_null: {name: a normal cloud with the states' covariance, table: null_addition_table4}
  - id: A31
    section: C.4
    claim: All trajectories together have a higher linear dimension than each alone
    measures: the participation ratio of a tenth of all states minus that of one trajectory
    figure: addition_fig09
    paper_value: noticeably larger
    test:
      table: addition_dimensions
      statistic: dimension
      rows: estimator == 'participation ratio' and trajectory == 'mixed'
      minus: {rows: "estimator == 'participation ratio' and trajectory not in ['mixed', 'all']"}
      within: [0, .inf]
    keeps_floor: true
    on_null: {name: shuffled states, table: null_addition_dimensions}
  - id: A33
    section: K.2
    claim: In the first half of the layers, states cluster by the previous digit
    measures: the share of a state's ten nearest neighbours that have its previous digit
    figure: addition_fig21
    paper_value: ten clusters
    test: {table: addition_layer_clusters, statistic: value, rows: "statistic == 'previous_purity' and depth <= 0.5", within: [0.7, 1], limits: [0, 1], rises: true}
    controls:
      - says: Chance is about as high, because the previous digit hardly varies at this position.
        when: fails
        minus: {statistic: chance}
        within: [0.05, 1]
    keeps_floor: true
    on_null: {name: neighbours drawn at random, statistic: chance}

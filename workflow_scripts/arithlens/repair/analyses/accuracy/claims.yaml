# docs/claims.md explains the fields.
repair:
  - id: R01
    section: "4.1"
    claim: The trained model's accuracy falls almost monotonically with corruption
    main: true
    measures: the rank correlation of accuracy with the rate of corruption
    figure: repair_fig01
    paper_value: rho from -0.988 to -1
    models: trained
    test: {table: repair_robustness, statistic: rho, within: [-1, -0.9], limits: [-1, 1], every: true}
    on_null: {name: no corruption, table: null_repair_robustness}
  - id: R02
    section: "4.1"
    claim: The trained model's accuracy falls to 50 % at about 30 % corruption
    measures: the rate, in percent, at which accuracy falls to 50 %
    figure: repair_fig01
    paper_value: tau50 of 27 to 34 %
    models: trained
    number: true
    test: {table: repair_robustness, statistic: tau50, within: [24, 37], limits: [0, .inf]}
    on_null: {name: no corruption, table: null_repair_robustness}
  - id: R03
    section: "4.1"
    claim: The trained model's accuracy averages about 35 % over the sweep
    measures: the mean accuracy over all rates
    figure: repair_fig01
    paper_value: mid-30s %
    models: trained
    number: true
    test: {table: repair_robustness, statistic: mean_accuracy, within: [0.30, 0.40], limits: [0, 1]}
    on_null: {name: no corruption, table: null_repair_robustness}
  - id: R04
    section: "4.1"
    claim: Up to 40 % corruption, each point of it costs the trained model about two of accuracy
    measures: the points of accuracy lost per point of corruption
    figure: repair_fig01
    paper_value: -1.7 to -2.1
    models: trained
    number: true
    test: {table: repair_robustness, statistic: early_slope, within: [-2.3, -1.5]}
    on_null: {name: no corruption, table: null_repair_robustness}
  - id: R05
    section: "4.1"
    claim: With zeros, the trained model does better on subtract than on constant sequences
    measures: mean accuracy on subtract minus that on constant sequences
    figure: repair_fig01
    paper_value: slightly higher mean accuracy
    models: trained
    test:
      table: repair_robustness
      statistic: mean_accuracy
      rows: regime == 'zero' and family == 'subtract'
      minus: {rows: "regime == 'zero' and family == 'constant'"}
      within: [0, .inf]
      limits: [-1, 1]
    on_null: {name: no corruption, table: null_repair_robustness}
  - id: R06
    section: "4.1"
    claim: With in-range decoys, the trained model does better on constant than on subtract sequences
    measures: mean accuracy on constant minus that on subtract sequences
    figure: repair_fig01
    paper_value: constant leads
    models: trained
    test:
      table: repair_robustness
      statistic: mean_accuracy
      rows: regime == 'in_range' and family == 'constant'
      minus: {rows: "regime == 'in_range' and family == 'subtract'"}
      within: [0, .inf]
      limits: [-1, 1]
    on_null: {name: no corruption, table: null_repair_robustness}
  - id: R07
    section: "4.1"
    claim: With out-of-range decoys, constant and variable sequences are about equally hard
    measures: mean accuracy on constant minus that on variable sequences
    figure: repair_fig01
    paper_value: overlapping intervals
    models: trained
    test:
      table: repair_robustness
      statistic: mean_accuracy
      rows: regime == 'out_of_range' and family == 'constant'
      minus: {rows: "regime == 'out_of_range' and family == 'variable'"}
      within: [-0.04, 0.04]
      limits: [-1, 1]
    on_null: {name: "a gap known to be there, between clean and corrupted sequences", table: repair_accuracy, statistic: accuracy, rows: rate == 0, minus: {rows: rate >= 30}}
  - id: R08
    section: "4.1"
    claim: Pretrained models' accuracy falls with corruption
    measures: the rank correlation of accuracy with the rate of corruption
    figure: repair_fig08
    paper_value: nearly monotonic
    models: pretrained
    test: {table: repair_robustness, statistic: rho, within: [-1, -0.7], limits: [-1, 1]}
    on_null: {name: no corruption, table: null_repair_robustness}
    finding:
      rank: 16
      question: How much does corruption cost?
      background: >-
        A model continues a sequence of numbers, of which a growing share is replaced by zeros or by other numbers.
      supported: accuracy falls steadily as more terms are corrupted
      contradicted: accuracy does not fall steadily as more terms are corrupted
  - id: R09
    section: "4.1"
    claim: DistilGPT2's accuracy falls to 50 % at about 45 % corruption
    measures: the rate, in percent, at which accuracy falls to 50 %
    figure: repair_fig08
    paper_value: tau50 of 42 to 47 %
    models: named
    of: [distilbert/distilgpt2]
    number: true
    test: {table: repair_robustness, statistic: tau50, within: [37, 52], limits: [0, .inf]}
    on_null: {name: no corruption, table: null_repair_robustness}
  - id: R10
    section: "4.1"
    claim: DistilGPT2 averages about 40 % accuracy over the sweep
    measures: the mean accuracy over all rates
    figure: repair_fig08
    paper_value: mid-30s to mid-40s %
    models: named
    of: [distilbert/distilgpt2]
    number: true
    test: {table: repair_robustness, statistic: mean_accuracy, within: [0.30, 0.50], limits: [0, 1]}
    keeps_floor: true
    on_null: {name: no corruption, table: null_repair_robustness}
  - id: R11
    section: "4.1"
    claim: Pythia-70M's accuracy falls to 50 % at about 27 % corruption
    measures: the rate, in percent, at which accuracy falls to 50 %
    figure: repair_fig08
    paper_value: tau50 of 22 to 32 %
    models: named
    of: [EleutherAI/pythia-70m]
    number: true
    test: {table: repair_robustness, statistic: tau50, within: [17, 37], limits: [0, .inf]}
    on_null: {name: no corruption, table: null_repair_robustness}
  - id: R12
    section: "4.1"
    claim: Pythia-70M averages about 30 % accuracy over the sweep
    measures: the mean accuracy over all rates
    figure: repair_fig08
    paper_value: 27 to 36 %
    models: named
    of: [EleutherAI/pythia-70m]
    number: true
    test: {table: repair_robustness, statistic: mean_accuracy, within: [0.22, 0.41], limits: [0, 1]}
    keeps_floor: true
    on_null: {name: no corruption, table: null_repair_robustness}
  - id: R13
    section: "4.1"
    claim: Pythia-14M is brittle
    measures: the mean accuracy over all rates
    figure: repair_fig08
    paper_value: mean accuracy of 1 to 16 %
    models: named
    of: [EleutherAI/pythia-14m]
    number: true
    test: {table: repair_robustness, statistic: mean_accuracy, within: [0, 0.21], limits: [0, 1]}
    keeps_floor: true
    on_null: {name: no corruption, table: null_repair_robustness}
  - id: R14
    section: "4.1"
    claim: DistilGPT2 is more robust than Pythia-70M
    measures: DistilGPT2's mean accuracy minus Pythia-70M's
    figure: repair_fig08
    paper_value: higher mean accuracy
    models: named
    of: [distilbert/distilgpt2]
    test: {table: repair_robustness, statistic: mean_accuracy, minus: {source: EleutherAI/pythia-70m}, within: [0, .inf], limits: [-1, 1]}
    keeps_floor: true
    on_null: {name: no corruption, table: null_repair_robustness}
  - id: R15
    section: "4.1"
    claim: Pythia-70M is more robust than Pythia-14M
    measures: Pythia-70M's mean accuracy minus Pythia-14M's
    figure: repair_fig08
    paper_value: higher mean accuracy
    models: named
    of: [EleutherAI/pythia-70m]
    test: {table: repair_robustness, statistic: mean_accuracy, minus: {source: EleutherAI/pythia-14m}, within: [0, .inf], limits: [-1, 1]}
    keeps_floor: true
    on_null: {name: no corruption, table: null_repair_robustness}
  - id: R16
    section: "4.1"
    claim: Pretrained models do better on constant than on subtract sequences
    measures: mean accuracy on constant minus that on subtract sequences
    figure: repair_fig08
    paper_value: consistently
    models: pretrained
    test:
      table: repair_robustness
      statistic: mean_accuracy
      rows: family == 'constant'
      minus: {rows: "family == 'subtract'"}
      within: [0, .inf]
      limits: [-1, 1]
    keeps_floor: true
    on_null: {name: no corruption, table: null_repair_robustness}
  - id: R17
    section: "4.1"
    claim: Pythia-70M loses accuracy faster at first than DistilGPT2
    measures: Pythia-70M's early slope minus DistilGPT2's
    figure: repair_fig08
    paper_value: smaller models have steeper early slopes
    models: named
    of: [EleutherAI/pythia-70m]
    test: {table: repair_robustness, statistic: early_slope, minus: {source: distilbert/distilgpt2}, within: [-.inf, 0]}
    on_null: {name: no corruption, table: null_repair_robustness}

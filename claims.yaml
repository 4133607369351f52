# Every quantitative or directional claim of the two papers, with the test that decides it.
# The criteria were fixed before any result existed. docs/claims.md explains the fields.
#
# A claim holds if the 95 % interval of its statistic lies inside `within`, differs if it lies
# wholly outside, and is otherwise inconclusive. A claim with a `number` belongs to the models in
# `of`; any other model is a stand-in, whose value is shown but can neither hold nor differ.

repair:
  - id: R01
    section: "4.1"
    claim: The trained model's accuracy falls almost monotonically with corruption
    paper_value: rho from -0.988 to -1
    models: trained
    test: {table: repair_robustness, statistic: rho, within: [-1, -0.9], every: true}
  - id: R02
    section: "4.1"
    claim: The trained model keeps half its accuracy up to about 30 % corruption
    paper_value: tau50 of 27 to 34 %
    models: trained
    number: true
    test: {table: repair_robustness, statistic: tau50, within: [24, 37]}
  - id: R03
    section: "4.1"
    claim: The trained model's accuracy averages about 35 % over the sweep
    paper_value: mid-30s %
    models: trained
    number: true
    test: {table: repair_robustness, statistic: mean_accuracy, within: [0.30, 0.40]}
  - id: R04
    section: "4.1"
    claim: Up to 40 % corruption, each point of it costs the trained model about two of accuracy
    paper_value: -1.7 to -2.1
    models: trained
    number: true
    test: {table: repair_robustness, statistic: early_slope, within: [-2.3, -1.5]}
  - id: R05
    section: "4.1"
    claim: With zeros, the trained model does better on subtract than on constant sequences
    paper_value: slightly higher mean accuracy
    models: trained
    test:
      table: repair_robustness
      statistic: mean_accuracy
      rows: regime == 'zero' and family == 'subtract'
      minus: {rows: "regime == 'zero' and family == 'constant'"}
      within: [0, .inf]
  - id: R06
    section: "4.1"
    claim: With in-range decoys, the trained model does better on constant than on subtract sequences
    paper_value: constant leads
    models: trained
    test:
      table: repair_robustness
      statistic: mean_accuracy
      rows: regime == 'in_range' and family == 'constant'
      minus: {rows: "regime == 'in_range' and family == 'subtract'"}
      within: [0, .inf]
  - id: R07
    section: "4.1"
    claim: With out-of-range decoys, constant and variable sequences are about equally hard
    paper_value: overlapping intervals
    models: trained
    test:
      table: repair_robustness
      statistic: mean_accuracy
      rows: regime == 'out_of_range' and family == 'constant'
      minus: {rows: "regime == 'out_of_range' and family == 'variable'"}
      within: [-0.04, 0.04]
  - id: R08
    section: "4.1"
    claim: Pretrained models' accuracy falls with corruption
    paper_value: nearly monotonic
    models: pretrained
    test: {table: repair_robustness, statistic: rho, within: [-1, -0.7]}
  - id: R09
    section: "4.1"
    claim: DistilGPT2 keeps half its accuracy up to about 45 % corruption
    paper_value: tau50 of 42 to 47 %
    models: named
    of: [distilbert/distilgpt2]
    number: true
    test: {table: repair_robustness, statistic: tau50, within: [37, 52]}
  - id: R10
    section: "4.1"
    claim: DistilGPT2 averages about 40 % accuracy over the sweep
    paper_value: mid-30s to mid-40s %
    models: named
    of: [distilbert/distilgpt2]
    number: true
    test: {table: repair_robustness, statistic: mean_accuracy, within: [0.30, 0.50]}
  - id: R11
    section: "4.1"
    claim: Pythia-70M keeps half its accuracy up to about 27 % corruption
    paper_value: tau50 of 22 to 32 %
    models: named
    of: [EleutherAI/pythia-70m]
    number: true
    test: {table: repair_robustness, statistic: tau50, within: [17, 37]}
  - id: R12
    section: "4.1"
    claim: Pythia-70M averages about 30 % accuracy over the sweep
    paper_value: 27 to 36 %
    models: named
    of: [EleutherAI/pythia-70m]
    number: true
    test: {table: repair_robustness, statistic: mean_accuracy, within: [0.22, 0.41]}
  - id: R13
    section: "4.1"
    claim: Pythia-14M is brittle
    paper_value: mean accuracy of 1 to 16 %
    models: named
    of: [EleutherAI/pythia-14m]
    number: true
    test: {table: repair_robustness, statistic: mean_accuracy, within: [0, 0.21]}
  - id: R14
    section: "4.1"
    claim: DistilGPT2 is more robust than Pythia-70M
    paper_value: higher mean accuracy
    models: named
    of: [distilbert/distilgpt2]
    test: {table: repair_robustness, statistic: mean_accuracy, minus: {source: EleutherAI/pythia-70m}, within: [0, .inf]}
  - id: R15
    section: "4.1"
    claim: Pythia-70M is more robust than Pythia-14M
    paper_value: higher mean accuracy
    models: named
    of: [EleutherAI/pythia-70m]
    test: {table: repair_robustness, statistic: mean_accuracy, minus: {source: EleutherAI/pythia-14m}, within: [0, .inf]}
  - id: R16
    section: "4.1"
    claim: Pretrained models do better on constant than on subtract sequences
    paper_value: consistently
    models: pretrained
    test:
      table: repair_robustness
      statistic: mean_accuracy
      rows: family == 'constant'
      minus: {rows: "family == 'subtract'"}
      within: [0, .inf]
  - id: R17
    section: "4.1"
    claim: Pythia-70M loses accuracy faster at first than DistilGPT2
    paper_value: smaller models have steeper early slopes
    models: named
    of: [EleutherAI/pythia-70m]
    test: {table: repair_robustness, statistic: early_slope, minus: {source: distilbert/distilgpt2}, within: [-.inf, 0]}
  - id: R18
    section: "4.2"
    claim: The elbow in Repair Difference lies in the middle to late layers
    paper_value: layer 3 of 4 in the trained model; mid to late in the others
    models: repair
    test: {table: repair_elbow, statistic: depth, rows: "readout == 'resid'", within: [0.6, 0.9]}
    controls:
      - says: A model with random weights has its elbow there too.
        when: holds
        untrained: true
      - says: With the final norm's scale frozen, the elbow is no longer shown to be there.
        when: fails
        rows: readout == 'frozen'
  - id: R19
    section: "4.2"
    claim: Repair Difference falls faster after the elbow than before it
    paper_value: slopes near -0.5 per layer before, and a steep drop after
    models: repair
    test: {table: repair_elbow, statistic: bend, rows: "readout == 'resid'", within: [-.inf, 0]}
    controls:
      - says: A model with random weights bends the same way.
        when: holds
        untrained: true
      - says: With the final norm's scale frozen, the bend is no longer shown.
        when: fails
        rows: readout == 'frozen'
  - id: R20
    section: "4.2"
    claim: Before the elbow, the trained model's Repair Difference falls by about half a logit per layer
    paper_value: -0.47 to -0.65
    models: trained
    number: true
    test: {table: repair_elbow, statistic: slope_before, rows: "readout == 'resid'", within: [-0.9, -0.2]}
  - id: R21
    section: "4.2"
    claim: Token Agreement dips in the middle layers and then recovers
    paper_value: V-shaped
    models: repair
    test: {table: repair_elbow, statistic: agreement_dip, rows: "readout == 'resid'", within: [0.02, 1]}
  - id: R22
    section: "4.2"
    claim: The trained model's last layer adds little Token Agreement
    paper_value: little, or slightly negative
    models: trained
    test: {table: repair_elbow, statistic: agreement_last_gain, rows: "readout == 'resid'", within: [-1, 0.05]}
  - id: R23
    section: "4.2"
    claim: Over-correction is rare in the trained model
    paper_value: rare
    models: trained
    test: {table: repair_elbow, statistic: over_correction, rows: "readout == 'resid'", within: [0, 0.1]}
  - id: R24
    section: "4.2"
    claim: The trained model over-corrects most in its first layer
    paper_value: always peaks at layer 1
    models: trained
    test: {table: repair_elbow, statistic: over_correction_lead, rows: "readout == 'resid'", within: [0, 1]}
  - id: R25
    section: "4.3"
    claim: Pooled over rates, the linearity residual predicts whether repair succeeds
    paper_value: AUC well above chance in all but the last layer
    models: repair
    test: {table: repair_auc, statistic: pooled, rows: depth < 1, within: [0.6, 1]}
    controls:
      - says: The corruption rate alone predicts it at least as well.
        when: fails
        statistic: over_rate
        within: [0, 1]
  - id: R26
    section: "4.3"
    claim: The trained model's pooled AUC is above 0.9
    paper_value: 0.91 to 0.94
    models: trained
    number: true
    test: {table: repair_auc, statistic: pooled, rows: depth < 1, within: [0.88, 0.97]}
  - id: R27
    section: "4.3"
    claim: Within one rate, the linearity residual predicts little
    paper_value: AUC of 0.35 to 0.52
    models: repair
    test: {table: repair_auc, statistic: within, rows: depth < 1, within: [0.3, 0.6]}
  - id: R28
    section: "4.3"
    claim: The pooled AUC collapses in the trained model's last layer
    paper_value: collapses
    models: trained
    test: {table: repair_auc, statistic: pooled, rows: depth == 1, minus: {rows: depth < 1}, within: [-1, -0.1]}
  - id: R29
    section: "4.3"
    claim: The residual is larger where repair fails
    paper_value: much steeper for wrong answers
    models: repair
    test: {table: repair_scaling, statistic: failure_ratio, within: [1, .inf]}
  - id: R30
    section: "4.3"
    claim: The residual grows with the corruption rate
    paper_value: grows smoothly
    models: repair
    test: {table: repair_scaling, statistic: rate_ratio, within: [1, .inf]}
  - id: R31
    section: "4.3"
    claim: The residual grows about as the square of the step size
    paper_value: second order
    models: repair
    test: {table: repair_scaling, statistic: exponent, within: [1.5, 2.5]}
  - id: R32
    section: "4.3"
    claim: The residual predicts best at the elbow
    paper_value: the same layer
    models: repair
    test: {table: repair_elbow, statistic: auc_peak_offset, rows: "readout == 'resid'", within: [-0.5, 0.5]}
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

addition:
  - id: A01
    section: "3.2"
    claim: Final states cluster by the digit emitted
    paper_value: ten basins
    test: {table: addition_geometry, statistic: value, rows: "statistic == 'emitted_purity'", within: [0.7, 1]}
  - id: A02
    section: "3.2"
    claim: Within the basins, states separate by incoming carry
    paper_value: one fibre per carry
    test: {table: addition_geometry, statistic: value, rows: "statistic == 'carry_purity'", within: [0.7, 1]}
  - id: A03
    section: "4.2"
    claim: Off-by-one errors lie between the true node and the emitted one
    paper_value: in the transition zones
    test: {table: addition_geometry, statistic: value, rows: "statistic == 'error_progress'", within: [0.25, 0.85]}
  - id: A04
    section: "5.1"
    claim: Along a trajectory, states are ordered by the continuous carry potential
    paper_value: a smooth gradient
    test: {table: addition_geometry, statistic: value, rows: "statistic == 'potential_ordering'", within: [0.2, 1]}
  - id: A05
    section: "10"
    claim: The basins of 9 and 0 are further apart than other neighbours
    paper_value: distant
    test: {table: addition_geometry, statistic: value, rows: "statistic == 'wrap_gap'", within: [1.2, .inf]}
  - id: A06
    section: C.3
    claim: In the native space, distance from a trajectory's middle node traces a V in the potential
    paper_value: across all ten trajectories
    test: {table: addition_trajectories, statistic: v_rho, within: [0.5, 1]}
  - id: A07
    section: J.2
    claim: Most errors are off by one
    paper_value: the great majority
    test: {table: addition_accuracy, statistic: off_by_one, within: [0.5, 1]}
  - id: A08
    section: J.2
    claim: About 93 % of errors are off by one
    paper_value: 93.19 %
    number: true
    test: {table: addition_accuracy, statistic: off_by_one, within: [0.88, 0.98]}
  - id: A09
    section: "5.3"
    claim: Errors follow a bathtub in the carry potential, not a flat rate
    paper_value: spikes at the integers
    test: {table: addition_rivals, statistic: bathtub_lead, rows: "account == 'flat rate'", within: [0, .inf]}
    controls:
      - says: Reading only one column ahead explains the errors better.
        when: holds
        rows: account == 'lookahead 1'
        within: [-.inf, 0]
      - says: The curve fits better without its impossible branches.
        when: holds
        rows: account == 'bounded bathtub'
        within: [-.inf, 0]
  - id: A10
    section: "5.3"
    claim: The noise level is about 0.05 with three operands
    paper_value: "0.05"
    of: [Qwen/Qwen3-4B 3x10, Qwen/Qwen3-8B 3x12]
    number: true
    test: {table: addition_bathtub, statistic: sigma, within: [0.035, 0.065]}
  - id: A11
    section: H.2
    claim: The bathtub explains most of the variance in binned error rates
    paper_value: R² of 0.80, and 0.70 or more in other models
    test: {table: addition_bathtub, statistic: r2_ls, within: [0.65, 1]}
  - id: A12
    section: G
    claim: The noise level is higher with four operands than with three
    paper_value: 0.12 against 0.05
    test:
      table: addition_bathtub
      statistic: sigma
      any_task: true
      rows: operands == 4 and digits == 10
      minus: {rows: operands == 3 and digits == 10}
      within: [0, .inf]
  - id: A13
    section: G
    claim: The noise level is higher with five operands than with four
    paper_value: 0.25 against 0.12
    test:
      table: addition_bathtub
      statistic: sigma
      any_task: true
      rows: operands == 5 and digits == 10
      minus: {rows: operands == 4 and digits == 10}
      within: [0, .inf]
  - id: A14
    section: G
    claim: The noise level is about 0.12 with four operands
    paper_value: "0.12"
    number: true
    test: {table: addition_bathtub, statistic: sigma, any_task: true, rows: operands == 4 and digits == 10, within: [0.09, 0.15]}
  - id: A15
    section: G
    claim: The noise level is about 0.25 with five operands
    paper_value: "0.25"
    number: true
    test: {table: addition_bathtub, statistic: sigma, any_task: true, rows: operands == 5 and digits == 10, within: [0.19, 0.31]}
  - id: A16
    section: G
    claim: Longer operands raise the noise level
    paper_value: higher
    test:
      table: addition_bathtub
      statistic: sigma
      any_task: true
      rows: operands == 3 and digits == 10
      minus: {rows: operands == 3 and digits <= 5}
      within: [0, .inf]
  - id: A17
    section: H.2
    claim: Gemma's noise level is about 0.07
    paper_value: "0.07"
    models: named
    of: [google/gemma-3-4b-it 3x10]
    number: true
    test: {table: addition_bathtub, statistic: sigma, within: [0.05, 0.09]}
  - id: A18
    section: H.2
    claim: Training an adder to convergence lowers its noise level
    paper_value: sharper quantization
    models: named
    of: [adder-converged 3x10]
    test: {table: addition_bathtub, statistic: sigma, minus: {source: adder-early 3x10}, within: [-.inf, 0]}
  - id: A19
    section: "6"
    claim: Steering along a trajectory flips the digit more often than a random push does
    paper_value: causal
    test: {table: addition_steering, statistic: over_random, within: [0.2, 1]}
  - id: A20
    section: "6"
    claim: Errors flip under a smaller push than stable states do
    paper_value: 0.1 to 0.3 against 0.5
    test: {table: addition_steering, statistic: flip_gap, within: [0, .inf]}
  - id: A21
    section: "7"
    claim: The emitted digit is easier to probe than the true one
    paper_value: 98.81 against 94.85 %
    test: {table: addition_table1, statistic: accuracy, rows: "target == 'output'", minus: {rows: "target == 'truth'"}, within: [0, 1]}
  - id: A22
    section: "7"
    claim: A linear probe reads the true digit
    paper_value: 94.85 %
    test: {table: addition_table1, statistic: accuracy, rows: "target == 'truth'", within: [0.8, 1]}
    controls:
      - says: Copying the emitted digit is not shown to do worse.
        when: fails
        minus: {statistic: without_probe}
        within: [0, 1]
  - id: A23
    section: "7"
    claim: A linear probe tells right digits from wrong ones, though imperfectly
    paper_value: 82.41 %
    test: {table: addition_table1, statistic: accuracy, rows: "target == 'correct'", within: [0.55, 0.95]}
    controls:
      - says: The model's own logit margin is not shown to do worse.
        when: fails
        minus: {statistic: without_probe}
        within: [0, 1]
  - id: A24
    section: "7"
    claim: A linear probe reads the raw sum
    paper_value: 98.60 %
    test: {table: addition_table1, statistic: accuracy, rows: "target == 'raw_sum'", within: [0.8, 1]}
  - id: A25
    section: "7"
    claim: A linear probe reads the incoming carry
    paper_value: 96.84 %
    test: {table: addition_table1, statistic: accuracy, rows: "target == 'carry'", within: [0.8, 1]}
  - id: A26
    section: "7"
    claim: A linear probe reads the carry potential
    paper_value: 92.08 %, floored
    test: {table: addition_table1, statistic: accuracy, rows: "target == 'potential'", within: [0.8, 1]}
  - id: A27
    section: D
    claim: The raw sum can be read even when half the digits are wrong
    paper_value: AUC of 99.59 %, accuracy of 89.35 %
    test: {table: addition_raw_sum, statistic: auc, within: [0.95, 1]}
  - id: A28
    section: D
    claim: Carry errors lie nearer an integer potential than other errors do
    paper_value: concentrated at the boundaries
    test: {table: addition_raw_sum, statistic: carry_boundary_distance, minus: {statistic: non_carry_boundary_distance}, within: [-1, 0]}
  - id: A29
    section: B.1
    claim: UMAP keeps neighbourhoods better than PCA
    paper_value: 0.9953 against 0.8633
    test: {table: addition_table4, statistic: trustworthiness, rows: "method == 'UMAP'", minus: {rows: "method == 'PCA'"}, within: [0.02, 1]}
  - id: A30
    section: B.2
    claim: Two principal components explain about 18 % of the variance
    paper_value: 17.98 %
    number: true
    test: {table: addition_table4, statistic: explained_variance, rows: "method == 'PCA'", within: [0.13, 0.23]}
  - id: A31
    section: C.4
    claim: All trajectories together have a higher linear dimension than each alone
    paper_value: noticeably larger
    test:
      table: addition_dimensions
      statistic: dimension
      rows: estimator == 'participation ratio' and trajectory == 'all'
      minus: {rows: "estimator == 'participation ratio' and trajectory != 'all'"}
      within: [0, .inf]
  - id: A32
    section: K.1
    claim: In the first half of the layers, the true digit can hardly be read
    paper_value: near chance until layer 24 of 36
    test: {table: addition_layer_probes, statistic: accuracy, rows: "target == 'truth' and depth <= 0.5", within: [0, 0.35]}
  - id: A33
    section: K.2
    claim: In the first half of the layers, states cluster by the previous digit
    paper_value: ten clusters
    test: {table: addition_layer_clusters, statistic: value, rows: "statistic == 'previous_purity' and depth <= 0.5", within: [0.7, 1]}
    controls:
      - says: Chance is about as high, because the previous digit hardly varies at this position.
        when: fails
        minus: {statistic: chance}
        within: [0.05, 1]
  - id: A34
    section: K.1
    claim: Attention outputs hold the carry more clearly than MLP outputs do
    paper_value: attention leads
    test:
      table: addition_layer_probes
      statistic: accuracy
      rows: component == 'attention'
      minus: {rows: "component == 'mlp'"}
      within: [0, 1]
  - id: A35
    section: L
    claim: Probes read the digit in layers where the logit lens cannot
    paper_value: from layer 24 against layer 30
    test:
      table: addition_lens
      statistic: accuracy
      rows: target == 'truth' and 0.6 < depth < 0.85
      minus: {statistic: lens}
      within: [0.1, 1]
  - id: A36
    section: "8.2"
    claim: The dual-stream check at a tolerance of 0.1 raises token accuracy
    paper_value: +3.30 points
    test: {table: addition_table6, statistic: token_gain, rows: "method == 'dual stream 0.1'", within: [0, 1]}
  - id: A37
    section: "8.2"
    claim: The dual-stream check gains about three points of token accuracy
    paper_value: 86.26 to 89.56 %
    number: true
    test: {table: addition_table6, statistic: token_gain, rows: "method == 'dual stream 0.1'", within: [0.015, 0.05]}
  - id: A38
    section: "8.2"
    claim: The dual-stream check beats replacing the digit with a probe's
    paper_value: +0.43 points
    test: {table: addition_table6, statistic: token_gain_over_replacement, rows: "method == 'dual stream 0.1'", within: [0, 1]}
  - id: A39
    section: J.2
    claim: A tolerance of 0.1 beats none
    paper_value: +2.29 points
    test: {table: addition_table6, statistic: token_gain_over_strict, rows: "method == 'dual stream 0.1'", within: [0, 1]}
  - id: A40
    section: "8.2"
    claim: Without tolerance, more wrong digits are corrected
    paper_value: 44.39 against 30.46 %
    test:
      table: addition_table6
      statistic: tp_correction
      rows: method == 'dual stream 0'
      minus: {rows: "method == 'dual stream 0.1'"}
      within: [0, 1]
  - id: A41
    section: "8.2"
    claim: Re-prompting lowers token accuracy
    paper_value: -6.36 points
    test: {table: addition_table6, statistic: token_gain, rows: "method == 're-prompting'", within: [-1, 0]}
  - id: A42
    section: "8.2"
    claim: Steering by a linear probe raises token accuracy
    paper_value: +2.01 points
    test: {table: addition_table6, statistic: token_gain, rows: "method == 'steering'", within: [0, 1]}
  - id: A43
    section: "8.2"
    claim: The carry is the bottleneck, so the true carry helps more than the true raw sum
    paper_value: 96.0 against 90.5 %
    test: {table: addition_table3, statistic: token_accuracy, rows: "method == 'R+TC'", minus: {rows: "method == 'TR+C'"}, within: [0, 1]}

# docs/claims.md explains the fields. A claim is refuted if its interval lies outside `within`.
addition:
  # Refuted if the carry is spread over heads, so that the first on training sums brings under half.
  - id: A120
    section: ours
    claim: One head brings most of the carry to the digit, in held-out pairs
    measures: the share of the carry's effect that patching the head recovers
    figure: addition_circuit
    models: carry
    test: {table: addition_heads, statistic: recovered, rows: "rank == 1", within: [0.5, .inf]}
    on_null: {name: the fourth head, rows: "rank == 4"}
  # Refuted if the rounding is spread over many more neurons, or other heads are needed.
  - id: A121
    section: ours
    claim: Three heads and 2 % of the later neurons keep four fifths of the model's carry behaviour
    measures: how often the circuit writes the model's digit, from 0 with no unit to 1 with all
    figure: addition_circuit
    models: carry
    test: {table: addition_circuit, statistic: kept, rows: "chosen == 'strongest' and neuron_share == 0.02", within: [0.8, .inf]}
    on_null: {name: as many random heads and neurons, rows: "chosen == 'random' and neuron_share == 0.02"}
  # Refuted if most of what makes one of two such sums fail is beyond this function.
  - id: A122
    section: ours
    claim: A small function of the digits tells a missed carry from a right one of equal potential, with an AUC of 0.9
    measures: the held-out AUC among digits of equal potential
    figure: addition_noise_function
    models: carry
    test: {table: addition_noise_auc, statistic: auc, rows: "predictor == 'the digits before shift the weights'", within: [0.9, 1], limits: [0, 1]}
    on_null: {name: the potential alone, rows: "predictor == 'the potential'"}
  # Refuted if the two sums of a pair fail about equally often, as they would under random noise.
  - id: A123
    section: ours
    claim: That function writes pairs of sums with one answer, of which the risky one misses its carry far more often
    measures: the share of risky sums that miss the carry, minus that of the safe ones
    figure: addition_noise_function
    models: carry
    test: {table: addition_noise_pairs, statistic: gain, rows: "labels == 'as written'", within: [0.3, 1], limits: [-1, 1]}
    on_null: {name: every other pair's labels swapped, rows: "labels != 'as written'"}
    finding:
      rank: 4
      question: Does the explanation predict new failures?
      background: >-
        We fit how much weight the model gives to each operand's digit at each place. With those weights we write new
        pairs of sums that have the same answer and the same column totals, one meant to miss its carry and one not.
        If the noise were random, both would fail equally often.
      supported: the model's uneven weighing of digits foretells which of two equal sums it gets wrong
      contradicted: the fitted weights do not foretell which of two equal sums goes wrong
      related: [A122, A124, A90]
  # Refuted if most misses remain, so that the noise arises elsewhere, as in the rounding.
  - id: A124
    section: ours
    claim: The noise arises in that one head, since setting its signal by the true potential removes most missed carries
    measures: the share of missed carries that go
    figure: addition_noise_function
    models: carry
    test: {table: addition_head_noise, statistic: removed, rows: "rank == 1", within: [0.5, 1]}
    on_null: {name: the same for the fourth head, rows: "rank == 4"}
  # Refuted if the function predicts misses through something that the head does not hold.
  - id: A125
    section: ours
    claim: The function's noise is that head's noise
    measures: their correlation, once a line in the potential is taken from each
    figure: addition_noise_function
    models: carry
    test: {table: addition_head_noise, statistic: shared, rows: "rank == 1", within: [0.5, 1], limits: [-1, 1]}
    on_null: {name: the fourth head's noise, rows: "rank == 4"}

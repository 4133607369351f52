# The default study. It fits a 2-core laptop; presets/ holds quicker and larger ones.
# To change a setting, put only that key in a file of your own:  ./run --configfile mine.yaml
# Such a file merges mappings and replaces lists.

name: default  # outputs go to results/<name>/
seed: 0        # every job derives its own random stream from this
seeds: [0]     # both networks are trained, and studied, once for each of these; figures show seed 0

compute:
  device: auto        # auto, cpu or cuda
  precision: auto     # auto, fast (bfloat16 where it is faster), float64, float32, bfloat16 or float16
  batch_tokens: 2048  # tokens per forward pass; raise it on a GPU
  check: true         # false: start even if the check of `./run doctor` finds that jobs cannot run

# Pretrained models by name. Nothing is fetched until a study lists the name.
#   source: a hub id, a folder or a PEFT adapter      revision: a hub commit, branch or tag
#   billions: parameters, until it has been fetched   trust_remote_code: false unless you say so
#   precision: in place of compute.precision          base, tokenizer, chat, modules: see docs/your-model.md
#   url: an endpoint, at which source is its name     answers: a file, in place of a model; see docs/asking.md
# The names sequence, adder-early and adder-converged are the networks trained here.
models:
  distilgpt2: {source: distilbert/distilgpt2}
  pythia-14m: {source: EleutherAI/pythia-14m}
  pythia-70m: {source: EleutherAI/pythia-70m}
  gpt2: {source: openai-community/gpt2}
  smollm2: {source: HuggingFaceTB/SmolLM2-135M-Instruct}
  smollm2-360m: {source: HuggingFaceTB/SmolLM2-360M-Instruct, billions: 0.36, precision: fast}

# The commit that each hub id is fetched at, unless a model gives its own revision. A pin belongs to
# the id, so a model that you point at another source does not inherit it.
revisions:
  distilbert/distilgpt2: 2290a62682d06624634c1f46a6ad5be0f47f38aa
  EleutherAI/pythia-14m: cf967c0a9a04383db6f7b1108d86b2962634b4ac
  EleutherAI/pythia-70m: a39f36b100fe8a5377810d56c3f4789b9c53ac42
  openai-community/gpt2: 607a30d783dfa663caf39e06633721c8d4cfcd7e
  HuggingFaceTB/SmolLM2-135M-Instruct: 12fd25f77366fa6b3b4b768ec3050bf629380bac
  HuggingFaceTB/SmolLM2-360M-Instruct: a10cc1512eabd3dde888204e902eca88bddb4951

# ---- The repair study ----

repair:
  models: [sequence, distilgpt2, pythia-14m, pythia-70m]
  untrained: [sequence, pythia-14m]  # also measured with random weights, as a control
  regimes: [zero, in_range, out_of_range]
  custom_regimes: {}     # name: my_file.py:my_function; then list the name under regimes
  rates: [0, 10, 20, 30, 40, 50, 60, 70, 80, 90]  # percent of terms corrupted
  alphas: [0.25, 0.5, 0.75, 1.0]                  # step sizes of the linearity test
  trained:               # sequences for the model trained here
    families: [constant, subtract, variable]
    cap: 2000            # the largest term
    start: {mean: 1000, deviation: 500}
    step: {mean: 5, deviation: 3}
    lengths: [40]        # terms shown
    sequences: 300       # per family; each is measured in every regime and at every rate
  pretrained:            # the same keys, for pretrained models
    families: [constant, subtract]
    cap: 360             # GPT-2 has single tokens up to 361
    start: {mean: 180, deviation: 90}
    step: 1              # a number, or a mean and a deviation
    lengths: [40]
    sequences: 32
  other_step: null       # a second step for pretrained models, as in {step: {mean: 2, deviation: 2}, sequences: 24}
  trials:                # is there repair at all, and which heads do it?
    models: [sequence, distilgpt2]  # those of them that are in repair.models
    sequences: 24        # per family
    rate: 30             # percent corrupted in the prompts whose heads are patched

sequence:                # the attention-only model
  shape: {layers: 4, width: 64, heads: 4}
  terms: 50              # terms per training sequence
  commas: false          # whether it reads a comma after each term
  sequences: 30000       # training sequences, over all families
  held_out: 0.1          # share of (family, start, step) kept for testing; as many for validation
  sampled_tokens: null   # train against this many random tokens a step, not the whole vocabulary
  optimiser:
    learning_rate: 0.005
    weight_decay: 0.05
    batch: 32
    warmup: 200          # steps
    steps: 4000          # the most that will be taken
    validate_every: 250  # steps between validations, each of which is a checkpoint
    average_over: 1      # checkpoints hold a moving average of the weights over this many steps

finetune:
  rates: [10, 30, 50, 90]  # one copy per rate of zero corruption, and one on clean data for each
  seeds: [0]
  share: 0.2               # of the training sequences
  patience: 2              # stop after this many validations without a gain
  min_gain: 0.01           # the fall in validation loss, in nats, that counts as a gain
  optimiser: {learning_rate: 0.002, weight_decay: 0.05, batch: 32, warmup: 20, steps: 3000, validate_every: 50, average_over: 1}

language:
  models: [gpt2]
  corpora: false       # true: BLiMP and SQuAD. false: the model-written items in examples/
  local_copies: null   # a folder with the corpora's files, if they are not to be downloaded
  examples: 1000       # prompts per task, spread evenly over corruptions and rates
  corruptions: [dropout, constant]
  rates: [0, 20, 40]   # percent chance for each word
  protect_last: 2      # closing words that are never corrupted
  space: target        # the space before the target goes with the target, or (as in the paper) the prompt

prompts: {}            # your own tasks: see docs/your-prompts.md

# ---- The addition study ----

adder:
  shape: {layers: 3, width: 64, heads: 4}
  operands: [2, 3, 4, 5]  # operand counts that it learns
  digits: 10              # the longest operands
  judged_operands: 3      # the accuracies below are over digits, at this operand count
  advance_at: 0.6         # accuracy on 3-digit operands at which longer ones begin
  anneal_at: 0.89         # accuracy at which it keeps to the judged task, with a falling rate
  anneal_steps: 2500
  early: [0.85, 0.93]     # accuracy of the checkpoint adder-early
  converged_at: 0.99      # accuracy of the checkpoint adder-converged
  strict: true            # fail if either checkpoint misses its accuracy
  optimiser: {learning_rate: 0.003, weight_decay: 0.01, batch: 60, warmup: 100, steps: 12000, validate_every: 100, average_over: 100}

addition:
  models: [smollm2-360m, adder-early, adder-converged, smollm2]
  prompt:                 # for language models; {expression} becomes 12 + 34
    instruction: "Calculate {expression}. Only output a number. Don't output commas."
    reply: "{expression} = "  # the forced start of the reply; all that a model without a chat template reads
  # Each model's tasks; the first is the one that its figures show. A model that is not named here
  # gets `default`. A task has:
  #   operands, digits   the shape of its problems
  #   result             fits or outgrows: only sums as long as their operands, or only longer ones
  #   problems           how many are drawn uniformly; the bathtub is always fitted to these
  #   stratified         how many more are drawn with equal (carry, digit) cells at `position`
  #                      (default: as many, up to 1000; with 0, the others serve in their place)
  #   layer_problems     how many of each kind have their states stored at every layer (up to 500)
  #   probe_problems     with `stratified: 0`, how many Table 1 and its control read (default: layer_problems)
  #   position           the digit studied, from the left (default: 4, or the second in a short sum)
  #   steer_raw_sum, steer_carry   steer on this trajectory, from this carry to the next
  #   analyses           any of geometry, probes, layers, lens, steering, correction, pairs, fibres
  #                      and, with a result, misalignment (default: all)
  #   prompt             its own, in place of the one above: some of those keys, or the whole text
  #   correction, pairs, swaps   some of those sections' keys, in place of the ones below
  tasks:
    default:
      - {operands: 3, digits: 10, problems: 2000, stratified: 1000, layer_problems: 500}
    smollm2-360m:
      - {operands: 2, digits: 5, problems: 2000, stratified: 500, layer_problems: 200, position: 2,
         analyses: [geometry, probes, layers, lens, steering, correction], correction: {problems: 120, transfer_problems: 30}}
    adder-early:
      - {operands: 3, digits: 10, problems: 10000, stratified: 10000, layer_problems: 1000}
      - {operands: 4, digits: 10, problems: 4000, stratified: 4000, layer_problems: 1000, analyses: [geometry, lens]}
      - {operands: 5, digits: 10, problems: 4000, analyses: []}
      - {operands: 3, digits: 4, problems: 4000, analyses: []}
      - {operands: 3, digits: 7, problems: 4000, analyses: []}
    adder-converged:
      - {operands: 3, digits: 10, problems: 10000, stratified: 3000, analyses: [geometry]}
    smollm2:
      - {operands: 2, digits: 3, problems: 1200, stratified: 500, layer_problems: 250,
         analyses: [geometry, probes, lens, steering, correction, pairs, fibres], correction: {problems: 120, transfer_problems: 30}}
  storage:
    layers: all           # or a list of layers, counted from 0
    components: [resid, attention, mlp]
    shard_problems: 500   # an interrupted extraction keeps its finished shards
  split: [0.6, 0.2, 0.2]  # train, validation and test shares of the problems
  geometry:
    neighbours: 300       # UMAP's n_neighbors and min_dist, for the final state
    min_dist: 0.3
    aligned_points: 500   # points followed across layers
  probes:
    hidden: [512, 128]
    dropout: 0.2
    learning_rate: 0.001
    batch: 256
    epochs: 60            # the most that will be taken
    patience: 4           # epochs without a better validation score
  probe_targets: {}       # name: my_file.py:my_function; see docs/extending.md
  correction:
    max_delta: 0.2        # the tolerance is swept from 0 to this, and further while the widest is best
    delta_step: 0.01
    strengths: [0, 0.25, 0.5, 0.75, 1.0]  # the steering baseline's choices of lambda
    problems: null        # the most test problems that are decoded; null for all
    reprompted: null      # how many of those are re-prompted, which costs most; null for 80, or a tenth if more
    transfer_problems: 100  # per length that the probes were not fitted on
    fits: 3               # the probes are fitted this often, so that intervals cover their random start
  pairs:                  # minimal pairs: one column to the right of the studied digit is changed
    problems: 60          # pairs of each kind
    patched: 12           # pairs that are patched at every layer, position and head
  swaps:                  # subspaces swapped between problems
    pairs: 100
    layers: 4             # how many of the middle layers
  pilot:                  # the grid that the target results/<name>/pilot/<model>.csv tries
    operands: [2, 3, 4]
    digits: [2, 3, 5, 10]
    problems: 64
  local_copies: null      # a folder with the files of answers that have an address, if they are not to be downloaded

hard_problems: {}         # by model: does an explanation predict failures, and lead to a fix? See docs/asking.md

carry:                    # by model: a potential or a chain, its circuit, and mending it. See docs/carry.md
  smollm2-360m:
    contexts: 56          # of six sums each, for the test of equal potentials
    problems: 300         # on which a direction is learned and tested
    direction: {scanned: 24, steps: 60, untrained_problems: 60}
    follows_addition: true  # it is left out unless addition.models lists the model

emergence: null           # do attention masks switch the adder's fibres on and off? See docs/configuration.md

checkpoints: {}           # a run's checkpoints over training: see docs/your-model.md

# ---- Figures ----

figures:
  width: 10        # inches; for a journal's column, see docs/figures.md
  height: null     # inches, or null to follow the content
  font: DejaVu Sans
  font_size: 9     # points
  dpi: 130         # of the PNG; the PDF is vector
  titles: true     # false for none, or your own by file name, as in {repair_fig01: Accuracy}
  names: {}        # the name shown for a model, as in {smollm2: SmolLM2-135M}
  models: all      # or a list: the models that figures and the report's figures show

# Both papers' own settings. It needs GPUs; docs/clusters.md has the budget.
#   ./run --configfile presets/paper.yaml --profile profiles/slurm
# Gemma is gated: accept its licence on the hub and run `hf auth login` first.
name: paper

compute:
  device: cuda  # without a card that works, stop rather than take days on the CPU
  batch_tokens: 16384

models:
  gpt-neo-1.3b: {source: EleutherAI/gpt-neo-1.3B, billions: 1.3}
  # The paper on addition ran its models in bfloat16. The one on repair names no precision.
  qwen3-4b: {source: Qwen/Qwen3-4B, billions: 4.0, precision: bfloat16}
  qwen3-8b: {source: Qwen/Qwen3-8B, billions: 8.2, precision: bfloat16}
  gemma-3-4b-it: {source: google/gemma-3-4b-it, billions: 4.3, precision: bfloat16}

revisions:
  EleutherAI/gpt-neo-1.3B: dbe59a7f4a88d01d1ba9798d78dbe3fe038792c8
  Qwen/Qwen3-4B: 1cfa9a7208912126459214e8b04321603b3df60c
  Qwen/Qwen3-8B: b968826d9c46dd6066d109eabc6255188de91218
  google/gemma-3-4b-it: 093f9f388b31de276ce2de164bdc2081324b9767

repair:
  other_step: {}
  untrained: [sequence, distilgpt2, pythia-14m, pythia-70m]
  trained:
    cap: 13000
    start: {mean: 6500, deviation: 3250}  # the paper gives no distribution; this scales the default's
    lengths: [40, 60, 80, 100, 120, 140]
    sequences: 5334                       # per family: 16,000 per regime
  pretrained:
    lengths: [40, 60, 80, 100, 120, 140]
    sequences: 150

sequence:
  terms: 150
  sequences: 38867
  optimiser: {batch: 16, steps: 16000, validate_every: 500}

finetune:
  seeds: [0, 1, 2]
  optimiser: {batch: 64, steps: 20000, validate_every: 200}

language:
  models: [gpt-neo-1.3b]
  corpora: true

addition:
  models: [qwen3-4b, qwen3-8b, gemma-3-4b-it, adder-early, adder-converged]
  split: [0.8, 0.1, 0.1]
  correction: {transfer_problems: 200, fits: 5}
  pairs: {problems: 120, patched: 24}
  tasks:
    qwen3-4b:
      - {operands: 3, digits: 10, problems: 10000, stratified: 10000, layer_problems: 350}
      - {operands: 4, digits: 10, problems: 10000, stratified: 10000, layer_problems: 300, analyses: [geometry, lens]}
      - {operands: 5, digits: 10, problems: 10000, analyses: []}
    qwen3-8b:
      - {operands: 3, digits: 12, problems: 10000, stratified: 10000, analyses: [geometry, correction]}
    gemma-3-4b-it:
      - {operands: 3, digits: 10, problems: 10000, stratified: 10000, analyses: [geometry, correction]}

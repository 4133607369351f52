# Every rule at the smallest size that exercises it. Its numbers mean nothing.
#   ./run --configfile presets/smoke.yaml
name: smoke

repair:
  models: [sequence, pythia-14m]
  untrained: []
  regimes: [zero]
  rates: [0, 20, 40, 80]
  trained: {cap: 200, start: {mean: 100, deviation: 50}, step: {mean: 2, deviation: 1}, lengths: [10], sequences: 24}
  pretrained: {lengths: [10], sequences: 8}
  trials: {sequences: 8}

sequence:
  shape: {width: 32}
  terms: 12
  sequences: 1000
  optimiser: {steps: 300, warmup: 20, validate_every: 100}

finetune:
  rates: [30]
  optimiser: {steps: 40, validate_every: 20}

language:
  models: [pythia-14m]
  examples: 36

adder:
  shape: {layers: 2, width: 32}
  operands: [2, 3, 4]
  digits: 3
  early: [0.4, 0.6]
  strict: false
  optimiser: {steps: 600, warmup: 20, validate_every: 150}

addition:
  models: [adder-early, adder-converged]
  tasks:
    adder-early:
      - {operands: 3, digits: 3, problems: 400, stratified: 300, layer_problems: 120}
    adder-converged:
      - {operands: 3, digits: 3, problems: 200, analyses: []}
  storage: {shard_problems: 200}
  geometry: {neighbours: 15, aligned_points: 40}
  probes: {hidden: [32, 16], epochs: 10}
  correction: {delta_step: 0.05, transfer_problems: 40}
  pairs: {problems: 30, patched: 6}
  swaps: {pairs: 20, layers: 1}

hard_problems:
  pythia-14m:
    digits: 2
    prompt: "11 + 12 = 23\n40 + 25 = 65\n{expression} ="
    max_tokens: 8
    problems: 24
    tested: 8
    fresh: 8
    tuning: {problems: 8, seeds: [0]}

carry:
  adder-converged:
    digits: 3
    contexts: 16
    problems: 600
    direction: {scanned: 30, steps: 5, untrained_problems: 60}
    circuit: {pairs: 20, written: 10}
    mending: {epochs: 1, other_heads: 1, problems: 20, other_digits: [2]}

emergence:
  seeds: {free: 1, first: 1, later: 0, sham: 1}
  accuracy: 0.15
  tolerance: 0.1
  steps: 40
  problems: 300

figures:
  dpi: 60

# The default study with larger samples, BLiMP and SQuAD, a second step, and every analysis of each SmolLM2 model.
#   ./run --configfile presets/larger.yaml
name: larger

repair:
  other_step: {}
  trained: {sequences: 500}
  pretrained: {sequences: 48}

language:
  corpora: true

addition:
  tasks:
    smollm2-360m:
      - {operands: 2, digits: 5, problems: 4000, stratified: 1000, layer_problems: 500, position: 2}
    smollm2:
      - {operands: 2, digits: 3, problems: 2000, stratified: 1000, layer_problems: 500}
  correction: {transfer_problems: 200, fits: 5}
  pairs: {problems: 120}

# The papers' sizes, as far as a CPU goes. It takes hours on 2 cores; the same command resumes it.
#   ./run --configfile presets/full.yaml
name: full
seeds: [0, 1, 2, 3, 4]

models:
  smollm2-1.7b: {source: HuggingFaceTB/SmolLM2-1.7B-Instruct, billions: 1.7, precision: fast}
  granite: {source: ibm-granite/granite-3.3-2b-instruct, billions: 2.5, precision: fast}
  smollm3: {source: HuggingFaceTB/SmolLM3-3B, billions: 3.1, precision: fast}
  # From Singh and Strouse (2024), Tokenization counts, arXiv:2402.14903. MIT licence.
  gpt-3.5:
    source: gpt-3.5-turbo-0301
    answers: &gpt35
      file: https://raw.githubusercontent.com/aadityasingh/TokenizationCounts/3068ec74f8a76732795978503c30d6be718a6917/results/20240125_gpt35_0301_answer_length_effects.csv
      sha256: ae9dc25f549732312f646148fc2ce5199404894582365948aec618cae8f7548a
      where: {problem_number_format: nosep, answer_number_format: nosep}
  gpt-3.5-commas:
    source: gpt-3.5-turbo-0301
    answers: {<<: *gpt35, where: {problem_number_format: comma_r2l, answer_number_format: comma_r2l}}
  gpt-4:
    source: gpt-4-0314
    answers:
      file: https://raw.githubusercontent.com/aadityasingh/TokenizationCounts/3068ec74f8a76732795978503c30d6be718a6917/results/20230502_gpt4_comma_effects.csv
      sha256: 2f93b3f82f828dc4c242561e5ad53bb94d1feab856214eb5bd4cb49aec30d66c
      where: {problem_number_format: nosep, answer_number_format: nosep}

revisions:
  HuggingFaceTB/SmolLM2-1.7B-Instruct: 31b70e2e869a7173562077fd711b654946d38674
  HuggingFaceTB/SmolLM3-3B: fcdab600285a1a9288ed2b08a38e2499bb9cca79
  ibm-granite/granite-3.3-2b-instruct: 707f574c62054322f6b5b04b6d075f0a8f05e0f0

repair:
  other_step: {}
  untrained: [sequence, distilgpt2, pythia-70m]  # Pythia-14M, at the floor, borrows a twin
  trained:
    cap: 13000
    start: {mean: 6500, deviation: 3250}  # the paper gives no distribution; this scales the default's
    lengths: [40, 60, 80, 100, 120, 140]
    sequences: 600
  pretrained:
    lengths: [40, 60, 80, 100, 120, 140]
    sequences: 150

sequence:
  terms: 150
  sequences: 38867
  sampled_tokens: 256
  optimiser: {batch: 16, steps: 16000, validate_every: 500}

language:
  models: [gpt2, smollm2-1.7b]
  corpora: true

addition:
  models: [smollm2-360m, smollm2-1.7b, adder-early, adder-converged, smollm2, granite, smollm3, gpt-3.5, gpt-3.5-commas, gpt-4]
  correction: {transfer_problems: 200, fits: 5}
  pairs: {problems: 120, patched: 24}
  tasks:
    smollm2-360m:
      - {operands: 2, digits: 5, problems: 4000, stratified: 1000, layer_problems: 500, position: 2}
    smollm2:
      - {operands: 2, digits: 3, problems: 2000, stratified: 1000, layer_problems: 500}
    smollm2-1.7b:
      - {operands: 3, digits: 4, problems: 2000, stratified: 500, layer_problems: 250, position: 2, correction: {transfer_problems: 80}}
      - {operands: 2, digits: 6, problems: 500, analyses: []}
    granite:  # the paper's task
      - {operands: 3, digits: 10, problems: 1500, stratified: 0, layer_problems: 300, probe_problems: 830,
         correction: {problems: 120, reprompted: 20, transfer_problems: 0, fits: 3}, pairs: {problems: 40, patched: 8}, swaps: {pairs: 40}}
      - {operands: 4, digits: 10, problems: 250, analyses: []}
      - {operands: 3, digits: 5, problems: 400, analyses: []}
      - {operands: 4, digits: 5, problems: 400, analyses: []}
      - {operands: 5, digits: 5, problems: 400, analyses: []}
    smollm3:  # three digits to a token
      - {operands: 2, digits: 12, result: fits, problems: 800, stratified: 0, layer_problems: 400, position: 5,
         correction: {transfer_problems: 30}, pairs: {problems: 40, patched: 8}, swaps: {pairs: 40}}
      - {operands: 2, digits: 12, result: outgrows, problems: 300, layer_problems: 300, analyses: [misalignment]}

hard_problems:
  smollm2-360m: {digits: 5, tuning: {seeds: [0, 1, 2]}}

carry:
  smollm2-360m:
    follows_addition: false
    contexts: 160
    problems: 1500
    direction: {scanned: 64, steps: 150, untrained_problems: 200}
    circuit: {}
    mending:
      other_digits: [3, 4, 7]
      other_prompts:
        question: {instruction: "What is {expression}?", reply: "The answer is "}
        plain: {chat: false, reply: "12 + 35 = 47\n640 + 283 = 923\n{expression} = "}
  smollm2-1.7b: &large {contexts: 56, problems: 300, direction: {scanned: 24, steps: 60, untrained_problems: 40}}
  granite: {<<: *large, operands: 3, digits: 10}
  adder-early: &adder {operands: 3, digits: 10, contexts: 800, problems: 1500, direction: {scanned: 200}}
  adder-converged: *adder
  gpt-3.5: &recorded {log_probabilities: logprobs_json}
  gpt-3.5-commas: *recorded

emergence:
  seeds: {free: 20, first: 10, later: 10, sham: 10}

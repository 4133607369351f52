# The model of docs/tutorial.md. To audit your own, change `source` to its hub id or its folder.
models:
  small: {source: HuggingFaceTB/SmolLM2-135M-Instruct}
addition: {models: [small]}

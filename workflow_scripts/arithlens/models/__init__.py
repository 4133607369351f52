"""The model under study, `Subject`, with its tokenizer, logit lens, batching and devices."""

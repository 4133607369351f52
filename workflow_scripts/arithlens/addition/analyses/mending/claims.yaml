# docs/claims.md explains the fields. A claim is refuted if its interval lies outside `within`.
addition:
  # Refuted if over half of the wrong digits remain.
  - id: A130
    section: ours
    claim: A small update to the carry's head halves the wrong digits
    measures: the net share of wrong digits that go, in held-out sums
    figure: addition_mending
    models: carry
    test: {table: addition_mending, statistic: removed, rows: "edit == \"the carry's head\"", within: [0.5, 1]}
    on_null: &swapped {name: the two models swapped in every other sum, table: null_addition_mending}
  # Refuted if any head serves about as well, so that the circuit was no help.
  - id: A131
    section: ours
    claim: The same update to other heads removes fewer
    measures: the share that the carry's head removes, minus another head's
    figure: addition_mending
    models: carry
    test: {table: addition_mending, statistic: lead, rows: "edit == 'another head'", within: [0.1, .inf]}
    controls:
      - says: A LoRA of the same size, over all the heads of a layer, removes more.
        when: holds
        rows: edit == 'a LoRA' and lead < 0
        within: [-.inf, 0]
    on_null: *swapped
    finding:
      rank: 5
      question: Does knowing the mechanism lead to a fix?
      background: >-
        Patching finds the attention head that brings most of the carry to the digit. We tune a few thousand weights
        of that head on sums, and as many of other heads, and count the wrong digits that each update removes from new
        sums.
      supported: tuning the head that brings the carry removes more wrong digits than tuning another head
      contradicted: tuning the head that brings the carry does little or no better than tuning another head
      related: [A120, A130, A132, A133]
  # Refuted if a LoRA that is not told the head does as well.
  - id: A132
    section: ours
    claim: A LoRA of the same size removes fewer
    measures: the share that the carry's head removes, minus a LoRA's in that layer or the last
    figure: addition_mending
    models: carry
    test: {table: addition_mending, statistic: lead, rows: "edit == 'a LoRA'", within: [0.1, .inf]}
    on_null: *swapped
  # Refuted if the update has learned only the length and the prompt that it was tuned on.
  - id: A133
    section: ours
    claim: The mended model also has fewer wrong digits at other lengths and with other prompts
    measures: the net share of wrong digits that go
    figure: addition_mending
    models: carry
    test: {table: addition_mended_sums, statistic: removed, rows: "sums != 'as tuned'", within: [0.1, 1]}
    on_null: {name: the two models swapped in every other sum, table: null_addition_mended_sums}
  # Refuted if the loss rises by more than 0.01 nats, which is 1 % of perplexity.
  - id: A134
    section: ours
    claim: Mending leaves the loss on ordinary text as it was
    measures: the rise in loss, in nats a token
    figure: addition_mending
    models: carry
    test: {table: addition_mended_text, statistic: rise, rows: "edit == 'mended'", within: [-.inf, 0.01]}
    on_null: {name: that layer's attention switched off, rows: "edit != 'mended'"}

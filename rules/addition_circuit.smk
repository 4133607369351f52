CIRCUIT = analysis("arithlens.addition.analyses.circuit")
RANKED_UNITS = measured("circuit/{model}/{shape}", "units")


use rule model_job as trace_circuit with:
    input:
        checkpoint=model_folder,
        passes=PASSES,
    output:
        **RANKED_UNITS,
        **CIRCUIT.tables("trace_circuit"),
    pathvars:
        job="trace_circuit/{model}/{shape}",
    params:
        job=CIRCUIT.job("trace_circuit", lambda w: for_carry(w, pairs=carry_of(w).circuit.pairs)),


use rule model_job as explain_noise with:
    input:
        **RANKED_UNITS,
        checkpoint=model_folder,
        passes=PASSES,
    output:
        **CIRCUIT.tables("explain_noise"),
    pathvars:
        job="explain_noise/{model}/{shape}",
    params:
        job=CIRCUIT.job(
            "explain_noise",
            lambda w: dict(for_sums(w.model, carry_of(w)), written=carry_of(w).circuit.written),
        ),

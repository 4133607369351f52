CARRY = LIBRARY.folder("arithlens.addition.carry")
POTENTIAL = analysis("arithlens.addition.analyses.potential")
PASSES = f"{OUT}/passes/{{model}}/{{shape}}"
# Two rules write these, so {model} is spelled out, where their constraints on it apply.
POTENTIAL_TABLES = {
    name: path.replace("<job>", "compare_potentials/{model}/{shape}")
    for name, path in POTENTIAL.tables("compare_potentials").items()
}


use rule model_job as compare_potentials with:
    input:
        checkpoint=model_folder,
    output:
        **POTENTIAL_TABLES,
    pathvars:
        job="compare_potentials/{model}/{shape}",
    wildcard_constraints:
        model=none_of(ANSWER_FILES),
    params:
        job=POTENTIAL.job(
            "compare_potentials", lambda w: for_carry(w, contexts=carry_of(w).contexts)
        ),


use rule analysis_job as compare_recorded_potentials with:
    input:
        answer_file,
    output:
        **POTENTIAL_TABLES,
    pathvars:
        job="compare_potentials/{model}/{shape}",
    wildcard_constraints:
        model=one_of(ANSWER_FILES),
    localrule: True
    params:
        job=POTENTIAL.job(
            "compare_recorded_potentials",
            lambda w: dict(
                answers=STUDY.models[w.model].answers,
                local_copies=STUDY.addition.local_copies,
                column=carry_of(w).log_probabilities,
            ),
            writes="compare_potentials",
        ),


use rule model_job as store_sums with:
    input:
        checkpoint=model_folder,
    output:
        passes=directory(PASSES),
    pathvars:
        job="store_sums/{model}/{shape}",
    priority: 6
    params:
        job=CARRY.job(
            "store_sums",
            lambda w: for_carry(
                w,
                problems=carry_of(w).problems,
                **direction_of(w, "layer", "scanned"),
            ),
        ),


use rule model_job as learn_carry with:
    input:
        checkpoint=model_folder,
        passes=PASSES,
    output:
        **POTENTIAL.tables("learn_carry"),
        direction="<run>/directions/{model}/{shape}.safetensors",
    pathvars:
        job="learn_carry/{model}/{shape}",
    params:
        job=POTENTIAL.job(
            "learn_carry",
            lambda w: for_carry(w, **direction_of(w, "steps", "untrained_problems")),
        ),

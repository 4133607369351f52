ADDITION = LIBRARY.folder("arithlens.addition")
ADDER = dict(adder=STUDY.adder, seed=STUDY.seed)
PROBLEMS = {
    kind: f"{OUT}/datasets/problems/{{model}}/{{shape}}/{kind}.parquet"
    for kind in ("natural", "stratified")
}
ROWS = {kind: f"{OUT}/rows/{{model}}/{{shape}}/{kind}.parquet" for kind in PROBLEMS}
STATES = f"{OUT}/activations/{{model}}/{{shape}}"
UNTRAINED_STATES = f"{OUT}/controls/{{model}}/{{shape}}"


use rule model_job as train_adder with:
    output:
        early=directory("<run>/models/adder-early{seed_suffix}"),
        converged=directory("<run>/models/adder-converged{seed_suffix}"),
        timeline=directory("<run>/timelines/adder{seed_suffix}"),
    pathvars:
        job="train_adder{seed_suffix}",
    priority: 8
    params:
        job=ADDITION.job("train_adder", lambda w: dict(ADDER, repeat=seed_of(w))),


use rule analysis_job as build_problems with:
    output:
        **PROBLEMS,
    pathvars:
        job="build_problems/{model}/{shape}",
    wildcard_constraints:
        shape=DRAWN_SHAPE,
    priority: 9
    params:
        job=ADDITION.job(
            "build_problems",
            lambda w: dict(sizes=task_of(w).sizes, split=STUDY.addition.split, **at_position(w)),
        ),


use rule analysis_job as read_problems with:
    input:
        file=lambda w: str(task_of(w).file),
    output:
        **PROBLEMS,
    pathvars:
        job="read_problems/{model}/{shape}",
    wildcard_constraints:
        shape=FILE_SHAPE,
    priority: 9
    params:
        job=ADDITION.job(
            "read_problems",
            lambda w: dict(
                task_of(w).model_dump(include={"encoding", "columns"}),
                count=task_of(w).problems,
                split=STUDY.addition.split,
                seed=STUDY.seed,
            ),
        ),


use rule model_job as extract_states with:
    input:
        checkpoint=model_folder,
        problems=list(PROBLEMS.values()),
    output:
        states=directory(STATES),
        natural_rows=ROWS["natural"],
        stratified_rows=ROWS["stratified"],
    pathvars:
        job="extract_states/{model}/{shape}",
    wildcard_constraints:
        model=none_of([*ENDPOINTS, *ANSWER_FILES]),
    priority: 7
    resources:
        **model_needs(minutes=480),
    params:
        job=ADDITION.job(
            "extract_states",
            lambda w: dict(
                counts=task_of(w).counts(untrained=False),
                storage=STUDY.addition.storage,
                **for_sums(w.model, task_of(w)),
            ),
        ),


# The probes' control: random weights, read at the trained model's rows.
use rule model_job as extract_untrained with:
    input:
        checkpoint=model_folder,
        problems=list(PROBLEMS.values()),
        trained_rows=list(ROWS.values()),
    output:
        states=directory(UNTRAINED_STATES),
    pathvars:
        job="extract_untrained/{model}/{shape}",
    priority: 7
    params:
        job=ADDITION.job(
            "extract_states",
            lambda w: dict(
                counts=task_of(w).counts(untrained=True),
                storage=STUDY.addition.storage,
                **for_sums(str(ModelId.parse(w.model).control), task_of(w)),
            ),
        ),


# These two run on the submit host, so that cluster nodes need no network.
use rule analysis_job as score_answers with:
    input:
        answer_file,
    output:
        rows=ROWS["natural"],
    pathvars:
        job="score_answers/{model}/{shape}",
    wildcard_constraints:
        model=one_of(ANSWER_FILES),
    localrule: True
    params:
        job=ADDITION.job(
            "score_answers",
            lambda w: dict(
                answers=STUDY.models[w.model].answers, local_copies=STUDY.addition.local_copies
            ),
        ),


use rule analysis_job as ask_endpoint with:
    input:
        problems=PROBLEMS["natural"],
    output:
        rows=ROWS["natural"],
    pathvars:
        job="ask_endpoint/{model}/{shape}",
    wildcard_constraints:
        model=one_of(ENDPOINTS),
    priority: 7
    localrule: True
    params:
        job=ADDITION.job("ask_endpoint", lambda w: for_endpoint(w.model, task_of(w), w.shape)),

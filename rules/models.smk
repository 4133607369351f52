# Runs on the submit host, so that cluster nodes need no network.
use rule analysis_job as fetch_model with:
    input:
        local_model_files,
    output:
        pointer=directory("<run>/models/{model}"),
    pathvars:
        job="fetch_model/{model}",
    wildcard_constraints:
        model=one_of(STUDY.with_weights),
    priority: 9
    localrule: True
    conda:
        models_env
    resources:
        **needs(minutes=120, megabytes=1000),
    params:
        job=LIBRARY.folder("arithlens.models").job("fetch_model", lambda w: source_of(w.model)),

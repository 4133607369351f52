PROBES = analysis("arithlens.addition.analyses.probes")


# MLP probes need torch, but no GPU.
use rule model_job as probe_final with:
    input:
        states=STATES,
        untrained=UNTRAINED_STATES,
    output:
        **PROBES.tables("probe_final"),
    pathvars:
        job="probe_final/{model}/{shape}",
    resources:
        **states_needs(minutes=60),
    params:
        job=PROBES.job(
            "probe_final", lambda w: dict(probes=STUDY.addition.probes, **at_position(w))
        ),


use rule model_job as probe_layers with:
    input:
        states=STATES,
        untrained=UNTRAINED_STATES,
    output:
        **PROBES.tables("probe_layers"),
    pathvars:
        job="probe_layers/{model}/{shape}",
    priority: 5
    resources:
        **states_needs(minutes=720),
    params:
        job=PROBES.job(
            "probe_layers", lambda w: dict(probes=STUDY.addition.probes, seed=STUDY.seed)
        ),


use rule analysis_job as probe_lens with:
    input:
        states=STATES,
        untrained=UNTRAINED_STATES,
    output:
        **PROBES.tables("probe_lens"),
    pathvars:
        job="probe_lens/{model}/{shape}",
    priority: 2
    threads: model_threads
    resources:
        **states_needs(minutes=240),
    params:
        job=PROBES.job("probe_lens", lambda w: dict(seed=STUDY.seed)),


use rule analysis_job as probe_custom with:
    input:
        states=STATES,
        untrained=lambda w: (
            [UNTRAINED_STATES.format(**w)]
            if "natural" in task_of(w).counts(untrained=True)
            else []
        ),
    output:
        **PROBES.tables("probe_custom"),
    pathvars:
        job="probe_custom/{model}/{shape}/{target}",
    resources:
        **states_needs(minutes=240),
    params:
        job=PROBES.job(
            "probe_custom",
            lambda w: dict(
                definition=STUDY.addition.probe_targets[w.target],
                _code=users_code(STUDY.addition.probe_targets[w.target].function),
                seed=STUDY.seed,
            ),
        ),

from arithlens.settings.carry import Tuner

MENDING = analysis("arithlens.addition.analyses.mending")
MENDED = f"{OUT}/mended/{{model}}/{{shape}}"


use rule model_job as mend_head with:
    input:
        **RANKED_UNITS,
        checkpoint=model_folder,
        passes=PASSES,
    output:
        **MENDING.tables("mend_head"),
        mended=directory(MENDED),
    pathvars:
        job="mend_head/{model}/{shape}",
    params:
        job=MENDING.job(
            "mend_head", lambda w: for_carry(w, settings=part(carry_of(w).mending, Tuner))
        ),


use rule model_job as try_mended with:
    input:
        **RANKED_UNITS,
        checkpoint=model_folder,
        mended=MENDED,
        text=lambda w: str(carry_of(w).mending.text or shipped("examples/prose.txt")),
    output:
        **MENDING.tables("try_mended"),
    pathvars:
        job="try_mended/{model}/{shape}",
    params:
        job=MENDING.job("try_mended", for_trials),

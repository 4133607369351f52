from arithlens.repair.analyses.language.corpus_files import local_copies
from arithlens.settings.language_tasks import LANGUAGE_TASKS
from arithlens.settings.repair import LanguageTasks

LANGUAGE = analysis("arithlens.repair.analyses.language")
LANGUAGE_FILES = ("language/{model}/{task}", "outcomes", "linearity", "fates")
ITEMS_FOLDER = f"{OUT}/datasets/{'corpora' if STUDY.language.corpora else 'examples'}"


# Runs on the submit host, so that cluster nodes need no network.
use rule analysis_job as fetch_corpus with:
    input:
        lambda w: local_copies(w.task, STUDY.language.local_copies),
    output:
        rows="<run>/datasets/corpora/{task}.parquet",
    pathvars:
        job="fetch_corpus/{task}",
    priority: 9
    localrule: True
    params:
        job=LANGUAGE.job("fetch_corpus", lambda w: dict(local_copies=STUDY.language.local_copies)),


use rule analysis_job as read_example with:
    input:
        file=shipped("examples/{task}.csv"),
    output:
        rows="<run>/datasets/examples/{task}.parquet",
    pathvars:
        job="read_example/{task}",
    priority: 9
    params:
        job=REPAIR.job("store_task", lambda w: dict(data="model-written items")),


use rule model_job as measure_language with:
    input:
        checkpoint=model_folder,
        rows=lambda w: f"{ITEMS_FOLDER}/{LANGUAGE_TASKS[w.task].items}.parquet",
    output:
        **measured(*LANGUAGE_FILES),
    pathvars:
        job="measure_language/{model}/{task}",
    priority: 3
    params:
        job=LANGUAGE.job(
            "measure_language",
            lambda w: dict(
                loading=loading(w.model),
                language=part(STUDY.language, LanguageTasks),
                alphas=STUDY.repair.alphas,
                seed=STUDY.seed,
            ),
        ),


use rule analysis_job as summarise_language with:
    input:
        **measured(*LANGUAGE_FILES, task=LANGUAGE_TASKS),
    output:
        **LANGUAGE.tables("summarise_language"),
    pathvars:
        job="summarise_language/{model}",
    params:
        job=LANGUAGE.job("summarise_language"),

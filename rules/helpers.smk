# The files and the slices of the config that several rules share.
import shlex

from arithlens.io.downloads import local_copy
from arithlens.models.loading.sources import adapter_base, local_files
from arithlens.settings.carry import Trials
from arithlens.spec.claims import identities
from arithlens.report.private_paths import without_folders
from arithlens.workflow.plugin_hash import plugin_hash


def shipped(path):
    """Return a file of the workflow's by a relative path, so a moved checkout reruns nothing."""
    return os.path.relpath(HOME / path)


def part(section, kind):
    """Return the keys of a config section that the settings class `kind` has."""
    return section.model_dump(include=set(kind.model_fields))


@cache
def users_code(reference):
    """Return a hash of the code behind `my_file.py:my_function`."""
    return reference and plugin_hash(reference, LIBRARY.sources, CHECKSUMS)


def local_model_files(wildcards):
    """Return a local model's files, so that overwriting any of them reruns its jobs."""
    entry = STUDY.models[wildcards.model]
    with refusing():
        return local_files(entry.source, entry.base, entry.tokenizer)


def source_of(model):
    entry = STUDY.models[model]
    return dict(
        entry.model_dump(include={"source", "base", "tokenizer"}),
        revision=STUDY.revision_of(model),
        base_pin=STUDY.revisions.get(entry.base or adapter_base(entry.source)),
    )


def model_folder(wildcards):
    """Return a model's folder. A random-weight control takes that of a seed that is run anyway."""
    model = ModelId.parse(wildcards.model)
    if model.name in (*ENDPOINTS, *ANSWER_FILES):
        stop(f"This needs the weights of {model.name}, and the config has only its answers.")
    if model.untrained:
        model = ModelId(model.name, STUDY.control_seed(model.name))
    return f"{OUT}/models/{model}"


def measured(pattern, *names, **wildcards):
    """Return the named files of a measurement job, or with `wildcards`, of several."""
    files = {name: f"{OUT}/measurements/{pattern}/{name}.parquet" for name in names}
    if not wildcards:
        return files
    return {name: expand(file, allow_missing=True, **wildcards) for name, file in files.items()}


def task_of(wildcards):
    return STUDY.addition.task(wildcards.model, wildcards.shape)


def addition_of(wildcards):
    return STUDY.addition.for_task(task_of(wildcards))


def at_position(wildcards):
    return dict(position=task_of(wildcards).studied_position, seed=STUDY.seed)


def for_sums(model, task=None):
    """Return how a model is loaded and asked for a sum."""
    prompt = STUDY.prompt_for(model, STUDY.addition.prompt_of(task))
    return dict(loading=loading(model), prompt=prompt)


def answer_file(wildcards):
    """Return a model's file of answers, or the user's copy of one that is at an address."""
    answers, copies = STUDY.models[wildcards.model].answers, STUDY.addition.local_copies
    if not answers.is_remote:
        return str(answers.path)
    return [str(copy) for copy in [copies and local_copy(answers.file, copies)] if copy]


def for_endpoint(model, task, name):
    """Return where a model is asked and how, and the file that keeps its replies between runs."""
    log = f"{OUT}/replies/{model}/{name}.jsonl"
    return dict(endpoint=STUDY.models[model], prompt=for_sums(model, task)["prompt"], log=log)


def config_options():
    """Return the options that chose this config, for the commands that the report prints."""
    given = workflow.config_settings
    files = [os.path.relpath(path) for path in given.configfiles]
    options = ["--configfile", *files] if files else []
    if given.config_args:
        # Reports get shared, and a user's own settings may hold anything, such as a token.
        options += [
            "--config",
            *(re.sub(r"(?s)^mine=.*", "mine=...", a) for a in given.config_args),
        ]
    return "".join(f" {shlex.quote(option)}" for option in options)


def identities_in(root):
    """Return a report's models, without the folders of local ones, since reports get shared."""
    models = identities(STUDY, AUDITS.get(root))
    return [m.model_copy(update={"source": without_folders(m.source)}) for m in models]


def panel_of(wildcards):
    for panel in plan_of(wildcards.root).panels:
        if panel.name == wildcards.figure:
            return panel
    stop(
        f"This config has no figure {wildcards.figure}. results/reference/README.md lists the figures."
    )


def drawing(wildcards):
    panel = panel_of(wildcards)
    draw, style = f"{panel.package}.{panel.figure.draw}", panel.style(STUDY.figures).model_dump()
    return dict(draw=draw, reads=panel.figure.reads, label=panel.label, style=style)


def names_in_table(wildcards):
    units = plan_of(wildcards.root).units[wildcards.table]
    return STUDY.figures.names_of(plan_of(wildcards.root).models_of(units))


def in_every_regime(*names):
    return measured("repair/{model}/{regime}", *names, regime=STUDY.repair.regimes)


def untrained_outcomes(wildcards):
    """Return the outcomes of a model's random-weight control on a task, if it has one."""
    if not STUDY.prompts[wildcards.task].untrained:
        return {}
    control = ModelId.parse(wildcards.model).control
    return dict(floor=measured(f"prompts/{wildcards.task}/{control}", "outcomes")["outcomes"])


def measuring(model, group):
    return dict(
        loading=loading(model),
        sequences=SEQUENCES[group],
        trained_on=TRAINED_ON.get(group),
        alphas=STUDY.repair.alphas,
        seed=STUDY.seed,
    )


def tuned_copies(wildcards):
    """Return the sequence model's fine-tuned copies for the first of `finetune.seeds`."""
    model = ModelId.parse(wildcards.model)
    if model.name != SEQUENCE or model.untrained or not STUDY.finetune.rates:
        return {}
    first = STUDY.finetune.seeds[0]
    return dict(tuned=expand(TUNED_COPIES, seed_suffix=model.seed_suffix, seed=first))


def tuned_model(wildcards):
    """Return the sequence model whose tuning a summary is about. Seed 0 has no subfolder."""
    return ModelId.parse(wildcards.subfolder.removeprefix("/") or SEQUENCE)


def tuned_outcomes(wildcards):
    suffix, seeds = tuned_model(wildcards).seed_suffix, STUDY.finetune.seeds
    return expand(TUNED_OUTCOMES, seed_suffix=suffix, seed=seeds, regime=STUDY.repair.regimes)


def seed_of(wildcards):
    """Return the seed of the network that a training job makes."""
    return ModelId.parse(SEQUENCE + wildcards.seed_suffix).seed


def test_of(wildcards):
    return STUDY.hard_problems[wildcards.model]


def carry_of(wildcards):
    name = ModelId.parse(wildcards.model).name
    if name not in STUDY.carry or STUDY.carry[name].shape != wildcards.shape:
        stop(f"This config has no test of {name} on {wildcards.shape}. Add it under carry.")
    return STUDY.carry[name]


def direction_of(wildcards, *keys):
    if not (direction := carry_of(wildcards).direction):
        stop(f"This config learns no direction in {wildcards.model}. Remove `direction: null`.")
    return direction.model_dump(include=set(keys))


def for_carry(wildcards, **settings):
    return dict(for_sums(wildcards.model, carry_of(wildcards)), seed=STUDY.seed, **settings)


def for_trials(wildcards):
    mending, model = carry_of(wildcards).mending, wildcards.model
    asked = {name: STUDY.prompt_for(model, each) for name, each in mending.other_prompts.items()}
    trials = mending.model_copy(update=dict(other_prompts=asked))
    return for_carry(wildcards, settings=part(trials, Trials))


def emergence():
    return STUDY.emergence or stop("This config has no section emergence. See config.yaml.")


def pairing(wildcards):
    options = STUDY.prompts[wildcards.task].model_dump(include={"chat", "add_space"})
    return dict(loading=loading(wildcards.model), options=options)

# The files and the slices of the config that several rules share.
import os
import shlex
from functools import cache
from pathlib import Path

from arithlens.models.sources import adapter_base, local_files
from arithlens.report.claim_list import identities
from arithlens.report.private_paths import without_folders
from arithlens.settings.addition import PAPER_PROMPT
from arithlens.settings.names import UNTRAINED, seeded
from arithlens.workflow.plugin_hash import plugin_hash


def shipped(path):
    """A file of the workflow's own. A relative path lets a checkout move without reruns."""
    return os.path.relpath(HOME / path)


def part(section, kind):
    """The keys of a config section that the settings class `kind` has."""
    return section.model_dump(include=set(kind.model_fields))


@cache
def users_code(reference):
    """A hash of the code behind `my_file.py:my_function`."""
    return reference and plugin_hash(reference, LIBRARY.sources, CHECKSUMS)


def own_files(wildcards):
    """A local model's files: overwriting any of them reruns its jobs."""
    entry = STUDY.models[wildcards.model]
    with refusing():
        return local_files(entry.source, entry.base, entry.tokenizer)


def whereabouts_of(model):
    entry = STUDY.models[model]
    return dict(
        entry.model_dump(include={"source", "base", "tokenizer"}),
        revision=STUDY.revision_of(model),
        base_pin=STUDY.revisions.get(entry.base or adapter_base(entry.source)),
    )


def model_folder(wildcards):
    """A twin needs only the architecture, so it does not wait for a seed that was not asked for."""
    model = wildcards.model.removesuffix(UNTRAINED)
    if model != wildcards.model:
        model = seeded(model, STUDY.twins_seed(model))
    return f"{OUT}/models/{model}"


def measured(pattern, *names, **wildcards):
    """Named files of a measurement job, or with `wildcards`, of several."""
    files = {name: f"{OUT}/measurements/{pattern}/{name}.parquet" for name in names}
    if not wildcards:
        return files
    return {name: expand(file, allow_missing=True, **wildcards) for name, file in files.items()}


def task_of(wildcards):
    return STUDY.addition.task(wildcards.model, wildcards.shape)


def at_position(wildcards):
    return dict(position=task_of(wildcards).studied_position, seed=STUDY.seed)


def for_sums(model, task=None):
    """How a model is loaded and asked for a sum. The adder reads no prompt, so it ignores yours."""
    entry = STUDY.models.get(model.removesuffix(UNTRAINED))
    prompt = STUDY.addition.prompt_of(task) if entry else PAPER_PROMPT
    chat = prompt.chat and (not entry or entry.chat)
    return dict(loading=loading(model), prompt=prompt.model_copy(update=dict(chat=chat)))


def config_options():
    """The options that chose this config, for the commands that the report prints."""
    given = workflow.config_settings
    files = [os.path.relpath(path) for path in given.configfiles]
    options = [*["--configfile"] * bool(files), *files]
    if given.config_args:
        # Reports get shared, and a user's own settings may hold anything, such as a token.
        options += [
            "--config",
            *(re.sub(r"(?s)^mine=.*", "mine=...", a) for a in given.config_args),
        ]
    return "".join(f" {shlex.quote(option)}" for option in options)


def identities_in(root):
    """The models of a report, which is to be shared, so without the folders of local ones."""
    models = identities(STUDY, AUDITS.get(root))
    return [who.model_copy(update={"source": without_folders(who.source)}) for who in models]


def panel_of(wildcards):
    for panel in plan_of(wildcards.root).panels:
        if panel.name == wildcards.figure:
            return panel
    stop(f"This config has no figure {wildcards.figure}. docs/outputs.md lists the figures.")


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
    """Those of a model's untrained twin on a task of prompts, if it has one."""
    if not STUDY.prompts[wildcards.task].untrained:
        return {}
    twin = wildcards.model.removesuffix(UNTRAINED) + UNTRAINED
    return dict(floor=measured(f"prompts/{wildcards.task}/{twin}", "outcomes")["outcomes"])


def measuring(model, readers):
    return dict(
        loading=loading(model),
        sequences=SEQUENCES[readers],
        trained_on=TRAINED_ON.get(readers),
        alphas=STUDY.repair.alphas,
        seed=STUDY.seed,
    )


def tuned_copies(wildcards):
    """Those of the first of `finetune.seeds`."""
    model = wildcards.model
    if configured(model) != SEQUENCE or model.endswith(UNTRAINED) or not STUDY.finetune.rates:
        return {}
    again = model.removeprefix(SEQUENCE)
    return dict(tuned=expand(TUNED_COPIES, again=again, seed=STUDY.finetune.seeds[0]))


def tuned_outcomes(again):
    seeds, regimes = STUDY.finetune.seeds, STUDY.repair.regimes
    return expand(TUNED_OUTCOMES, again=again, seed=seeds, regime=regimes)

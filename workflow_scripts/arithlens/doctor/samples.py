"""How large a job's sample is: in tokens, and in bytes beside its process and its model."""

from functools import cache
from pathlib import Path
from statistics import fmean

from arithlens.doctor.carry_samples import carry_test, held_bytes, whole_passes
from arithlens.doctor.sizes import Size
from arithlens.settings.addition import Task
from arithlens.settings.language_tasks import LANGUAGE_TASKS
from arithlens.settings.names import ADDERS, SEQUENCE
from arithlens.settings.repair import Sequences
from arithlens.settings.study import Study
from arithlens.spec.units import model_group
from arithlens.workflow.pending import Pending

# Peak bytes for each prompt of one regime's sweep, and for each prompt and layer.
SWEEP_BYTES = {
    "build_sequences": (6000, 0),
    "measure_repair": (6000, 2000),
    "measure_other_step": (6000, 2000),
    "follow_sequence_training": (3000, 0),
    "score_finetuned": (12000, 0),
    "summarise_repair": (6000, 0),
    "summarise_depth": (6000, 2500),
    "summarise_curvature": (6000, 1500),
}
# The same for a prompt of text, and for one patch.
TEXT_BYTES, PATCH_BYTES = (20000, 2500), 300
# For each row of a table of outcomes, of a table of digits, and each edge of UMAP's graph.
OUTCOME_BYTES, DIGIT_BYTES, EDGE_BYTES = 300, 2500, 250
# For each pair of states, in a search for their nearest neighbours.
PAIR_BYTES = 20
# The most states that the interior positions give, and that are projected.
INTERIOR_STATES, PROJECTED = 5000, 2000
# How many float32 copies of the states that it reads a job holds at its peak.
COPIES = 5
# And how many a LoRA's backward pass holds of each token's state in each layer, as measured.
KEPT_FOR_GRADIENTS = 38
# The tokens of the instruction that follow a chat's shared prefix, and those of a prompt of text.
INSTRUCTION_TOKENS, TEXT_TOKENS = 28, 30


@cache
def lines_in(file: Path) -> int:
    return file.read_bytes().count(b"\n")


def _sequences(study: Study, job: Pending) -> Sequences:
    group = job.wildcards.get("model_group") or model_group(job.wildcards.get("model", SEQUENCE))
    return study.repair.trained if group == "trained" else study.repair.pretrained


def _sweep_prompts(study: Study, sequences: Sequences) -> int:
    return len(sequences.families) * sequences.sequences * len(study.repair.rates)


def _text_prompts(study: Study, job: Pending) -> int:
    task = study.prompts[job.wildcards["task"]]
    return lines_in(task.file) * len(task.corruptions) * len(task.rates)


def sample_tokens(study: Study, job: Pending, task: Task | None, size: Size) -> float:
    """Return the tokens in the sample of a job that is mostly a model's passes, or else 0."""
    addition, repair, sequences = study.addition, study.repair, _sequences(study, job)

    if carry := carry_test(study, job):
        tokens = 2 * carry.operands * size.number_tokens(carry.digits) + INSTRUCTION_TOKENS
        return whole_passes(carry, job.rule) * tokens
    if job.rule in ("predict_failures", "tune_adapter"):
        test = study.hard_problems[job.wildcards["model"]]
        asked = test.requests
        if job.rule == "tune_adapter" and test.tuning:
            # A backward pass costs as much as a forward one.
            asked = 2 * test.tuning.problems * test.tuning.epochs + test.fresh
        return asked * (2 * test.operands * size.number_tokens(test.digits) + INSTRUCTION_TOKENS)
    if task:
        addition = addition.for_task(task)
        decoded = addition.correction.problems or task.problems
        problems = {
            "extract_states": sum(task.sizes.values()),
            "extract_untrained": sum(count for count, _ in task.counts(untrained=True).values()),
            "correct_sums": min(task.problems, decoded / addition.split[2]),
            "follow_carry": addition.pairs.problems,
            "compare_shapes": addition.swaps.pairs * addition.swaps.layers,
        }.get(job.rule, 0)
        if job.wildcards.get("model", "").startswith(ADDERS):
            return problems * (task.operands + 1) * size.number_tokens(task.digits)
        # A chat has the operands twice: in the instruction, and again before the answer.
        numbers = (2 * task.operands + 1) * size.number_tokens(task.digits)
        return problems * (numbers + INSTRUCTION_TOKENS)
    match job.rule:
        case "train_adder":
            return study.adder.optimiser.steps * study.adder.optimiser.batch * study.adder.digits
        case "train_masked_adder" if study.emergence:
            return study.emergence.steps * study.adder.optimiser.batch * study.adder.digits
        case "train_sequence" | "finetune_sequence" | "finetune_control":
            optimiser = (study.finetune if "finetune" in job.rule else study.sequence).optimiser
            return optimiser.steps * optimiser.batch * study.sequence.terms
        case "measure_repair" | "score_finetuned":
            return _sweep_prompts(study, sequences) * fmean(sequences.lengths)
        case "measure_other_step":
            sequences = repair.with_other_step or sequences
            return _sweep_prompts(study, sequences) * fmean(sequences.lengths)
        case "run_trials":
            prompts = len(sequences.families) * repair.trials.sequences * len(repair.regimes)
            return prompts * fmean(sequences.lengths)
        case "learn_prompt_subspaces" if learned := study.prompts[job.wildcards["task"]].subspaces:
            # Four subspaces are trained for each layer, on batches of 32 last tokens.
            return len(learned.layers) * (
                _text_prompts(study, job) * TEXT_TOKENS + 128 * learned.steps
            )
        case "measure_language":
            return study.language.examples * LANGUAGE_TASKS[job.wildcards["task"]].tokens
        case "measure_prompts" | "patch_prompts" | "attribute_prompts":
            return _text_prompts(study, job) * TEXT_TOKENS
        case "score_checkpoint":
            sums = study.checkpoints[job.wildcards["series"]].sums
            return (sums.problems if sums else 0) * 2 * INSTRUCTION_TOKENS
        case "run_pilot":
            return len(addition.pilot.shapes) * addition.pilot.problems * 2 * INSTRUCTION_TOKENS
    return 0


def sample_bytes(study: Study, job: Pending, task: Task | None, size: Size | None) -> float:
    """Return a sample's bytes, given the job's `task` and its model's `size`, if it has them."""
    if size and (carry := carry_test(study, job)):
        return held_bytes(carry, job.rule, size)
    if job.rule == "tune_adapter" and size:
        test = study.hard_problems[job.wildcards["model"]]
        tokens = 2 * test.operands * size.number_tokens(test.digits) + INSTRUCTION_TOKENS
        states = (test.tuning.batch if test.tuning else 0) * tokens * size.layers * size.width
        # The tuned weights are copied once, to be scored.
        return max(4 * KEPT_FOR_GRADIENTS * states, 4 * size.parameters)
    if task and size:
        return _for_sums(study, job.rule, task, size)
    rule, repair, layers = job.rule, study.repair, size.layers if size else 1
    prompts = _sweep_prompts(study, _sequences(study, job))
    if rule in SWEEP_BYTES:
        return prompts * (SWEEP_BYTES[rule][0] + SWEEP_BYTES[rule][1] * layers)
    per_text = TEXT_BYTES[0] + TEXT_BYTES[1] * layers
    if text_task := study.prompts.get(job.wildcards.get("task", "")):
        if rule in ("patch_prompts", "summarise_patching"):
            # Allowing for 100 positions or heads.
            return lines_in(text_task.file) * 100 * layers * PATCH_BYTES
        # A subspace's control is a second model, with random weights.
        control = 4 * size.parameters if size and rule == "learn_prompt_subspaces" else 0
        return _text_prompts(study, job) * per_text + control
    match rule:
        case "measure_language" | "summarise_language":
            return study.language.examples * per_text
        case "score_baselines":
            return prompts * (6000 + 4 * len(repair.regimes) * OUTCOME_BYTES)
        case "summarise_finetuning":
            copies = 1 + 2 * len(study.finetune.rates)
            return prompts * len(study.finetune.seeds) * (2500 + copies * OUTCOME_BYTES)
        case "train_sequence" | "finetune_sequence" | "finetune_control":
            return 50 * study.sequence.sequences * study.sequence.terms
        case "score_checkpoint":
            sums = study.checkpoints[job.wildcards["series"]].sums
            rows = sums.problems * (sums.digits + 1) if sums else 0
            return rows * (DIGIT_BYTES + 4 * COPIES * (size.width if size else 0))
    return 0


def _selected(task: Task) -> int:
    """Return about how many states geometry and the final state's probes read at once."""
    problems = task.stratified or task.problems
    return max(problems, min(INTERIOR_STATES, problems * task.digits))


def _for_sums(study: Study, rule: str, task: Task, size: Size) -> float:
    addition, storage = study.addition.for_task(task), study.addition.storage
    stratified = task.stratified or task.problems
    rows, state = task.digits + 1, 4 * size.width
    layers = size.layers if storage.layers == "all" else len(storage.layers)
    match rule:
        case "build_problems" | "read_problems" | "ask_endpoint" | "score_answers":
            return sum(task.sizes.values()) * 2000
        case "fit_errors":
            return task.problems * rows * DIGIT_BYTES
        case "extract_states" | "extract_untrained":
            # A shard, and a part of it again while its batches are joined.
            counts = task.counts(untrained=rule == "extract_untrained").values()
            final, layered = (
                min(storage.shard_problems, max((count[i] for count in counts), default=0))
                for i in (0, 1)
            )
            return 1.5 * rows * state * (2 * final + layered * layers * len(storage.components))
        case "follow_carry":
            return addition.pairs.problems * COPIES * layers * state
        case "map_geometry":
            edges = addition.geometry.neighbours * EDGE_BYTES
            pairs = min(_selected(task), INTERIOR_STATES) ** 2 * PAIR_BYTES
            return min(stratified, PROJECTED) * edges + pairs + _selected(task) * COPIES * state
        case "map_layers":
            points = min(addition.geometry.aligned_points, task.layer_problems)
            return (points * layers + task.layer_problems * rows) * COPIES * state
        case "probe_final" | "steer_carry":
            return stratified * rows * DIGIT_BYTES + _selected(task) * COPIES * state
        case (
            "probe_layers"
            | "probe_lens"
            | "compare_shapes"
            | "compare_untrained"
            | "find_misalignment"
        ):
            return task.layer_problems * rows * (DIGIT_BYTES + COPIES * state)
    # Correction, and users' own rules: the final state of every digit.
    return task.problems * rows * (DIGIT_BYTES + COPIES * state)

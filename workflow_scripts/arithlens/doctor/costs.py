"""About how much time, memory and disk a job takes.

The constants are fitted by eye to results/reference/jobs.csv: one core with AVX2, in float32.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from arithlens.doctor.samples import lines_in, sample_bytes
from arithlens.doctor.sizes import Size, of_billions, of_network
from arithlens.settings.addition import Task
from arithlens.settings.names import ADDERS, SEQUENCE, ModelId
from arithlens.settings.networks import VALIDATION_SEQUENCES, Optimiser
from arithlens.settings.repair import Sequences
from arithlens.settings.study import Study
from arithlens.workflow.pending import Pending

CORE_FLOPS = 68e9
# How many times faster a core is in bfloat16, where it has that.
BFLOAT16_GAIN = 2.6
# The same for float32 with AVX-512.
AVX512_GAIN = 2.2
# Assumed, not measured. It allows for the small batches of this study.
GPU_FLOPS = 5e12
# What a token costs in each layer of a model too small to fill a core.
TOKEN_OVERHEAD = 3e-6
# What a step of training costs, in forward passes.
PASSES_PER_STEP = 2.3
# The tokens of the instruction that follow a chat's shared opening.
INSTRUCTION = 28
# A sequence's trials share a few whole passes, and run only their closing terms again.
TRIAL_PASSES, TRIAL_TERMS = 5, 275
# About how long any job takes to start, by its rule.
START = {"gather_table": 0.7, "draw_figure": 4.0, "judge_claims": 6.0, "write_report": 10.0}
NETWORK_OF = {"adder": ADDERS[0], "sequence": SEQUENCE, "finetune": SEQUENCE}


def model_of(job: Pending) -> str | None:
    """The configured model that a job is about; a twin or a second reading counts as its own."""
    if "model" in job.wildcards:
        return ModelId.parse(job.wildcards["model"]).name
    return next((model for word, model in NETWORK_OF.items() if word in job.rule), None)


def network_sizes(study: Study) -> dict[str, Size]:
    sequence = of_network(study.sequence.shape, 4, study.repair.trained.cap)
    return {SEQUENCE: sequence, **dict.fromkeys(ADDERS, of_network(study.adder.shape, 12, 16))}


def configured_sizes(study: Study) -> dict[str, Size]:
    """Return every model's size as far as the config alone shows it."""
    pretrained = {name: of_billions(entry.billions) for name, entry in study.models.items()}
    return pretrained | network_sizes(study)


@dataclass(frozen=True)
class Costs:
    study: Study
    sizes: Mapping[str, Size]
    precisions: Mapping[str, str]
    on_gpu: bool
    # As jobs log it, if it is known.
    device: str = ""

    def seconds(self, job: Pending) -> float:
        if (model := model_of(job)) not in self.sizes or model is None:
            return START.get(job.rule, 3.0)
        size, is_pretrained = self.sizes[model], model in self.study.models
        if job.rule == "fetch_model":
            return 2 + size.download / 30e6
        if task := self._task(job):
            tokens, logits, rest = self._sums(job, task, size, is_pretrained)
        else:
            tokens, logits, rest = self._other(job, size, is_pretrained)
        flops = 2 * (tokens * size.body + logits * size.head)
        if self.on_gpu:
            passes = flops / GPU_FLOPS + tokens * size.layers * TOKEN_OVERHEAD / 10
        else:
            in_float32 = AVX512_GAIN if "AVX512" in self.device else 1
            gain = BFLOAT16_GAIN if self.precisions.get(model) == "bfloat16" else in_float32
            passes = flops / (CORE_FLOPS * gain) + tokens * size.layers * TOKEN_OVERHEAD
        start = (10 if is_pretrained else 6) if job.has_torch else 1 if "build" in job.rule else 3
        return start + (passes / job.threads**0.7) + rest

    def weight_bytes(self, job: Pending, with_lens: bool = True) -> float:
        """Of the model that it loads, if it loads one."""
        if not job.runs_model or (model := model_of(job)) not in self.sizes or model is None:
            return 0
        size, precision = self.sizes[model], self.precisions.get(model, "")
        return size.weight_bytes(precision) + (size.lens_bytes(precision) if with_lens else 0)

    def sample_bytes(self, job: Pending) -> float:
        return sample_bytes(self.study, job, self._task(job), self.sizes.get(model_of(job) or ""))

    def memory(self, job: Pending) -> float:
        """Its peak, in bytes. On a card, the weights pass through the host's memory too."""
        weights = self.weight_bytes(job, with_lens=not self.on_gpu)
        process = 0.9e9 if job.has_torch else 0.5e9
        # Loading has ended before the sample is read.
        return process + weights + max(0.3 * weights, self.sample_bytes(job))

    def disk(self, job: Pending) -> float:
        """At most this many bytes. A sum's rows end at its first error, so often half as many."""
        task, size = self._task(job), self.sizes.get(model_of(job) or "")
        if job.rule not in ("extract_states", "extract_untrained") or not task or not size:
            return 1e6
        storage = self.study.addition.storage
        layers = size.layers if storage.layers == "all" else len(storage.layers)
        final, layered = 2 * size.width + 10, layers * (len(storage.components) * size.width + 10)
        counts = task.counts(untrained=job.rule == "extract_untrained").values()
        numbers = sum(every * final + by_layer * layered for every, by_layer in counts)
        return 4 * (task.digits + 1) * numbers

    def _task(self, job: Pending) -> Task | None:
        """A file's problems are taken as a row each, of two 5-digit operands."""
        tasks = self.study.addition.tasks_of(job.wildcards.get("model", ""))
        task = next((own for own in tasks if own.shape == job.wildcards.get("shape")), None)
        if not task or not task.file:
            return task
        problems = min(task.problems, lines_in(task.file))
        return task.model_copy(update={"operands": 2, "digits": 5, "problems": problems})

    def _sums(
        self, job: Pending, task: Task, size: Size, is_pretrained: bool
    ) -> tuple[float, float, float]:
        """Tokens through the blocks, tokens through the unembedding, and other seconds."""
        own = self.study.addition
        rows, by_layer = task.digits + 1, size.layers * task.layer_problems * (task.digits + 1)
        probes = (own.probes.hidden or [1])[0] / 512 * min(own.probes.epochs, 20) / 20
        corrected = task.problems * (1 - own.split[0]) + 2 * own.correction.transfer_problems
        problems = {
            "extract_states": sum(every for every, _ in task.counts(False).values()),
            "extract_untrained": sum(every for every, _ in task.counts(True).values()),
            "correct_sums": 1.8 * corrected,
            "follow_carry": 8 * own.pairs.problems + 2 * own.pairs.patched * size.layers,
            "compare_shapes": 1.2 * own.swaps.pairs * own.swaps.layers,
        }.get(job.rule, 0)
        fitted = task.problems * rows * (size.width + 200) * probes
        rest = {
            "correct_sums": 6.5e-6 * fitted * own.correction.fits,
            "correct_blindly": 3e-6 * fitted,
            "probe_layers": 1.2 * by_layer * (2.9e-3 + 3.1e-6 * size.width) * probes,
            "probe_lens": 1.6e-6 * by_layer * (size.width + 64),
            "map_geometry": 12 + 0.009 * task.stratified,
            "map_layers": 12 + 0.008 * size.layers * own.geometry.aligned_points,
            "steer_carry": 0.02 * size.width,
            "fit_errors": 3e-4 * task.problems * rows,
        }.get(job.rule, 0)
        tokens = (task.operands + 1) * rows + INSTRUCTION * is_pretrained
        return problems * tokens, problems * rows, rest

    def _sequence_training(self, optimiser: Optimiser, share: float) -> tuple[float, float, float]:
        """For the `share` of its steps that such a run takes before it stops."""
        network, own = self.study.sequence, self.study.repair.trained
        steps = share * optimiser.steps
        seen = PASSES_PER_STEP * steps * optimiser.batch * network.terms
        held_out = VALIDATION_SEQUENCES * len(own.families) * network.terms
        validated = held_out * steps / optimiser.validate_every
        scored = min(1, (network.sampled_tokens or own.cap) / own.cap)
        return seen + validated, seen * scored + validated, 5e-6 * seen * (scored < 1)

    def _other(self, job: Pending, size: Size, is_pretrained: bool) -> tuple[float, float, float]:
        study, repair = self.study, self.study.repair
        own: Sequences = repair.pretrained if is_pretrained else repair.trained
        if job.rule == "measure_other_step" and repair.with_other_step:
            own = repair.with_other_step
        terms = sum(own.lengths) / len(own.lengths)
        length, sweep = terms * (1 + is_pretrained), len(own.families) * own.sequences
        sweep, patches = sweep * len(repair.rates), len(repair.alphas) * size.layers / 2

        match job.rule:
            case "measure_repair" | "measure_other_step":
                return sweep * (length + patches), sweep * 14 * size.layers, 0
            case "measure_language" | "measure_prompts" | "patch_prompts":
                prompts = study.language.examples
                if task := study.prompts.get(job.wildcards["task"]):
                    lines = lines_in(task.file)
                    prompts = lines * len(task.corruptions) * len(task.rates)
                return prompts * (30 + patches), prompts * 4 * size.layers, 0
            case "run_trials":
                prompts = len(own.families) * repair.trials.sequences * len(repair.regimes)
                copies = 1 + len(study.finetune.rates) * (not is_pretrained)
                return copies * prompts * (TRIAL_PASSES + TRIAL_TERMS / terms) * length, 0, 0
            case "score_finetuned":
                return 0.6 * sweep * length * (1 + 2 * len(study.finetune.rates)), 0, 0
            case "train_sequence":
                return self._sequence_training(study.sequence.optimiser, 1)
            case "finetune_sequence":
                return self._sequence_training(study.finetune.optimiser, 1 / 3)
            case "finetune_control":
                return self._sequence_training(study.finetune.optimiser, 1 / 2)
            case "train_adder":
                optimiser, tokens = study.adder.optimiser, 4 * (study.adder.digits + 1)
                seen = PASSES_PER_STEP * optimiser.steps / 4 * optimiser.batch * tokens
                return seen, seen, 0
            case "follow_adder_training" | "follow_sequence_training":
                optimiser = (study.adder if "adder" in job.rule else study.sequence).optimiser
                return 0, 0, 1.8 * min(20, optimiser.steps / optimiser.validate_every)
            case "score_checkpoint":
                sums = study.checkpoints[job.wildcards["series"]].sums
                return (sums.problems if sums else 0) * 2 * INSTRUCTION, 0, 0
            case "run_pilot":
                pilot = study.addition.pilot
                return len(pilot.shapes) * pilot.problems * 2 * INSTRUCTION, 0, 0
            case "summarise_depth" | "summarise_curvature":
                return 0, 0, 4 + 5e-4 * sweep * len(repair.regimes)
        return 0, 0, 0

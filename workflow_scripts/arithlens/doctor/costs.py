"""About how much work, memory and disk a job takes."""

from collections.abc import Mapping
from dataclasses import dataclass

from arithlens.doctor.carry_samples import carry_test, stored_bytes
from arithlens.doctor.samples import lines_in, sample_bytes, sample_tokens
from arithlens.doctor.sizes import Size, of_billions, of_network
from arithlens.models.budgets import decoded_tokens
from arithlens.settings.addition import Task
from arithlens.settings.names import ADDERS, SEQUENCE, ModelId
from arithlens.settings.study import Study
from arithlens.workflow.pending import Pending

NETWORK_OF = {"adder": ADDERS[0], "sequence": SEQUENCE, "finetune": SEQUENCE}
# Correction's methods part ways as an answer grows. Past about this many tokens they fill a pass,
# and each further token leaves one more cache waiting. It fits the peaks at 6 and at 11 tokens.
TOKENS_TO_FILL = 6


def model_of(job: Pending) -> str | None:
    """Return the configured model that a job is about, whatever its seed, control or variant."""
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

    def work(self, job: Pending) -> float:
        """Return a job's size: tokens times parameters if it has tokens, or its sample's bytes."""
        size = self.size(job)
        tokens = sample_tokens(self.study, job, self._task(job), size) if size else 0
        return tokens * size.multiplied if size and tokens else self.sample_bytes(job)

    def size(self, job: Pending) -> Size | None:
        return self.sizes.get(model_of(job) or "")

    def precision(self, job: Pending) -> str:
        return self.precisions.get(model_of(job) or "", "")

    def weight_bytes(self, job: Pending, with_lens: bool = True) -> float:
        """Return the bytes of the model that a job loads, if it loads one."""
        if not job.runs_model or not (size := self.size(job)):
            return 0
        precision = self.precision(job)
        return size.weight_bytes(precision) + (size.lens_bytes(precision) if with_lens else 0)

    def sample_bytes(self, job: Pending) -> float:
        task, size = self._task(job), self.size(job)
        held = sample_bytes(self.study, job, task, size)
        if task and size and job.rule == "correct_sums" and not self.on_gpu:
            caches = max(1, size.number_tokens(task.digits) - TOKENS_TO_FILL)
            each = size.cached_token_bytes(self.precision(job))
            held += caches * each * decoded_tokens(self.study.compute.batch_tokens, each)
        return held

    def memory(self, job: Pending) -> float:
        """Return a job's peak in bytes. On a GPU, the weights pass through the host's memory."""
        weights = self.weight_bytes(job, with_lens=not self.on_gpu)
        # Compiling UMAP takes as much as importing torch.
        process = 0.9e9 if job.has_torch or job.rule.startswith("map_") else 0.5e9
        # Loading has ended before the sample is read.
        return process + weights + max(0.3 * weights, self.sample_bytes(job))

    def disk(self, job: Pending) -> float:
        """Return the most bytes that a job stores."""
        task, size = self._task(job), self.size(job)
        if size and (test := carry_test(self.study, job)):
            return 1e6 + stored_bytes(test, job.rule, size)
        if job.rule not in ("extract_states", "extract_untrained") or not task or not size:
            return 1e6
        storage = self.study.addition.storage
        layers = size.layers if storage.layers == "all" else len(storage.layers)
        final, layered = 2 * size.width + 10, layers * (len(storage.components) * size.width + 10)
        counts = task.counts(untrained=job.rule == "extract_untrained").values()
        numbers = sum(every * final + by_layer * layered for every, by_layer in counts)
        return 4 * (task.digits + 1) * numbers

    def _task(self, job: Pending) -> Task | None:
        """Return a job's task. Each line of a file counts as a sum of two 5-digit operands."""
        tasks = self.study.addition.tasks_of(job.wildcards.get("model", ""))
        task = next((task for task in tasks if task.shape == job.wildcards.get("shape")), None)
        if not task or not task.file:
            return task
        # A file of answers may still have to be fetched.
        problems = min(task.problems, lines_in(task.file)) if task.file.is_file() else 0
        return task.model_copy(update={"operands": 2, "digits": 5, "problems": problems})

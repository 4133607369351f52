"""Teaching the adder: short problems first, every move decided by validation accuracy."""

from dataclasses import dataclass

import numpy as np
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers
from torch import Tensor

from arithlens.errors import InputError
from arithlens.models.training.checkpoints import Blueprint
from arithlens.models.training.loop import History, as_batch
from arithlens.models.training.losses import cross_entropy
from arithlens.models.training.networks import EQUALS, PLUS, Adder
from arithlens.settings.networks import AdderNetwork
from arithlens.stats.seeds import stream

SYMBOLS = "0123456789+="
VALIDATION_PROBLEMS = 1000
SHORT_DIGITS = 3
# Where annealing ends, as a share of the peak learning rate.
FINAL_RATE = 0.02


def adder_tokenizer() -> Tokenizer:
    tokenizer = Tokenizer(models.WordLevel({symbol: i for i, symbol in enumerate(SYMBOLS)}))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex("."), "isolated")
    tokenizer.decoder = decoders.Fuse()
    return tokenizer


def adder_blueprint(settings: AdderNetwork) -> Blueprint:
    return Blueprint("arithlens_adder", {"vocabulary": len(SYMBOLS), **settings.shape.model_dump()})


def random_sums(
    network: Adder, counts: np.ndarray, digits: int, rng: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """Return the logits and true digits of the answers to new problems, one per operand count."""
    used = np.arange(counts.max())[::-1] < counts[:, None]
    return answers_to(network, rng.integers(10**digits, size=used.shape) * used, used, digits)


def answers_to(
    network: Adder, operands: np.ndarray, used: np.ndarray, digits: int
) -> tuple[Tensor, Tensor]:
    """Return the teacher-forced logits and true digits of sums. Only `used` operands are seen."""
    places = 10 ** np.arange(digits, -1, -1)
    tokens = np.roll(operands[..., None] // places % 10, -1, axis=-1)
    tokens[..., -1] = PLUS
    tokens[:, -1, -1] = EQUALS
    answer = operands.sum(1)[:, None] // places % 10
    ids = np.hstack([tokens.reshape(len(operands), -1), answer[:, :-1]])
    present = np.pad(used.repeat(digits + 1, axis=1), ((0, 0), (0, digits)), constant_values=True)
    logits = network.answer_logits(as_batch(ids, network), as_batch(present, network))
    return logits, as_batch(answer, network)


@dataclass(frozen=True)
class AdderCurriculum:
    """The adder's curriculum.

    It has short operands until `advance_at`, all lengths until `anneal_at`, and then the judged
    task alone, with a falling rate. Kept on every operand count, the model stalls near 98 %.
    """

    settings: AdderNetwork
    seed: int

    def loss(self, network: Adder, step: int, history: History) -> Tensor:
        rng, settings = stream(self.seed, "adder batch", step), self.settings
        # Every operand count is in every batch: taking turns makes each undo the others' work.
        counts, digits = [settings.judged_operands, *settings.operands], settings.digits
        if _reached(history, "accuracy", settings.anneal_at) is not None:
            counts = counts[:1]
        elif _reached(history, "short_accuracy", settings.advance_at) is None:
            digits = min(SHORT_DIGITS, digits)
        elif step % 2:
            digits = int(rng.integers(2, digits + 1))
        return cross_entropy(
            *random_sums(network, np.resize(counts, settings.optimiser.batch), digits, rng)
        )

    def rate(self, step: int, history: History) -> float:
        start = _reached(history, "accuracy", self.settings.anneal_at)
        if start is None:
            return 1.0
        return max(FINAL_RATE, 1 - (step - start) / self.settings.anneal_steps)

    def validate(self, network: Adder, history: History) -> dict[str, float]:
        """Return the teacher-forced accuracy over all digits, at the judged operand count."""
        scores = {}
        lengths = {"short_accuracy": SHORT_DIGITS, "accuracy": self.settings.digits}
        for name, digits in lengths.items():
            counts = np.full(VALIDATION_PROBLEMS, self.settings.judged_operands)
            logits, answer = random_sums(network, counts, digits, stream(self.seed, "validation"))
            scores[name] = float((logits.argmax(-1) == answer).float().mean())
        return scores

    def finished(self, history: History) -> bool:
        last = history[-1]
        annealed = self.rate(int(last["step"]), history) == FINAL_RATE
        return annealed and last["accuracy"] >= self.settings.converged_at


def _reached(history: History, score: str, level: float) -> float | None:
    return next((record["step"] for record in history if record[score] >= level), None)


def choose_checkpoints(history: History, settings: AdderNetwork) -> dict[str, int]:
    """Return the step nearest the middle of the range `early`, and the converged step."""
    low, high = settings.early
    # Only until annealing does the model keep up all of its operand counts.
    last_mixed = _reached(history, "accuracy", settings.anneal_at) or history[-1]["step"]
    mixed = [record for record in history if record["step"] <= last_mixed]
    early = min(mixed, key=lambda record: abs(record["accuracy"] - (low + high) / 2))
    last = history[-1]
    if settings.strict and last["accuracy"] < settings.converged_at:
        raise InputError(
            f"The adder reached {last['accuracy']:.1%} of digits in {last['step']} steps, short of "
            "adder.converged_at. Raise adder.optimiser.steps, or set adder.strict to false."
        )
    if settings.strict and not low <= early["accuracy"] <= high:
        raise InputError(
            f"No validation of the adder fell within adder.early; the nearest was "
            f"{early['accuracy']:.1%}. Lower adder.optimiser.validate_every, or widen the range."
        )
    return {"early": int(early["step"]), "converged": int(last["step"])}

"""Teaching the attention-only model to continue sequences, and fine-tuning it to repair them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from tokenizers import Regex, Tokenizer, models, pre_tokenizers
from torch import Tensor
from torch.nn import functional

from arithlens.models.training.checkpoints import Blueprint
from arithlens.models.training.loop import History, as_batch
from arithlens.models.training.losses import (
    IGNORED,
    head_cross_entropy,
    sampled_cross_entropy,
    validation_cross_entropy,
)
from arithlens.models.training.networks import SequenceModel
from arithlens.repair.data.corruption import corrupted_count
from arithlens.repair.data.sequences import draw_sequences, terms
from arithlens.settings.networks import VALIDATION_SEQUENCES, SequenceNetwork, Tuner
from arithlens.settings.repair import Distribution
from arithlens.stats.seeds import of_repeat, stream

SYMBOLS = ("[PAD]", "[UNK]", "[BOS]", "[EOS]", "[SEP]", ",")
COMMA = SYMBOLS.index(",")
# The learning rate falls to zero over this last share of the steps.
DECAY_SHARE = 0.3
# Most of a sampled loss's noise would come from the numbers this near a target, so all count.
NEAR_MISSES = 16


@dataclass(frozen=True)
class Corpus:
    """The model's vocabulary, and its training and validation sequences."""

    network: SequenceNetwork
    sequences: Distribution
    seed: int

    @cached_property
    def ids(self) -> np.ndarray:
        """Return the token of each integer, shuffled so that ids say nothing about values."""
        return len(SYMBOLS) + stream(self.seed, "vocabulary").permutation(self.sequences.cap + 1)

    def blueprint(self) -> Blueprint:
        sizes = {
            "vocabulary": len(SYMBOLS) + len(self.ids),
            "context": self.network.terms * (1 + self.network.commas),
        }
        return Blueprint("arithlens_sequence", sizes | self.network.shape.model_dump())

    def tokenizer(self) -> Tokenizer:
        """Return a tokenizer for `12, 14, 16,`, which drops the commas if the model has none."""
        vocabulary = {symbol: i for i, symbol in enumerate(SYMBOLS)}
        vocabulary |= {str(value): int(token) for value, token in enumerate(self.ids)}
        tokenizer = Tokenizer(models.WordLevel(vocabulary))
        commas = pre_tokenizers.Split(Regex(","), "isolated" if self.network.commas else "removed")
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.WhitespaceSplit(), commas]
        )
        return tokenizer

    def _draw(self, split: str, per_family: int) -> np.ndarray:
        horizon, parts = self.network.terms + 1, []
        for family in self.sequences.families:
            where = (split, self.network.held_out)
            drawn = draw_sequences(self.sequences, family, per_family, horizon, self.seed, where)
            parts.append(terms(family, drawn.start.to_numpy(), drawn.step.to_numpy(), horizon))
        return stream(self.seed, "order", split).permutation(np.vstack(parts))

    @cached_property
    def training(self) -> np.ndarray:
        per_family = -(-self.network.sequences // len(self.sequences.families))
        return self._draw("train", per_family)[: self.network.sequences]

    @cached_property
    def validation(self) -> np.ndarray:
        return self._draw("validation", VALIDATION_SEQUENCES)

    def encode(
        self, values: np.ndarray, rate: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return inputs with `rate` percent of their terms set to 0, and the clean next terms."""
        shown = values[:, :-1].copy()
        order = rng.random((len(shown), shown.shape[1] - 1)).argsort(1)
        np.put_along_axis(shown, order[:, : corrupted_count(rate, shown.shape[1])], 0, axis=1)
        inputs, targets = self.ids[shown], self.ids[values[:, 1:]]
        if not self.network.commas:
            return inputs, targets
        commas, no_loss = np.full_like(inputs, COMMA), np.full_like(targets, IGNORED)
        return _interleave(inputs, commas), _interleave(no_loss, targets)

    def loss(
        self, network: SequenceModel, values: np.ndarray, rate: int, rng: np.random.Generator
    ) -> Tensor:
        inputs, targets = (as_batch(ids, network) for ids in self.encode(values, rate, rng))
        states, weight = network.normed_states(inputs), network.lm_head.weight
        size = self.network.sampled_tokens
        if size is None or size >= len(weight):
            return head_cross_entropy(states, weight, targets)
        sample = as_batch(rng.choice(len(weight), size, replace=False), network)
        order = as_batch(np.r_[range(len(SYMBOLS)), self.ids], network)
        places = torch.where(targets == IGNORED, IGNORED, order.argsort()[targets.clamp(min=0)])
        by_value = functional.embedding(order, weight)
        return sampled_cross_entropy(states, by_value, places, sample, NEAR_MISSES)

    def score(self, network: SequenceModel, rate: int) -> dict[str, float]:
        """Return the validation loss, and the accuracy on each sequence's last term."""
        inputs, targets = self.encode(self.validation, rate, stream(self.seed, "validation"))
        loss = right = 0.0
        for rows in np.array_split(np.arange(len(inputs)), len(inputs) // 32):
            states = network.normed_states(as_batch(inputs[rows], network))
            wanted = as_batch(targets[rows], network)
            loss += len(rows) * validation_cross_entropy(states, network.lm_head.weight, wanted)
            right += float((network.lm_head(states[:, -1]).argmax(-1) == wanted[:, -1]).sum())
        return {"loss": loss / len(inputs), "accuracy": right / len(inputs)}


def _interleave(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.stack([first, second], axis=-1).reshape(len(first), -1)


@dataclass(frozen=True)
class Pretraining:
    corpus: Corpus
    repeat: int = 0

    def loss(self, network: SequenceModel, step: int, history: History) -> Tensor:
        rng = stream(of_repeat(self.corpus.seed, self.repeat), "sequence batch", step)
        values = rng.choice(self.corpus.training, self.corpus.network.optimiser.batch)
        return self.corpus.loss(network, values, 0, rng)

    def rate(self, step: int, history: History) -> float:
        return min(1.0, (1 - step / self.corpus.network.optimiser.steps) / DECAY_SHARE)

    def validate(self, network: SequenceModel, history: History) -> dict[str, float]:
        return self.corpus.score(network, 0)

    def finished(self, history: History) -> bool:
        return False


@dataclass(frozen=True)
class Tuning:
    """Fine-tuning with `corruption` percent of terms set to 0, until validation loss stops falling.

    With `steps`, it runs for exactly that long instead, as the clean-data control does.
    """

    corpus: Corpus
    settings: Tuner
    corruption: int
    seed: int
    steps: int | None = None

    @cached_property
    def subset(self) -> np.ndarray:
        count = max(1, round(self.settings.share * len(self.corpus.training)))
        rng = stream(self.corpus.seed, "tuning subset", self.seed)
        return rng.choice(self.corpus.training, count, replace=False)

    def loss(self, network: SequenceModel, step: int, history: History) -> Tensor:
        rng = stream(self.corpus.seed, "tuning batch", self.seed, step)
        values = rng.choice(self.subset, self.settings.optimiser.batch)
        return self.corpus.loss(network, values, self.corruption, rng)

    def rate(self, step: int, history: History) -> float:
        return 1.0

    def validate(self, network: SequenceModel, history: History) -> dict[str, float]:
        return self.corpus.score(network, self.corruption)

    def best(self, history: History) -> int:
        """Return the index of the last validation that improved by more than `min_gain`."""
        best = 0
        for index, record in enumerate(history):
            if record["loss"] < history[best]["loss"] - self.settings.min_gain:
                best = index
        return best

    def finished(self, history: History) -> bool:
        if self.steps is not None:
            return history[-1]["step"] >= self.steps
        return len(history) - 1 - self.best(history) >= self.settings.patience

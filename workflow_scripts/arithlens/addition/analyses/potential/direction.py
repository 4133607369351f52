"""One learned direction for the carry, tested on raw sums and places that it never saw."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from arithlens.addition.carry.interchanges import CarryInterchanges, changes_the_carry, usable
from arithlens.addition.carry.passes import Passes
from arithlens.addition.carry.rows import logit_gap, with_donors
from arithlens.models.interventions.interchange import Training
from arithlens.models.interventions.subspaces import LEARNED, control_hits
from arithlens.stats.grouping import Row
from arithlens.stats.intervals import correlation, mean_summary, summaries
from arithlens.stats.seeds import stream

# What is new in a held-out pair, by whether its raw sums and its place are even.
NEW = ("problems", "raw sums", "places", "raw sums and places")
# The fewest right answers whose mean is taken for one end of a steering direction.
FEWEST_IN_NODE = 5
Pairs = tuple[pd.DataFrame, pd.DataFrame]


def _pairs(rows: pd.DataFrame, accept: Callable[..., pd.Series], seed: int) -> Pairs:
    return with_donors(rows, ["place", "new"], accept, stream(seed, "carry pairs"))


def _keeps_the_carry(base: pd.DataFrame, donor: pd.DataFrame) -> pd.Series:
    return base.carry == donor.carry


def _usable_by_novelty(rows: pd.DataFrame) -> pd.DataFrame:
    rows = usable(rows).reset_index(drop=True)
    return rows.assign(new=np.array(NEW)[(rows.raw_sum % 2 == 0) + 2 * (rows.place % 2 == 0)])


def direction_tables(
    passes: Passes, training: Training
) -> tuple[np.ndarray | None, dict[str, pd.DataFrame]]:
    """Learn on odd raw sums at odd places. Return the direction, if any, and its tests."""
    rows, layer = _usable_by_novelty(passes.rows), passes.layer
    seen, held_out = rows[rows.is_training & (rows.new == NEW[0])], rows[~rows.is_training]
    pairs = [_pairs(side, changes_the_carry, training.seed) for side in (seen, held_out)]
    if any(base.empty for base, _ in pairs):
        return None, {}

    last = passes.subject.layers - 1
    residuals = passes.activations(rows, {("resid", layer), ("resid", last)})
    states = residuals["resid", layer]
    train, test = (CarryInterchanges(passes, *side, layer, states) for side in pairs)
    learned = train.train(train.targets, training)
    learned *= 1 if np.corrcoef((states @ learned[0]).cpu(), rows.carry)[0, 1] >= 0 else -1
    known = [np.c_[base.carry, donor.carry] for base, donor in pairs]
    hits = {LEARNED: test.tops(learned) == test.targets}
    hits |= control_hits(train, test, training, learned, (known[0], known[1]))
    accuracy = [row for name, hit in hits.items() for row in _by_novelty(name, test.base, hit)]

    alike = CarryInterchanges(
        passes, *_pairs(held_out, _keeps_the_carry, training.seed), layer, states
    )
    direction, coordinates = learned[0].cpu().numpy(), (states @ learned[0]).cpu().numpy()
    steering = [
        _agreement(rows, residuals["resid", at].cpu().numpy(), direction, coordinates, shuffle)
        | {"taken_after": name}
        for shuffle in (False, True)
        for name, at in (("the same layer", layer), ("the last layer", last))
    ]
    graded, null = _graded(alike, learned)
    return direction, {
        "addition_direction": pd.DataFrame(accuracy),
        "addition_direction_graded": graded,
        "null_addition_direction_graded": null,
        "addition_direction_values": _by_potential(held_out, coordinates[held_out.index]),
        "addition_direction_steering": pd.DataFrame(steering[:2]),
        "null_addition_direction_steering": pd.DataFrame(steering[2:]),
    }


def _by_novelty(control: str, base: pd.DataFrame, hits: Tensor) -> Iterator[Row]:
    for new in NEW:
        if (chosen := (base.new == new).to_numpy()).any():
            share = mean_summary("accuracy", base.problem[chosen], hits.cpu().numpy()[chosen])
            yield {"control": control, "new": new, "n": int(chosen.sum()), **share}


def random_weight_rows(
    untrained: Passes, trained_rows: pd.DataFrame, training: Training
) -> list[Row]:
    """Learn and score on the trained model's usable digits, with every other problem held out.

    `untrained` has the first of the same problems, in a model with random weights.
    """
    rows = untrained.rows.merge(_usable_by_novelty(trained_rows)[["problem", "place", "new"]])
    sides = rows[(rows.problem % 2 == 0) & (rows.new == NEW[0])], rows[rows.problem % 2 == 1]
    pairs = [_pairs(side, changes_the_carry, training.seed) for side in sides]
    if any(base.empty for base, _ in pairs):
        return []
    states = untrained.activations(rows, [key := ("resid", untrained.layer)])[key]
    train, test = (CarryInterchanges(untrained, *side, untrained.layer, states) for side in pairs)
    hits = test.tops(train.train(train.targets, training)) == test.targets
    return list(_by_novelty("random weights", test.base, hits))


def _graded(pairs: CarryInterchanges, learned: Tensor) -> list[pd.DataFrame]:
    """Return how the gap follows a donor of the same carry, and of one with a shuffled potential.

    Both sums are answered right, so a direction that holds only the carry has nothing to move.
    """
    base, donor, moved = pairs.base, pairs.donor, np.empty(len(pairs.base))
    for number, batch in enumerate(pairs.batches):
        with torch.no_grad():
            logits = pairs.logits(number, learned).cpu().numpy()
        moved[batch] = logit_gap(logits, base.below.to_numpy()[batch]) - base.gap.to_numpy()[batch]
    step = donor.potential.to_numpy() - base.potential.to_numpy()
    return [
        pd.DataFrame(
            [{"n": len(base)} | summaries({"graded": correlation(base.problem, x, moved)})]
        )
        for x in (step, stream("graded").permutation(step))
    ]


def _by_potential(rows: pd.DataFrame, coordinates: np.ndarray) -> pd.DataFrame:
    """Return the mean coordinate, in standard deviations, in each tenth of the potential."""
    rows = rows.assign(coordinate=(coordinates - coordinates.mean()) / coordinates.std())
    return pd.DataFrame(
        {"potential": (tenth + 0.5) / 10, "n": len(group)}
        | mean_summary("coordinate", group.problem, group.coordinate)
        for tenth, group in rows.groupby((10 * rows.potential + 1e-9).astype(int))
    )


def _agreement(
    rows: pd.DataFrame, states: np.ndarray, learned: np.ndarray, values: np.ndarray, shuffle: bool
) -> dict[str, object]:
    """Compare the paper's directions with the `learned` one, along which the rows have `values`.

    Each leads from the mean state of one carry to that of the next, at one raw sum and place. A
    `cosine` also counts dimensions in which states never vary, where a learned direction is
    arbitrary. The `correlation` of the values along both, over all rows of that place, does not.
    """
    rng, found = stream("steering directions"), []
    for _, at_place in rows.groupby("place"):
        for _, group in at_place.groupby(at_place.raw_sum % 10):
            carries = rng.permutation(group.carry) if shuffle else group.carry.to_numpy()
            for carry in np.unique(carries):
                ends = [group.index[carries == value] for value in (carry, carry + 1)]
                if min(map(len, ends)) >= FEWEST_IN_NODE:
                    step = states[ends[1]].mean(0) - states[ends[0]].mean(0)
                    along = np.corrcoef(states[at_place.index] @ step, values[at_place.index])
                    found.append((step @ learned / np.linalg.norm(step), along[0, 1]))
    units, (cosines, correlations) = np.arange(len(found)), np.reshape(found, (-1, 2)).T
    return {
        "n": len(found),
        **mean_summary("correlation", units, correlations),
        **mean_summary("cosine", units, cosines),
    }

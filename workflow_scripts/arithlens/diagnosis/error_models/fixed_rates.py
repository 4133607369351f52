"""The two error models that have no threshold. Each gives the outcomes' chances, [digits, 3]."""

import numpy as np
import pandas as pd

# The log likelihood that two further rates must gain.
GROUP_COST = 4.0


def _rates(group: np.ndarray, outcome: np.ndarray, used: np.ndarray, groups: int) -> np.ndarray:
    counts = 0.5 + np.bincount((3 * group + outcome)[used], minlength=3 * groups).reshape(-1, 3)
    return np.asarray(counts / counts.sum(1, keepdims=True))


def flat_rates(digits: pd.DataFrame, used: np.ndarray) -> np.ndarray:
    """Give every digit the rates of those marked `used`."""
    group = np.zeros(len(digits), int)
    return np.asarray(_rates(group, digits.outcome.to_numpy(), used, 1)[group])


def fixed_rates(digits: pd.DataFrame, used: np.ndarray) -> np.ndarray:
    """Give each digit the rates of the `used` ones that receive the same carry.

    A fault in the next column's carry may run on through a 9, and so add to those rates. Or the
    rates may differ by place, from either end. Whichever fits the `used` digits best is taken.
    """
    outcome, carry = digits.outcome.to_numpy(), digits.carry.to_numpy()
    into_first = ((digits.second + digits.into_second) // 10).to_numpy()
    # No carry means another thing in a subtraction, where the other choice is a borrow.
    subtracts = (digits.lowest < 0).to_numpy()
    codes, kinds = pd.factorize(np.r_[2 * carry + subtracts, 2 * into_first + subtracts])
    group, next_group = np.split(codes, 2)
    plain = _rates(group, outcome, used, len(kinds))[group]

    totals = (digits["first"].to_numpy() + into_first)[:, None] + [-1, 1]
    runs_on = (totals // 10 != carry[:, None]) & (digits.place >= 2).to_numpy()[:, None]
    rates = _rates(group, outcome, used & ~runs_on.any(1), len(kinds))
    added = rates[group, 1:2] * rates[next_group, ::2] * runs_on
    running = rates[group] + np.c_[added[:, 0], -added.sum(1), added[:, 1]]

    variants = [(plain, len(kinds)), (running, len(kinds))]
    for place in (digits.place, digits.position):
        finer, levels = pd.factorize(group + len(kinds) * place.to_numpy())
        variants.append((_rates(finer, outcome, used, len(levels))[finer], len(levels)))
    scores = [np.log(p[used, outcome[used]]).sum() - GROUP_COST * groups for p, groups in variants]
    return np.asarray(variants[np.argmax(scores)][0])

"""How often the interval of the noise level σ covers the truth, and how wide it is.

./run python benchmarks/sigma_coverage.py
"""

from itertools import product

import numpy as np
import pandas as pd

from arithlens.diagnosis.error_models.noise_fit import fit_noise

RUNS, PROBLEMS, DIGITS = 100, 1000, 5


def simulate(
    operands: int, sigma: float, bias: float, seed: int, problems: int = PROBLEMS
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the potential, the error and the problem of each interior digit of random sums.

    The model floors a noisy potential, and writes only carries that are possible.
    """
    rng = np.random.default_rng([seed, operands])
    numbers = rng.integers(10 ** (DIGITS - 1), 10**DIGITS, (problems, 1, operands))
    places = 10 ** np.arange(1, DIGITS)
    potential = ((numbers % places[:, None]).sum(2) / places).ravel()
    carry = np.floor(potential + rng.normal(bias, sigma, len(potential))).clip(0, operands - 1)
    return potential, abs(carry - np.floor(potential)) == 1, np.arange(problems).repeat(DIGITS - 1)


def coverage(operands: int, sigma: float, bias: float, runs: int = RUNS) -> dict[str, float]:
    """Return the coverage, and the mean interval's `width` over 3.92 standard deviations."""
    found = []
    for seed in range(runs):
        potential, is_error, problem = simulate(operands, sigma, bias, seed)
        fit = fit_noise(potential, is_error)
        found.append([fit.sigma, *fit.sigma_interval(problem)])
    value, low, high = np.array(found).T
    return {
        "mean": value.mean(),
        "covered": ((low <= sigma) & (sigma <= high)).sum(),
        "width": (high - low).mean() / (3.92 * value.std(ddof=1)),
    }


if __name__ == "__main__":
    table = pd.DataFrame(
        {"operands": operands, "sigma": sigma, "bias": bias, **coverage(operands, sigma, bias)}
        for operands, sigma, bias in product((2, 3, 4), (0.05, 0.2), (0.0, 0.1))
    )
    print(table.round(3).to_string(index=False))

"""Which noise levels in a table of bathtub fits may be judged or drawn."""

import pandas as pd


def blank_noted_sigmas(fits: pd.DataFrame) -> pd.DataFrame:
    """A fit with a note has no curve, so its sigma and that one's interval become NaN."""
    curves = fits[fits.note.isna()]
    return fits.assign(**curves.filter(["sigma", "sigma_low", "sigma_high"]))

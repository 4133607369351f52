"""Explaining a model's wrong sums from its answers alone. Nothing here needs torch or a model."""

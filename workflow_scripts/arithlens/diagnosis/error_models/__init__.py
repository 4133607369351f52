"""Statistical models of off-by-one errors: fitting them, and comparing them on held-out sums."""

"""The published results in `results/reference`: adding a run, rebuilding from them, comparing."""

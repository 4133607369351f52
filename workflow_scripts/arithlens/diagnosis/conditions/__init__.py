"""Which problems a model fails on: their features, the conditions found, and the risk."""

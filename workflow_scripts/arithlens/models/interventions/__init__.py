"""Reading a model's activations, and patching them from another run."""

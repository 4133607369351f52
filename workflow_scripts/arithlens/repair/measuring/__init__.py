"""Running clean prompts beside corrupted ones, to measure accuracy, readouts and linearity."""

"""The repair study: how a model recovers its answer when part of the prompt is corrupted."""

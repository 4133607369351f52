"""The small networks trained here, with their losses, training loop and checkpoints."""

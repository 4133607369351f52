"""Reading and writing files: stored tensors and tables, users' files, and checksums."""

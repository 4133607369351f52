"""Finding, downloading and opening a model's files, and locating its blocks, norm and heads."""

"""The six accounts of a model's errors, for tables, sentences and figures."""

FLAT, BATHTUB, BIASED = "flat rate", "bathtub", "biased bathtub"
READER, DROPPED, FREE = "one-column reader", "dropped carries", "free weights"
MEANINGS = {
    FLAT: "the errors have nothing to do with the carry",
    BATHTUB: "the model estimates everything to the right with noise, and errs near a threshold",
    BIASED: "the model estimates everything to the right with noise and a bias, and writes only "
    "carries that are possible",
    READER: "the model judges the carry from the next column alone",
    DROPPED: "the model drops or invents carries at fixed rates, however near a threshold is",
    FREE: "the model judges the carry from the next columns, with weights of its own",
}
ERROR_MODELS = tuple(MEANINGS)
# The weights of the second and third columns in the true potential.
TRUE_WEIGHTS = (0.1, 0.01)


def column_of(account: str) -> str:
    return account.replace(" ", "_").replace("-", "_")

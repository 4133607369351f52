"""The names of the error models, for tables, sentences and figures."""

FLAT, BATHTUB, BIASED = "flat rate", "bathtub", "biased bathtub"
READER, DROPPED, FREE = "one-column reader", "dropped carries", "free weights"
CHAIN = "carry chain"
DESCRIPTIONS = {
    FLAT: "the errors have nothing to do with the carry",
    BATHTUB: "the model estimates everything to the right with noise, and errs near a threshold",
    BIASED: "the model estimates everything to the right with noise and a bias, and writes only "
    "carries that are possible",
    READER: "the model judges the carry from the next column alone",
    DROPPED: "the model drops or invents carries at fixed rates, perhaps by place, however "
    "near a threshold is",
    FREE: "the model judges the carry from the next columns, with weights of its own",
    CHAIN: "the model misreads the next column's sum, and looks further only if that leaves the "
    "carry open",
}
ERROR_MODELS = tuple(DESCRIPTIONS)
# The verdicts that name none of them.
UNDECIDED, NONE_FITS, NO_CARRY_ERRORS = "undecided", "none fits", "no carry errors"
# The weights of the second and third columns in the true potential.
TRUE_WEIGHTS = (0.1, 0.01)


def column_of(error_model: str) -> str:
    return error_model.replace(" ", "_").replace("-", "_")

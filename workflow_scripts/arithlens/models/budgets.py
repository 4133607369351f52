"""How many tokens a pass may keep in its cache, given how many it may run."""

# A cached token costs far less than one that is run, so a batch may hold this many times more.
CACHED_TOKENS = 8
# A token whose keys and values take more than this counts as several. It is a 2B model's in
# float32, if its heads share keys in fours.
USUAL_TOKEN_BYTES = 160 * 1024


def as_run_tokens(cached: float, token_bytes: float) -> float:
    """Return how many tokens that are run weigh as much as `cached` ones of `token_bytes` each."""
    return cached * max(1, token_bytes / USUAL_TOKEN_BYTES) / CACHED_TOKENS


def decoded_tokens(batch_tokens: int, token_bytes: float) -> float:
    """Return the most cached tokens in a pass of decoding, if each takes `token_bytes`.

    Rows that wait their turn keep their cache alive, so a pass gets only half of the usual room.
    """
    return batch_tokens / 2 / as_run_tokens(1, token_bytes)

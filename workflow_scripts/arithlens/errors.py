"""The one exception that users are meant to read."""


class InputError(ValueError):
    """A config, file or model that cannot be used. The message names the cause and the remedy."""

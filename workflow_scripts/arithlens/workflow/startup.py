"""Making a Python process quicker to start and to end."""

import atexit
import gc


def collect_rarely() -> None:
    """Importing the libraries makes a million objects that all live on.

    By default Python searches them for garbage again and again, and once more on exit.
    """
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)

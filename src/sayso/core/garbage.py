"""Keeping Python's garbage collector from looking through what is never garbage."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

# New objects between two collections. At the usual rate, a long plan's steps are looked over again and again.
RARELY = 200_000


def pass_over_what_is_loaded() -> None:
    """Modules and models stay for good, and a look through them all is long enough to stall the sound."""
    gc.freeze()


@contextmanager
def starting_tools() -> Iterator[None]:
    """No collection in the block or at exit, and few between. Each is then longer, so this does not suit sound."""
    gc.disable()
    try:
        yield
    finally:
        pass_over_what_is_loaded()
        atexit.register(pass_over_what_is_loaded)
        gc.set_threshold(RARELY)
        gc.enable()

"""Catching up in the background, at times when nobody is waiting for a reply."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sayso.core.errors import SaysoError
from sayso.memory.meanings import Meanings
from sayso.memory.outbox import Outbox

BATCH = 8
POLL_S = 1.0
# A backlog gets a tenth of one core, so that recognition, which gives no warning, finds the cores free.
REST_PER_WORK = 9


@contextmanager
def in_background(outbox: Outbox, meanings: Meanings, is_busy: Callable[[], bool]) -> Iterator[None]:
    """Stores the turns that had to wait, and embeds those that are new."""
    stopped = threading.Event()

    def work() -> None:
        rest = 0.0
        while not stopped.wait(rest):
            rest, began = POLL_S, time.thread_time()
            with suppress(SaysoError):  # the user hears of it from the outbox, with the next turn
                outbox.flush()
                if not is_busy() and meanings.index(BATCH):
                    rest = min(POLL_S, REST_PER_WORK * (time.thread_time() - began))

    thread = threading.Thread(target=work, name="memory indexer", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join(POLL_S)  # it may be waiting for the database

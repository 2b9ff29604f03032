"""Embedding in the background, at times when nobody is waiting for a reply."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sayso.core.errors import SaysoError
from sayso.memory.meanings import Meanings

log = logging.getLogger(__name__)

BATCH = 8
POLL_S = 1.0
# A backlog gets a tenth of one core, so that recognition, which gives no warning, finds the cores free.
REST_PER_WORK = 9


@contextmanager
def in_background(meanings: Meanings, warm_up: Callable[[], object], is_busy: Callable[[], bool]) -> Iterator[None]:
    stopped = threading.Event()

    def work() -> None:
        rest, warm = 0.0, False
        while not stopped.wait(rest):
            rest, began = POLL_S, time.thread_time()
            try:
                if not warm:
                    warm_up()
                    warm = True
                elif not is_busy() and meanings.index(BATCH):
                    rest = min(POLL_S, REST_PER_WORK * (time.thread_time() - began))
            except SaysoError as error:
                log.warning("%s", error)
                rest = 60 * POLL_S

    thread = threading.Thread(target=work, name="memory indexer", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join(POLL_S)  # it may be downloading the model

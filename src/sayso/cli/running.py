"""Running a command's coroutine so that Ctrl-C, or a failure, ends it at once."""

import asyncio
import logging
import os
import signal
import threading
from collections.abc import Coroutine
from typing import Any, NoReturn, TypeVar

from sayso.cli.output import failed, warn
from sayso.core.errors import SaysoError

T = TypeVar("T")
INTERRUPTED = 130
CLEAN_UP_S = 10


class _OnStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(self.format(record))


def show_preparation() -> None:
    """Models say when they are being converted."""
    log = logging.getLogger("sayso")
    log.handlers = [_OnStandardError()]
    log.setLevel(logging.INFO)


def run(main: Coroutine[Any, Any, T]) -> T:
    """Ctrl-C or SIGTERM cancels it, so that it cleans up. A second one does not wait for that."""

    def interrupt(*_: object) -> None:
        if signal.signal(signal.SIGINT, _leave) is interrupt:
            deadline.start()
            loop.call_soon_threadsafe(task.cancel)  # Not here, which may be in the middle of the loop's own code.

    show_preparation()
    deadline = threading.Timer(CLEAN_UP_S, _give_up)
    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        task = loop.create_task(main)
        signal.signal(signal.SIGINT, interrupt)
        signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
        # Leaving in the usual way would wait for the downloads on worker threads.
        try:
            return loop.run_until_complete(task)
        except SaysoError as error:
            os._exit(failed(error))
        except KeyboardInterrupt:  # at a prompt
            _leave()
        finally:
            signal.signal(signal.SIGINT, _leave)
            if deadline.is_alive():
                _leave()


def _leave(*_: object) -> NoReturn:
    os._exit(INTERRUPTED)


def _give_up() -> None:
    threading.Timer(1, _leave).start()  # Standard error may be what is stuck.
    warn(f"sayso: Stopped without cleaning up, which took over {CLEAN_UP_S} s.")
    _leave()

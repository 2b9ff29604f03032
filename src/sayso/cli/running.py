"""Running a command's coroutine so that Ctrl-C, or a failure, ends it at once."""

import asyncio
import logging
import os
import signal
from collections.abc import Coroutine
from typing import Any

from sayso.cli.output import failed, warn
from sayso.core.errors import SaysoError

INTERRUPTED = 130


class _OnStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(self.format(record))


def show_preparation() -> None:
    """Models say when they are being converted."""
    log = logging.getLogger("sayso")
    log.handlers = [_OnStandardError()]
    log.setLevel(logging.INFO)


def run(main: Coroutine[Any, Any, None]) -> None:
    show_preparation()
    # A shell starts a background job with SIGINT ignored, and then SIGTERM would be ignored too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with asyncio.Runner() as runner:
        # `main` cleans up. Leaving in the usual way would then wait for the downloads on worker threads.
        try:
            runner.run(main)
        except KeyboardInterrupt:
            os._exit(INTERRUPTED)
        except SaysoError as error:
            os._exit(failed(error))

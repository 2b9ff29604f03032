"""Running a command's coroutine so that Ctrl-C ends it at once."""

import asyncio
import contextlib
import logging
import os
import signal
import sys
from collections.abc import Coroutine
from typing import Any

INTERRUPTED = 130
# A download's progress bar may be on it.
ERASE_LINE = "\r\x1b[K"


def show_preparation() -> None:
    """Models say on standard error when they are being converted."""
    log = logging.getLogger("sayso")
    log.addHandler(printer := logging.StreamHandler())
    if sys.stderr and sys.stderr.isatty() and sys.platform != "win32":
        printer.setFormatter(logging.Formatter(f"{ERASE_LINE}%(message)s"))
    log.setLevel(logging.INFO)


def run(main: Coroutine[Any, Any, None]) -> None:
    show_preparation()
    # A shell starts a background job with SIGINT ignored, and then SIGTERM would be ignored too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with asyncio.Runner() as runner:
        try:
            runner.run(main)
        except KeyboardInterrupt:
            # `main` has cleaned up. Leaving in the usual way would wait for a download on a worker thread.
            if sys.stdout:
                with contextlib.suppress(OSError):
                    sys.stdout.flush()
            os._exit(INTERRUPTED)

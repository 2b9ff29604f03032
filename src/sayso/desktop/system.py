"""This system's watchers. Each imports its libraries only once it runs, since some may be missing."""

import importlib
import os
import sys
from collections.abc import Sequence
from typing import Any

from sayso.desktop.keys import Binding, Held
from sayso.desktop.recorders import Recorder
from sayso.desktop.watching import Absent, Looks, Report, Watcher, in_thread

SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")


def on_wayland() -> bool:
    return SYSTEM == "linux" and bool(os.environ.get("WAYLAND_DISPLAY"))


def recorder_looks() -> Looks[list[Recorder]]:
    yield from _adapter("recorders").looks()


def recorders() -> Watcher[list[Recorder]]:
    return in_thread(recorder_looks)


def lock() -> Watcher[bool]:
    return _on_bus("lock") if SYSTEM == "linux" else _blocking("lock")


def call_notifications(more_phrases: Sequence[str]) -> Watcher[dict[str, str]]:
    return _on_bus("notifications", more_phrases)


def keys(bindings: Sequence[Binding]) -> Watcher[Held]:
    return _on_bus("portal_keys", bindings) if on_wayland() else _blocking("keys", bindings)


def _blocking(name: str, *arguments: object) -> Watcher[Any]:
    return in_thread(lambda: _adapter(name).looks(*arguments))


def _on_bus(name: str, *arguments: object) -> Watcher[Any]:
    async def watch(report: Report[Any]) -> None:
        await _adapter(name).watch(*arguments, report)

    return watch


def _adapter(name: str) -> Any:
    try:
        return importlib.import_module(f"sayso.desktop.{SYSTEM}.{name}")
    except (ImportError, OSError) as error:
        raise Absent(str(error)) from error

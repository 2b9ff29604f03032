"""Asking the running Sayso: one line of JSON each way. Key bindings run this, so it imports little.

The channel lives in a folder of the home that only this user can enter. It is a Unix socket, or on
Windows a loopback port whose number and secret are in a file there.
"""

import contextlib
import json
import os
import socket
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sayso.core import folders
from sayso.core.errors import BadUsage, Denied, SaysoError

UNIX_SOCKETS = sys.platform != "win32"
MAX_SOCKET_PATH = 100
MAX_REQUEST_BYTES = 1 << 20


def endpoint() -> Path:
    return folders.home() / "run" / "control"


def encode(message: Mapping[str, object]) -> bytes:
    return json.dumps(message).encode() + b"\n"


@contextlib.contextmanager
def short_path(path: Path) -> Iterator[str]:
    """A socket's name must be short, so one in a deep folder is reached through a passing link."""
    if len(os.fsencode(path)) <= MAX_SOCKET_PATH:
        yield str(path)
        return
    import tempfile

    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # TMPDIR may be deep too.
        Path(folder, "run").symlink_to(path.parent)
        yield f"{folder}/run/{path.name}"


def ask(request: Mapping[str, object], timeout_s: float = 5) -> dict[str, Any] | None:
    """The running Sayso's answer, or None if none is running."""
    if len(encode(request)) > MAX_REQUEST_BYTES:
        raise BadUsage("That is too much to send to the running Sayso: the limit is 1 MB.")
    try:
        with socket.socket(socket.AF_UNIX if UNIX_SOCKETS else socket.AF_INET) as channel:
            channel.settimeout(timeout_s)
            secret = _connect(channel)
            channel.sendall(secret.encode() + b"\n" + encode(request))
            with channel.makefile("rb") as lines:
                reply = json.loads(lines.readline())
    except (FileNotFoundError, ConnectionRefusedError):
        return None
    except TimeoutError:
        raise SaysoError(f"The running Sayso did not answer within {timeout_s:g} s.") from None
    except (ConnectionError, ValueError):
        raise SaysoError("The running Sayso stopped before it answered.") from None
    if "error" in reply:
        kinds = {kind.exit_status: kind for kind in (BadUsage, Denied)}
        raise kinds.get(reply["status"], SaysoError)(reply["error"])
    return dict(reply["answer"])


def _connect(channel: socket.socket) -> str:
    """Returns the secret that must open the request."""
    if UNIX_SOCKETS:
        with short_path(endpoint()) as path:
            channel.connect(path)
        return ""
    port, secret = endpoint().read_text(encoding="ascii").split()
    channel.connect(("127.0.0.1", int(port)))
    return secret

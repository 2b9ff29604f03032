"""How an agent from which Sayso's home is hidden still gets Sayso's MCP server.

All that it finds in the home's place is a socket. The `sayso mcp` that it starts only passes bytes through that, to a
real one outside, which has the user's settings and journal.
"""

import os
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path

from sayso.desktop.control import short_path

NAME = "mcp-hatch"
CHUNK = 1 << 16


def pass_through(hatch: Path) -> None:
    """Joins standard input and output to the server, until that ends."""
    with socket.socket(socket.AF_UNIX) as server:
        with short_path(hatch) as path:
            server.connect(path)

        def send() -> None:
            with suppress(OSError):
                while data := os.read(sys.stdin.fileno(), CHUNK):
                    server.sendall(data)
                server.shutdown(socket.SHUT_WR)

        threading.Thread(target=send, daemon=True).start()
        while data := server.recv(CHUNK):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()

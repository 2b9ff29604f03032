"""Serving on standard input and output, or on a port, until the client leaves or a signal comes."""

import asyncio
import ipaddress
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import uvicorn
from mcp.server import Server
from mcp.server.stdio import stdio_server

from sayso.core.errors import SaysoError
from sayso.core.listening import listen
from sayso.guard import Guard
from sayso.mcp.http import web_app
from sayso.mcp.running import Running
from sayso.mcp.server import build_server
from sayso.mcp.token import bearer_token


def serve_stdio(guard: Guard) -> None:
    async def serve(server: Server[Any]) -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    with _leaving_nothing_running() as running:
        asyncio.run(serve(build_server(guard, running)))


def serve_http(guard: Guard, host: str, port: int, notify: Callable[[str], None]) -> None:
    token = bearer_token()
    with _listen(host, port) as listener, _leaving_nothing_running() as running:
        address, port = listener.getsockname()[:2]
        loopback = ipaddress.ip_address(address).is_loopback
        app = web_app(build_server(guard, running), token, loopback=loopback)
        name = f"[{address}]" if ":" in address else address
        notify(f"Serving MCP at http://{name}:{port}/mcp. `sayso mcp token` prints the bearer token.")
        if not loopback:
            notify("Other machines can reach this address, and nothing is encrypted. Put TLS in front of it.")
        config = uvicorn.Config(app, log_level="warning", ws="none", lifespan="on", timeout_graceful_shutdown=1)
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        return listen(host, port)
    except OSError as error:
        raise SaysoError(f"Cannot listen: {error.strerror}. Choose another --host or --port.") from None


@contextmanager
def _leaving_nothing_running() -> Iterator[Running]:
    running = Running()

    def die(number: int) -> None:
        # By the signal itself: an orderly exit would wait for the thread that reads standard input.
        running.close()
        signal.raise_signal(number)

    def end(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        try:  # The code that was interrupted may hold the lock that closing needs.
            asyncio.get_running_loop().call_soon_threadsafe(die, number)
        except RuntimeError:
            die(number)

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, end)
    with closing(running):
        yield running

"""The running Sayso's end of the control channel, which also keeps a second Sayso out of its home."""

import asyncio
import contextlib
import json
import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from typing import Any

import filelock

from sayso.core import folders
from sayso.core.errors import BadUsage, SaysoError
from sayso.core.tasks import end
from sayso.desktop import control

Answer = Callable[[dict[str, Any]], Awaitable[Mapping[str, object]]]
REQUEST_TIMEOUT_S = 5


@contextlib.asynccontextmanager
async def serving(answer: Answer) -> AsyncIterator[None]:
    endpoint = control.endpoint()
    secret = "" if control.UNIX_SOCKETS else secrets.token_hex(16)
    visits: set[asyncio.Task[None]] = set()

    def on_connection(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        visits.add(visit := asyncio.create_task(_visit(reader, writer, secret, answer)))
        visit.add_done_callback(visits.discard)

    with _only_sayso():
        endpoint.unlink(missing_ok=True)  # Left by a Sayso that was killed.
        if control.UNIX_SOCKETS:
            with control.short_path(endpoint) as path:
                server = await asyncio.start_unix_server(on_connection, path, limit=control.MAX_REQUEST_BYTES)
        else:
            server = await asyncio.start_server(on_connection, "127.0.0.1", 0, limit=control.MAX_REQUEST_BYTES)
            endpoint.write_text(f"{server.sockets[0].getsockname()[1]} {secret}", encoding="ascii")
        try:
            endpoint.chmod(0o600)
            yield
        finally:
            server.close()
            endpoint.unlink(missing_ok=True)
            await end(*visits)


def _only_sayso() -> contextlib.AbstractContextManager[object]:
    """The system drops this lock when its process ends, however that happens."""
    folders.made_home()
    folder = control.endpoint().parent
    folder.mkdir(mode=0o700, exist_ok=True)
    folder.chmod(0o700)
    try:
        return filelock.FileLock(folder / "lock").acquire(blocking=False)
    except filelock.Timeout:
        raise SaysoError(f"Sayso is already running in {folders.home()}. See `sayso status`.") from None


async def _visit(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, secret: str, answer: Answer) -> None:
    with contextlib.closing(writer), contextlib.suppress(OSError, ValueError):  # Gone, silent, or too long.
        async with asyncio.timeout(REQUEST_TIMEOUT_S):
            if not secrets.compare_digest((await reader.readline()).strip(), secret.encode()):
                return
            line = await reader.readline()
        reply, hang_up = asyncio.create_task(_reply(line, answer)), asyncio.create_task(_hang_up(reader))
        try:
            await asyncio.wait([reply, hang_up], return_when=asyncio.FIRST_COMPLETED)
            if reply.done():
                writer.write(reply.result())
                await writer.drain()
        finally:  # Ctrl-C on `sayso listen` must close the microphone.
            await end(reply, hang_up)


async def _hang_up(reader: asyncio.StreamReader) -> None:
    with contextlib.suppress(OSError):
        await reader.read(1)


async def _reply(line: bytes, answer: Answer) -> bytes:
    try:
        return control.encode({"answer": dict(await answer(_parse(line)))})
    except (SaysoError, OSError) as error:
        return control.encode({"error": str(error), "status": getattr(error, "exit_status", 1)})
    except Exception as error:
        logging.getLogger(__name__).exception("A control request failed")
        return control.encode({"error": f"The running Sayso failed: {error!r}", "status": 1})


def _parse(line: bytes) -> dict[str, Any]:
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(request := json.loads(line), dict) and "do" in request:
            return request
    raise BadUsage('A request is a JSON object with a "do".')

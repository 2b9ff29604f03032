"""Serves the page for as long as a conversation lasts, on the conversation's own event loop."""

import asyncio
import socket
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    asynccontextmanager,
    nullcontext,
)

import uvicorn
from starlette.types import ASGIApp

from sayso.app.mind import Shared
from sayso.app.talk import Talk
from sayso.config import Settings
from sayso.config.web import USUAL_PORT
from sayso.core.errors import SaysoError
from sayso.core.events import Events, WebReady
from sayso.core.language import language
from sayso.core.listening import listen
from sayso.core.tasks import beside
from sayso.core.tokens import new_token, stored_token
from sayso.web import vtube
from sayso.web.access import HOST, Access
from sayso.web.board import Board
from sayso.web.controls import Controls
from sayso.web.desk import Desk
from sayso.web.live import Live
from sayso.web.site import build_site

LARGEST_REQUEST_BYTES = 1 << 20
THREADS = 8


@asynccontextmanager
async def with_page(
    opening: AbstractAsyncContextManager[Talk], settings: Settings, events: Events, shared: Shared
) -> AsyncIterator[Talk]:
    """The same conversation, with a page. The page misses no event of its start."""
    async with AsyncExitStack() as stack:
        queue = stack.enter_context(events.watch())
        listener = stack.enter_context(_listener(settings.web.port, events))
        # OBS keeps its address, so the overlay's token lasts. The page's, which can approve, ends with this run.
        access = Access(listener.getsockname()[1], {"page": new_token(), "overlay": stored_token("overlay-token")})
        board, desk = Board(), Desk(shared.guard, shared.memory, language(settings.language))
        stack.callback(desk.close)
        # Its own threads, so that a long plan cannot take the ones that the voice needs.
        threads = stack.enter_context(ThreadPoolExecutor(THREADS, "page"))

        talk = await stack.enter_async_context(opening)
        live = Live(talk, shared.memory, board, settings.language)
        controls = Controls(talk, live, desk, board, threads)
        stack.callback(controls.jobs.stop_all)
        work = [live.follow(queue), live.animate(), controls.keep_looking()]
        if settings.web.vtube_studio:
            work.append(vtube.drive(str(settings.web.vtube_studio), settings.web.expressions, board, events.notify))
        await stack.enter_async_context(beside(*work))
        site = await asyncio.to_thread(build_site, access, board, controls, settings.language)
        await stack.enter_async_context(_serving(site, listener))
        events.publish(WebReady(access.link("page"), access.link("overlay")))
        yield talk


def _listener(port: int | None, events: Events) -> socket.socket:
    try:
        return listen(HOST, USUAL_PORT if port is None else port)
    except OSError as error:
        if port is not None:
            raise SaysoError(f"The page cannot use port {port}: {error.strerror}. Change web.port.") from None
        events.notify(f"Port {USUAL_PORT} is taken, so the page and the overlay have another this time.")
        return listen(HOST, 0)


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """Ctrl-C belongs to the conversation."""
        return nullcontext()


@asynccontextmanager
async def _serving(site: ASGIApp, listener: socket.socket) -> AsyncIterator[None]:
    config = uvicorn.Config(
        site,
        ws="websockets-sansio",
        ws_max_size=LARGEST_REQUEST_BYTES,
        ws_per_message_deflate=False,
        ws_ping_interval=None,
        lifespan="off",
        proxy_headers=False,
        log_config=None,
        log_level="error",  # Lower levels would print addresses, and so the token.
        timeout_graceful_shutdown=1,
    )
    await asyncio.to_thread(config.load)
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await serving

"""One browser's connection.

The page says `{"do": "next"}` when it is ready for news, and gets one message of all that has changed. Any other
request carries a number, `ask`, which comes back as `answer` with a `result` or an `error`.
"""

import asyncio
import json
from contextlib import suppress
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from sayso.core.errors import SaysoError
from sayso.core.tasks import beside
from sayso.web.board import Board
from sayso.web.controls import Controls

AVATAR_TOPICS = ("face", "mouth", "ear")
OVERLAY_TOPICS = (*AVATAR_TOPICS, "caption")
CONVERSATION_TOPICS = ("status", "first_line", "lines", "partial")
PAGE_TOPICS = (*AVATAR_TOPICS, *CONVERSATION_TOPICS, "plans", "jobs", "runs", "forgettings", "newest_memory")


class Visit:
    """With no controls it is the overlay, which sees only the avatar and can ask for nothing."""

    def __init__(self, socket: WebSocket, board: Board, controls: Controls | None) -> None:
        self._socket, self._board, self._controls = socket, board, controls
        self._ready = asyncio.Event()
        self._holding_key = False
        self._answering: set[asyncio.Task[None]] = set()

    async def run(self) -> None:
        await self._socket.accept()
        with self._board.viewing():
            if self._controls:
                await self._controls.look()  # so that what was forgotten a moment ago is not shown
            async with beside(self._send_news()):
                await self._take_requests()
        if self._controls and self._holding_key:
            await self._controls.obey({"do": "key", "key": "cancel"})

    async def _send_news(self) -> None:
        seen: dict[str, Any] = {}
        while await self._ready.wait():
            self._ready.clear()
            news = await self._board.news(PAGE_TOPICS if self._controls else OVERLAY_TOPICS, seen)
            known = {id(line) for line in seen.get("lines", ())} if "lines" in news else ()
            seen |= news
            if "lines" in news:
                news["lines"] = [line for line in news["lines"] if id(line) not in known]
            await self._send({"news": news})

    async def _take_requests(self) -> None:
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            try:
                request = json.loads(message.get("text") or "")
            except (ValueError, RecursionError):
                request = None
            match request:
                case {"do": "next"}:
                    self._ready.set()
                case {"do": verb, "ask": int()} if self._controls:
                    if verb == "key":
                        self._holding_key = request.get("key") == "down"
                    # Each has a task, so that Stop never waits for a plan. They start in the order that they came.
                    task = asyncio.create_task(self._answer(self._controls, request))
                    self._answering.add(task)
                    task.add_done_callback(self._answering.discard)
                case _:
                    await self._send({"error": "Sayso does not know that request."})

    async def _answer(self, controls: Controls, request: dict[str, Any]) -> None:
        try:
            answer = {"result": await controls.obey(request)}
        except (SaysoError, OSError) as error:
            answer = {"error": str(error)}
        await self._send({"answer": request["ask"], **answer})

    async def _send(self, message: dict[str, Any]) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # The browser has left, as `_take_requests` will find.
            await self._socket.send_text(json.dumps(message))

"""Drives a Live2D model in VTube Studio, through its WebSocket API."""

import asyncio
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from sayso.core import folders
from sayso.web.board import Board

PLUGIN = {"pluginName": "Sayso", "pluginDeveloper": "The Sayso project"}
TOKEN_FILE = "vtube-studio-token"
DENIED = 50
RETRY_S = 3
# VTube Studio takes a parameter back if it has had no value for a second.
REPEAT_S = 0.5
PARTING_S = 0.3
SMILES = {"happy": 1.0, "sorry": 0.0}


class Refusal(Exception):
    def __init__(self, error: Mapping[str, Any]) -> None:
        super().__init__(error.get("message"))
        self.number = error.get("errorID")


async def drive(url: str, expressions: Mapping[Any, str], board: Board, notify: Callable[[str], None]) -> None:
    """Keeps trying, since VTube Studio may start later or restart. The same trouble is reported once."""
    reported = ""
    while True:
        try:
            async with connect(
                url, proxy=None, compression=None, ping_interval=None, close_timeout=PARTING_S
            ) as socket:
                studio = Studio(socket, expressions)
                if not await studio.sign_in():
                    notify("VTube Studio did not allow Sayso in. It will ask again at the next start.")
                    return
                with board.viewing():
                    await studio.follow(board)
        except Refusal as refusal:
            trouble = f"VTube Studio refused: {refusal}"
        except (OSError, WebSocketException):
            trouble = f'VTube Studio is not answering at {url}. Start it, and turn on "Allow Plugin API access".'
        except (ValueError, LookupError, TypeError):
            trouble = f"What answers at {url} is not VTube Studio."
        if trouble != reported:
            notify(reported := trouble)
        await asyncio.sleep(RETRY_S)


class Studio:
    def __init__(self, socket: ClientConnection, expressions: Mapping[Any, str]) -> None:
        self._socket, self._expressions = socket, expressions
        self._look = self._worn = ""

    async def sign_in(self) -> bool:
        """With no valid token, VTube Studio asks the user. False if they say no."""
        path = folders.made_home() / TOKEN_FILE
        await asyncio.to_thread(path.touch, 0o600)
        token = (await asyncio.to_thread(path.read_text, "utf-8")).strip()
        if token and await self._accepts(token):
            return True
        try:
            token = (await self._ask("AuthenticationToken", **PLUGIN))["authenticationToken"]
        except Refusal as refusal:
            if refusal.number == DENIED:
                return False
            raise
        await asyncio.to_thread(path.write_text, token, "utf-8")
        return await self._accepts(token)

    async def follow(self, board: Board) -> None:
        try:
            while True:
                seen = dict(board.shown)
                face = seen["face"]
                values = {"MouthOpen": seen["mouth"], "MouthSmile": SMILES.get(face["mood"], 0.5)}
                parameters = [{"id": name, "value": value} for name, value in values.items()]
                await self._ask("InjectParameterData", faceFound=True, mode="set", parameterValues=parameters)
                await self._wear(_look(face))
                with suppress(TimeoutError):
                    async with asyncio.timeout(REPEAT_S):
                        await board.news(("face", "mouth"), seen)
        finally:
            # The user may have no hotkey that would take the expression off. A failure must not undo a cancellation.
            with suppress(Exception):
                async with asyncio.timeout(PARTING_S):
                    await self._take_off()

    async def _wear(self, look: str) -> None:
        if look == self._look:
            return
        self._look = look
        with suppress(Refusal):  # The user may load another model at any moment.
            await self._take_off()
        wanted = self._expressions.get(look, look).casefold()
        for expression in (await self._ask("ExpressionState", details=False))["expressions"]:
            if wanted in (expression["name"].casefold(), expression["file"].casefold()) and not expression["active"]:
                self._worn = expression["file"]
                await self._ask("ExpressionActivation", expressionFile=self._worn, active=True)

    async def _take_off(self) -> None:
        if worn := self._worn:
            self._worn = ""
            await self._ask("ExpressionActivation", expressionFile=worn, active=False)

    async def _accepts(self, token: str) -> bool:
        return bool((await self._ask("Authentication", **PLUGIN, authenticationToken=token))["authenticated"])

    async def _ask(self, what: str, **data: object) -> Any:
        request = {"apiName": "VTubeStudioPublicAPI", "apiVersion": "1.0", "messageType": f"{what}Request"}
        await self._socket.send(json.dumps(request | {"data": data}))
        response = json.loads(await self._socket.recv())
        if response["messageType"] == "APIError":
            raise Refusal(response["data"])
        return response["data"]


def _look(face: Mapping[str, Any]) -> str:
    if face["state"] in ("listening", "thinking"):
        return str(face["state"])
    return "muted" if face["muted"] and face["mood"] == "calm" else str(face["mood"])

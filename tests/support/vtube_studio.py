"""VTube Studio's API on loopback, as github.com/DenchiSoft/VTubeStudio describes it."""

import json
import secrets
import time
from contextlib import asynccontextmanager, suppress

from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

HEADER = {"apiName": "VTubeStudioPublicAPI", "apiVersion": "1.0"}
PARAMETERS = ("MouthOpen", "MouthSmile", "FaceAngleX")
SUFFIX = ".exp3.json"


class ApiError(Exception):
    pass


class VTubeStudio:
    def __init__(self, expressions=(), allows=True):
        self.active = {name + SUFFIX: False for name in expressions}
        self.allows, self.popups = allows, 0
        self.tokens = {}
        self.injected = []

    @asynccontextmanager
    async def running(self, port=0):
        async with serve(self._session, "127.0.0.1", port) as server:
            self.port = server.sockets[0].getsockname()[1]
            self.url = f"ws://127.0.0.1:{self.port}"
            yield self

    @property
    def worn(self):
        return [file.removesuffix(SUFFIX) for file, active in self.active.items() if active]

    async def _session(self, socket):
        session = {}
        with suppress(ConnectionClosed):
            async for message in socket:
                request = json.loads(message)
                assert HEADER.items() <= request.items()
                try:
                    data = self._answer(request["messageType"], request.get("data"), session)
                    kind = request["messageType"].replace("Request", "Response")
                except ApiError as error:
                    kind, data = "APIError", {"errorID": error.args[0], "message": error.args[1]}
                stamps = {"timestamp": int(time.time() * 1000), "requestID": request.get("requestID", "generated")}
                await socket.send(json.dumps(HEADER | stamps | {"messageType": kind, "data": data}))

    def _answer(self, kind, data, session):
        match kind:
            case "AuthenticationTokenRequest":
                plugin = data["pluginName"], data["pluginDeveloper"]
                assert all(3 <= len(name) <= 32 for name in plugin)
                self.popups += 1
                if not self.allows:
                    raise ApiError(50, "The user denied access.")
                self.tokens[token := secrets.token_hex(32)] = plugin
                return {"authenticationToken": token}
            case "AuthenticationRequest":
                token = data["authenticationToken"]
                if valid := self.tokens.get(token) == (data["pluginName"], data["pluginDeveloper"]):
                    session["token"] = token
                return {"authenticated": valid, "reason": ""}
            case _ if "token" not in session:
                raise ApiError(8, "Not authenticated.")
            case _ if session["token"] not in self.tokens:
                raise ApiError(50, "The user denied access.")
            case "InjectParameterDataRequest":
                values = {each["id"]: each["value"] for each in data["parameterValues"]}
                assert data.get("mode", "set") in ("set", "add") and values.keys() <= set(PARAMETERS)
                self.injected.append(values)
                return {}
            case "ExpressionStateRequest":
                found = [{"name": f.removesuffix(SUFFIX), "file": f, "active": on} for f, on in self.active.items()]
                return {"modelLoaded": bool(found), "expressions": found}
            case "ExpressionActivationRequest":
                assert data["expressionFile"] in self.active
                self.active[data["expressionFile"]] = data["active"]
                return {}
        raise ApiError(7, "Unknown request type.")

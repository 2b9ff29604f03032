"""The addresses that the server answers. Its files are read once, at the start."""

import html
import json
from pathlib import Path
from string import Template

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route, Router, WebSocketRoute
from starlette.types import ASGIApp
from starlette.websockets import WebSocket

from sayso.core.errors import SaysoError
from sayso.core.language import in_users_script, language
from sayso.web.access import Access, Role, guarded
from sayso.web.board import Board
from sayso.web.controls import Controls
from sayso.web.visit import Visit

STATIC = Path(__file__).parent / "static"
# Not from `mimetypes`, which on Windows takes them from a registry that is often wrong.
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def build_site(access: Access, board: Board, controls: Controls, tag: str) -> ASGIApp:
    spoken = language(tag)
    labels = {key: in_users_script(text, tag) for key, text in spoken.data["page"].items() if isinstance(text, str)}
    assets = {path.name: (path.read_bytes(), TYPES[path.suffix]) for path in STATIC.iterdir() if path.suffix in TYPES}
    documents = {role: _document(role, token, spoken.locale, labels) for role, token in access.tokens.items()}

    async def document(request: Request) -> Response:
        return HTMLResponse(documents[request.scope["role"]])

    async def asset(request: Request) -> Response:
        content, kind = assets.get(request.path_params["name"], (b"", None))
        return Response(content, 200 if kind else 404, media_type=kind)

    async def whole_plan(request: Request) -> Response:
        if request.scope["role"] != "page":
            return Response(status_code=403)
        try:
            return PlainTextResponse(await controls.whole_plan(request.path_params["plan"]))
        except SaysoError as error:
            return PlainTextResponse(str(error), 404)

    async def visit(socket: WebSocket) -> None:
        await Visit(socket, board, controls if socket.scope["role"] == "page" else None).run()

    routes = [
        Route("/", document),
        Route("/plans/{plan:int}", whole_plan),
        Route("/{token}/{name}", asset),
        WebSocketRoute("/socket", visit),
    ]
    return guarded(Router(routes, redirect_slashes=False), access, labels["refused"])


def _document(role: Role, token: str, locale: str, labels: dict[str, str]) -> str:
    values = labels | {"assets": f"/{token}", "locale": locale.replace("_", "-"), "labels": json.dumps(labels)}
    return Template((STATIC / f"{role}.html").read_text(encoding="utf-8")).substitute(
        {key: html.escape(value) for key, value in values.items()},
        avatar=(STATIC / "avatar.svg").read_text(encoding="utf-8"),
    )

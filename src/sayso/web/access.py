"""Who may reach the page: whoever holds a token, by a loopback name, and from no other site.

There is no cookie, since a browser would send it to every other server on this machine. Each address carries the
token instead.
"""

import hmac
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

Role = Literal["page", "overlay"]
HOST = "127.0.0.1"

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Access:
    port: int
    tokens: Mapping[Role, str]

    def link(self, role: Role) -> str:
        return f"http://{HOST}:{self.port}/?token={self.tokens[role]}"

    def role(self, connection: HTTPConnection) -> Role | None:
        """None for a stranger."""
        host, origin = connection.headers.get("host", "").lower(), connection.headers.get("origin")
        name, _, port = host.partition(":")
        if (
            name not in (HOST, "localhost")
            or (port or "80") != str(self.port)
            or origin not in (None, f"http://{host}")
        ):
            return None
        # Scripts and styles have it in their path, where their relative imports inherit it.
        given = connection.query_params.get("token") or connection.scope["path"].partition("/")[2].partition("/")[0]
        return next((role for role, token in self.tokens.items() if _same(given, token)), None)


def guarded(app: ASGIApp, access: Access, refusal: str) -> ASGIApp:
    """Puts the visitor's role in the scope."""

    async def admit(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        if role := access.role(HTTPConnection(scope)):
            await app({**scope, "role": role}, receive, send_protected)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse(refusal, 403)(scope, receive, send_protected)

    return admit


def _same(given: str, token: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), token.encode())

"""The server as a web application, for those who hold the token and for no web page."""

import hmac
from typing import Any

from mcp.server import Server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

MAX_BODY_BYTES = 16 * 1024 * 1024
THIS_MACHINE = ("127.0.0.1", "localhost", "[::1]")


def web_app(server: Server[Any], token: str, *, loopback: bool) -> ASGIApp:
    hosts = [f"{host}{port}" for host in THIS_MACHINE for port in ("", ":*")]
    security = TransportSecuritySettings(
        allowed_origins=[f"http://{host}" for host in hosts],
        allowed_hosts=hosts,
        validate_host=loopback,  # On a network, the names by which it is reached are not known.
    )
    app = server.streamable_http_app(transport_security=security, max_request_body_size=MAX_BODY_BYTES)
    refusal = PlainTextResponse(
        "Send the token that `sayso mcp token` prints, as `Authorization: Bearer TOKEN`.",
        401,
        {"WWW-Authenticate": "Bearer"},
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        allowed = scope["type"] == "lifespan" or _holds(token, Headers(scope=scope))
        await (app if allowed else refusal)(scope, receive, send)

    return guarded


def _holds(token: str, headers: Headers) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), token.encode())

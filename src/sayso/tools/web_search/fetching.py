"""Fetching a page that a stranger chose, from public addresses only.

A name is looked up once, and the connection goes to the very address that was checked, so a second answer from DNS
changes nothing. Each redirect starts over. No proxy is used, since it would look the name up again.
"""

import asyncio
import functools
import socket
import ssl
from contextlib import aclosing, suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2
import psutil

from sayso.tools._decoding import decoded

HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; Sayso)", "Accept-Encoding": "gzip"}
MAX_BYTES = 5_000_000  # after decompression
MAX_REDIRECTS = 5
PAGE_S = 5
CONNECT_S = 2
READABLE = ("text/html", "application/xhtml+xml", "text/plain")
_GLOBAL_UNICAST, _NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")


class Unread(Exception):
    """Why a page was not read."""


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if address not in _GLOBAL_UNICAST or address.sixtofour or address.teredo:
            return False
    return address.is_global and not address.is_multicast and not _is_near(address)


def _is_near(address: IPv4Address | IPv6Address) -> bool:
    """This computer may have a global address, and with IPv6 so has every device in the house."""
    prefix = {socket.AF_INET: 32, socket.AF_INET6: 64}
    own = (each for interface in psutil.net_if_addrs().values() for each in interface if each.family in prefix)
    return any(address in ip_network((each.address.partition("%")[0], prefix[each.family]), False) for each in own)


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


@functools.cache
def certificates() -> ssl.SSLContext:
    """Loading them takes longer than a request."""
    return httpx2.create_ssl_context()


def transport() -> httpx2.AsyncBaseTransport:
    return httpx2.AsyncHTTPTransport(verify=certificates())


async def fetch(link: str) -> tuple[str, str]:
    """The page's content type and text."""
    try:
        async with asyncio.timeout(PAGE_S):
            url = httpx2.URL(link)
            for _ in range(MAX_REDIRECTS + 1):
                # A connection of its own: one that is kept would vouch for another name at the same address.
                async with transport() as connection, aclosing(await _request(url, connection)) as reply:
                    if not reply.has_redirect_location:
                        return await _page(reply)
                    url = url.join(reply.headers["Location"])
    except TimeoutError:
        raise Unread("too slow") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, LookupError):
        raise Unread("unreachable") from None
    raise Unread("too many redirects")


async def _request(url: httpx2.URL, connection: httpx2.AsyncBaseTransport) -> httpx2.Response:
    if url.scheme not in ("http", "https") or not url.host or not 0 < (url.port or 80) < 65536:
        raise Unread("not a web address")
    host = url.raw_host.decode()
    addresses = await resolve(host)
    if not all(is_public(ip_address(address)) for address in addresses):
        raise Unread("private address")
    headers = HEADERS | {"Host": url.netloc.decode()}
    extensions = {"sni_hostname": host, "timeout": {"connect": CONNECT_S}}
    for address in addresses:
        request = httpx2.Request("GET", url.copy_with(host=address), headers=headers, extensions=extensions)
        with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
            return await connection.handle_async_request(request)
    raise Unread("unreachable")


async def _page(reply: httpx2.Response) -> tuple[str, str]:
    if not reply.is_success:
        raise Unread(f"status {reply.status_code}")
    if not (kind := reply.headers.get("Content-Type", "").lower()).startswith(READABLE):
        raise Unread("not text")
    return kind, await text_of(reply)


async def text_of(reply: httpx2.Response) -> str:
    """The whole of a streamed reply, unless it is too large."""
    body = bytearray()
    async for chunk in reply.aiter_bytes():
        body += chunk
        if len(body) > MAX_BYTES:
            raise Unread("too large")
    if reply.charset_encoding:
        return body.decode(reply.charset_encoding, errors="replace")
    if (text := decoded(bytes(body), html=True)) is None:
        raise Unread("unknown encoding")
    return text

"""Who gets in, and what the server does with odd requests and a browser that stalls."""

import asyncio
import json
from urllib.parse import urlsplit

import httpx2
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from sayso.core import events as told
from sayso.core.errors import SaysoError
from sayso.core.listening import listen
from sayso.web import serving
from tests.support.page import served


def socket_of(url, **options):
    return connect(url.replace("http:", "ws:").replace("/?", "/socket?"), proxy=None, **options)


async def exchange(socket, request):
    await socket.send(request if isinstance(request, str | bytes) else json.dumps(request))
    return json.loads(await socket.recv())


async def test_only_the_token_from_the_page_itself_gets_in():
    async with served() as sayso, httpx2.AsyncClient(trust_env=False) as client:
        root, token = sayso.url.split("?token=")
        port = urlsplit(root).port
        page = await client.get(sayso.url)
        assert "default-src 'none'" in page.headers["content-security-policy"] and "set-cookie" not in page.headers
        assert (await client.get(f"{root}{token}/page.js")).headers["content-type"].startswith("text/javascript")
        assert (await client.get(f"{root}{token}/..%2Fsite.py")).status_code == 404
        assert (await client.get(sayso.url, headers={"Host": f"localhost:{port}"})).status_code == 200

        for address in (
            root,
            f"{root}?token=",
            f"{root}?token=é",
            sayso.url[:-1],
            f"{root}x/page.js",
            f"{root}plans/1",
        ):
            assert (await client.get(address)).status_code == 403
        for headers in ({"Host": f"other.example:{port}"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}):
            assert (await client.get(sayso.url, headers=headers)).status_code == 403
        for url, origin in ((f"{root}?token=wrong", None), (sayso.url, "http://other.example")):
            with pytest.raises(InvalidStatus, match="403"):
                await socket_of(url, origin=origin)


async def test_the_overlay_keeps_its_link_and_can_only_watch():
    async with served() as earlier:
        pass
    async with served() as sayso, socket_of(sayso.overlay_url) as socket, httpx2.AsyncClient(trust_env=False) as client:
        assert urlsplit(sayso.overlay_url).query == urlsplit(earlier.overlay_url).query
        assert urlsplit(sayso.url).query != urlsplit(earlier.url).query
        assert (await exchange(socket, {"do": "next"}))["news"].keys() == {"face", "mouth", "ear", "caption"}
        assert "error" in await exchange(socket, {"do": "mute", "on": True, "ask": 1})
        assert not sayso.talk.gate.holds
        assert (await client.get(sayso.overlay_url.replace("/?", "/plans/1?"))).status_code == 403


async def test_a_bad_request_gets_an_error_and_the_connection_lives():
    requests = [
        *("", "[", "[" * 100_000, "null", b"\xff", {"do": "type"}),
        {"do": "type", "text": "x" * 20_001, "ask": 1},
        {"do": "type", "text": 5, "ask": 1},
        {"do": "settle", "plan": 10**30, "approved": True, "ask": 1},
        {"do": "undo", "run": "", "ask": 1},
        {"do": "forget", "turn": " ", "ask": 1},
    ]
    async with served() as sayso, socket_of(sayso.url) as socket:
        for request in requests:
            assert (await exchange(socket, request))["error"]
        assert (await exchange(socket, {"do": "earlier", "before": -(10**30), "ask": 2}))["result"] == []
        assert (await exchange(socket, {"do": "search", "query": '"\ud83d* AND (', "ask": 3}))["result"] == []


async def test_a_stalled_browser_is_sent_nothing_and_then_only_the_latest():
    async with served() as sayso, socket_of(sayso.url) as socket:
        await exchange(socket, {"do": "next"})
        for number in range(3000):
            sayso.talk.events.notify(str(number))
            await asyncio.sleep(0)
        sayso.talk.events.publish(told.Partial("now"))
        news = (await exchange(socket, {"do": "next"}))["news"]
        assert news["partial"] == "now"
        assert [line["text"] for line in news["lines"]] == [str(number) for number in range(2940, 3000)]


async def test_a_taken_port_is_an_error_only_if_the_user_chose_it(monkeypatch):
    with listen("127.0.0.1", 0) as other:
        port = other.getsockname()[1]
        with pytest.raises(SaysoError, match=f"port {port}"):
            async with served(port=port):
                pass
        monkeypatch.setattr(serving, "USUAL_PORT", port)
        async with served(port=None) as sayso:
            assert urlsplit(sayso.url).port != port

"""Where queries go: the user's SearXNG alone, or else DuckDuckGo, with Wikipedia for when it turns Sayso away."""

import asyncio
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from urllib.parse import parse_qs, quote, urlsplit

import httpx2

from sayso.core.language import language_of
from sayso.engines.chat.endpoint import is_private
from sayso.tools import _html
from sayso.tools._problem import Problem
from sayso.tools.web_search.fetching import HEADERS, Unread, certificates, text_of

DUCKDUCKGO = "https://html.duckduckgo.com/html/"
WIKIPEDIA = "https://{language}.wikipedia.org"
TIMEOUT_S = 6


@dataclass(frozen=True)
class Hit:
    title: str
    url: str
    excerpt: str


async def search(query: str, searxng_url: str | None) -> tuple[str, list[Hit]]:
    """The name of the engine that answered, and its hits."""
    if searxng_url:
        return "SearXNG", await _searxng(query, searxng_url)
    try:
        return "DuckDuckGo", await _duckduckgo(query)
    except Problem:
        with suppress(Problem):
            if hits := await _wikipedia(query):
                return "Wikipedia", hits
        raise


async def _searxng(query: str, server: str) -> list[Hit]:
    with _asking("SearXNG"):
        status, reply = await _get(
            f"{server.rstrip('/').removesuffix('/search')}/search", {"q": query, "format": "json"}
        )
        if status == httpx2.codes.FORBIDDEN:
            raise Problem("searxng_json_off")
        found = json.loads(reply)
        if not found["results"] and found.get("unresponsive_engines"):
            raise ValueError("its engines did not answer")
        links = (each for each in found["results"] if each.get("url"))
        return [Hit(str(each.get("title") or ""), str(each["url"]), str(each.get("content") or "")) for each in links]


async def _duckduckgo(query: str) -> list[Hit]:
    with _asking("DuckDuckGo"):
        _, reply = await _get(DUCKDUCKGO, {"q": query})
        page, hits = _html.parse(reply), []
        for result in page.xpath("//div[h2 and a/@href]"):
            link = urlsplit(href := result.xpath("string(a/@href)"))
            # Its links go through a redirect of its own, and those of advertisements through y.js.
            url = parse_qs(link.query).get("uddg", [href])[0] if link.hostname == "duckduckgo.com" else href
            if "duckduckgo.com/y.js" not in url:
                hits.append(Hit(_html.text_of(result.find("h2")), url, _html.text_of(result.find("a"))))
        if not hits and not page.xpath("//*[contains(@class, 'no-results')]"):
            raise ValueError("it sent a challenge, or its page has changed")
        return hits


async def _wikipedia(query: str) -> list[Hit]:
    site = WIKIPEDIA.format(language=language_of(query, "en").code)
    with _asking("Wikipedia"):
        _, reply = await _get(f"{site}/w/rest.php/v1/search/page", {"q": query, "limit": "5"})
        return [
            Hit(page["title"], f"{site}/wiki/{quote(page['key'])}", _html.text_of(_html.parse(page["excerpt"] or "")))
            for page in json.loads(reply)["pages"]
        ]


async def _get(url: str, query: Mapping[str, str]) -> tuple[int, str]:
    by_proxy = not is_private(httpx2.URL(url).host)
    client = httpx2.AsyncClient(headers=HEADERS, timeout=None, verify=certificates(), trust_env=by_proxy)
    async with asyncio.timeout(TIMEOUT_S), client, client.stream("GET", url, params=query) as reply:
        return reply.status_code, await text_of(reply)


@contextmanager
def _asking(engine: str) -> Iterator[None]:
    try:
        yield
    except (TimeoutError, httpx2.TransportError, httpx2.InvalidURL):
        raise Problem("search_down", engine=engine) from None
    except (httpx2.HTTPError, Unread, ValueError, LookupError, TypeError, AttributeError):
        raise Problem("search_failed", engine=engine) from None

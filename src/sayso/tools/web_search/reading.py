"""From a query to what its sources say about it."""

import asyncio
import re
from dataclasses import dataclass
from itertools import islice

from sayso.config.web_search import WebSearchSettings
from sayso.tools import _html
from sayso.tools._passages import LENGTH, Passage, best_first, cut, one_line, sought
from sayso.tools._problem import Problem
from sayso.tools.web_search.engines import Hit, search
from sayso.tools.web_search.fetching import Unread, fetch

SOURCES = 5
PASSAGES_KEPT = 2  # of each page
PASSAGES_READ = 500
_WEB_ADDRESS = re.compile(r"https?://(?:[^/?#@\s]*@)?(?:www\.)?([^/?#@\s]+)\S{0,2000}", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    title: str
    site: str
    url: str
    text: str
    unread: str | None  # why the text is only the search engine's excerpt


async def research(query: str, settings: WebSearchSettings) -> tuple[str, list[Source]]:
    engine, hits = await search(query, settings.searxng_url)
    by_url = {hit.url: hit for hit in hits if hit.url.isprintable() and _WEB_ADDRESS.fullmatch(hit.url)}
    if not (hits := list(by_url.values())[: max(SOURCES, settings.pages)]):
        raise Problem("no_results")
    terms = sought(query)
    return engine, await asyncio.gather(*(_source(hit, terms, at < settings.pages) for at, hit in enumerate(hits)))


async def _source(hit: Hit, terms: set[str], read: bool) -> Source:
    texts, unread = [one_line(hit.excerpt)[:LENGTH]], None if read else "not among the top pages"
    try:
        texts += await _read(hit.url, terms) if read else []
    except Unread as reason:
        unread = str(reason)
    site = _WEB_ADDRESS.sub(r"\1", hit.url)
    return Source(one_line(hit.title)[:200], site, hit.url, "\n".join(filter(None, texts)), unread)


async def _read(url: str, terms: set[str]) -> list[str]:
    kind, text = await fetch(url)
    paragraphs = _html.paragraphs(text, main_only=True) if "html" in kind else map(Passage, text.split("\n\n"))
    if not (passages := list(islice(cut(paragraphs), PASSAGES_READ))):
        raise Unread("no text")
    return [passages[at].text for at in (best_first(passages, terms) or [0])[:PASSAGES_KEPT]]

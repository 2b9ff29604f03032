"""The readable text of a web page."""

from collections.abc import Mapping
from typing import Any

from lxml import etree

from sayso.tools._passages import Passage, one_line

HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
BLOCKS = HEADINGS | {"p", "div", "li", "tr", "dt", "dd", "pre", "blockquote", "section", "article", "main", "title"}
UNREAD = {"script", "style", "noscript", "template", "svg", "nav", "select", "button", "iframe"}
GAPS = {"br", "td", "th"}


def parse(html: str, reader: object = None) -> Any:
    # As bytes, since lxml refuses a string that declares an encoding.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, target=reader)
    root = etree.fromstring(html.encode(errors="replace"), parser)
    return etree.Element("html") if root is None else root


def text_of(element: Any) -> str:
    return one_line("".join(element.itertext()))


def paragraphs(html: str, main_only: bool = False) -> list[Passage]:
    """With `main_only`, those in the page's main part, if it marks one."""
    reader = _Reader()
    parse(html, reader)
    return (main_only and reader.main) or reader.paragraphs


class _Reader:
    """Takes the parser's events. A tree would take minutes to build from a tag with enough attributes."""

    def __init__(self) -> None:
        self.paragraphs: list[Passage] = []
        self.main: list[Passage] = []
        self._heading = ""
        self._pieces: list[str] = []
        self._open = [(False, False)]  # for each element: whether it is unread, and in the main part

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._edge(tag)
        unread, main = self._open[-1]
        unread = unread or tag in UNREAD or "hidden" in attributes
        self._open.append((unread, main or "main" in (tag, attributes.get("role"))))

    def data(self, text: str) -> None:
        if not self._open[-1][0]:
            self._pieces.append(text)

    def end(self, tag: str) -> None:
        if tag in HEADINGS:
            self._heading = one_line("".join(self._pieces))[:200]
        self._edge(tag)
        self._open.pop()

    def close(self) -> None:
        self._edge("p")

    def _edge(self, tag: str) -> None:
        if tag in GAPS:
            self._pieces.append(" ")
        elif tag in BLOCKS and self._pieces:
            text, self._pieces = "".join(self._pieces), []
            if text.strip():
                self.paragraphs.append(Passage(text, heading=self._heading))
                self.main += self.paragraphs[-1:] if self._open[-1][1] else []

"""The readable text of a web page."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from sayso.tools._passages import Passage, one_line

HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
BLOCKS = HEADINGS | {"p", "div", "li", "tr", "dt", "dd", "pre", "blockquote", "section", "article", "caption", "title"}
UNREAD = {"script", "style", "noscript", "template", "svg", "nav", "select", "button", "iframe"}
GAPS = {"br", "td", "th"}


def parse(html: str) -> Any:
    # As bytes, since lxml refuses a string that declares an encoding.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(html.encode(errors="replace"), parser)
    return etree.Element("html") if root is None else root


def text_of(element: Any) -> str:
    return one_line("".join(element.itertext()))


def paragraphs(root: Any) -> Iterator[Passage]:
    heading = ""
    pieces: list[str] = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if element.tag in BLOCKS and pieces:
            text, pieces = one_line("".join(pieces)), []
            heading = text[:200] if event == "end" and element.tag in HEADINGS else heading
            yield Passage(text, heading=heading)
        if event == "end":
            pieces.append((" " if element.tag in GAPS else "") + (element.tail or ""))
        elif element.tag in UNREAD or "hidden" in element.attrib:
            walk.skip_subtree()
        elif element.text:
            pieces.append(element.text)
    yield Passage("".join(pieces), heading=heading)

"""The paragraphs of each kind of document, with the place of each."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from typing import BinaryIO

import pypdfium2
from lxml import etree

from sayso.memory.words import UNSPACED
from sayso.tools import _html
from sayso.tools._decoding import decoded
from sayso.tools._passages import Passage, one_line

MAX_TEXT = 50_000_000  # characters; also the bytes of a text file, or of the XML in a DOCX
PAGES_AT_ONCE = 500  # PDFium keeps what it has parsed until the document is closed.
_DOCX_PARTS = r"word/(document\d*|styles|footnotes|endnotes)\.xml"
_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
_OLE = b"\xd0\xcf\x11\xe0"  # an encrypted DOCX, or a file of Word 97
# PDFium marks a hyphen at the end of a line. It is dropped, except as in "COVID-19".
_REAL_HYPHEN = re.compile("[\x02\ufffe](?=[0-9A-ZА-Я])")
_WRAPPED_UNSPACED = re.compile(f"(?<=[{UNSPACED}])\\s*\n\\s*(?=[{UNSPACED}])")


class Unreadable(Exception):
    """Holds the name of the message that says why."""


def paragraphs(file: BinaryIO, suffix: str) -> Iterator[Passage]:
    start = file.read(8)
    file.seek(0)
    if not start:
        raise Unreadable("document_empty")
    if suffix == ".pdf" or start.startswith(b"%PDF-"):
        return _pdf(file)
    if suffix == ".docx":
        if start.startswith(_OLE):
            raise Unreadable("document_locked")
        return _docx(file)
    if start.startswith((b"PK\3\4", b"{\\rtf", _OLE)):
        raise Unreadable("document_unknown")
    if len(content := file.read(MAX_TEXT + 1)) > MAX_TEXT:
        raise Unreadable("document_too_large")
    html = suffix in (".html", ".htm", ".xhtml")
    if (text := decoded(content, html)) is None or "\0" in text:
        raise Unreadable("document_unknown" if b"\0" in content else "document_encoding")
    return iter(_html.paragraphs(text)) if html else _plain(text, markdown=suffix in (".md", ".markdown"))


def _pdf(file: BinaryIO) -> Iterator[Passage]:
    done, count = 0, 1
    try:
        while done < count:
            with pypdfium2.PdfDocument(file) as document:
                count = len(document)
                for number in range(done, min(done + PAGES_AT_ONCE, count)):
                    with closing(document[number]) as page:
                        text = page.get_textpage().get_text_bounded()
                    yield Passage(_WRAPPED_UNSPACED.sub("", _REAL_HYPHEN.sub("-", text)), page=number + 1)
            done += PAGES_AT_ONCE
    except pypdfium2.PdfiumError as error:
        raise Unreadable("document_locked" if error.err_code in _LOCKED else "document_broken") from None


def _docx(file: BinaryIO) -> Iterator[Passage]:
    """A DOCX has pages only if Word has noted where they broke. Deleted text has a tag of its own, and is left out."""
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
    try:
        with zipfile.ZipFile(file) as archive:
            parts = [each for each in archive.infolist() if re.fullmatch(_DOCX_PARTS, each.filename)]
            if sum(part.file_size for part in parts) > MAX_TEXT:
                raise Unreadable("document_too_large")
            trees = {part.filename: etree.fromstring(archive.read(part), parser) for part in parts}
        body = next(tree for name, tree in trees.items() if "document" in name)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, etree.XMLSyntaxError, StopIteration):
        raise Unreadable("document_broken") from None
    # A style's id is in the language of the Word that made it; its name is always English.
    titles = {
        _attribute(name.getparent(), "styleId")
        for tree in trees.values()
        for name in tree.iterfind("{*}style/{*}name")
        if _attribute(name, "val").lower().startswith(("heading", "title"))
    }
    page = 1 if body.find(".//{*}lastRenderedPageBreak") is not None else None
    heading = ""
    for block in _blocks(body):
        text, style = "", block.find("{*}pPr/{*}pStyle")
        if style is not None and _attribute(style, "val") in titles:
            heading = one_line("".join(each.text or "" for each in block.iter("{*}t")))[:200]
        for element in block.iter("{*}t", "{*}tab", "{*}br", "{*}p", "{*}noBreakHyphen", "{*}lastRenderedPageBreak"):
            tag = etree.QName(element).localname
            if tag != "lastRenderedPageBreak":
                text += {"t": element.text or "", "noBreakHyphen": "-"}.get(tag, " ")
            elif page and not (block.tag.endswith("tr") and _in_later_cell(element)):
                yield Passage(text, page, heading)
                text, page = "", page + 1
        yield Passage(text, page, heading)
    for name, tree in trees.items():
        for note in _blocks(tree) if "notes" in name else ():
            yield Passage("".join(each.text or "" for each in note.iter("{*}t")), heading="Notes")


def _blocks(element: etree._Element) -> Iterator[etree._Element]:
    """Paragraphs and table rows, so that a row's cells stay together."""
    for child in element.iterchildren("{*}*"):
        yield from [child] if etree.QName(child).localname in ("p", "tr") else _blocks(child)


def _in_later_cell(page_break: etree._Element) -> bool:
    """A row that runs over a page has the break in each of its cells."""
    cell = next(page_break.iterancestors("{*}tc"), page_break)
    earlier = cell.itersiblings("{*}tc", preceding=True)
    return any(each.find(".//{*}lastRenderedPageBreak") is not None for each in earlier)


def _attribute(element: etree._Element, name: str) -> str:
    return str(element.get(f"{{{etree.QName(element).namespace}}}{name}", ""))


def _plain(text: str, markdown: bool) -> Iterator[Passage]:
    heading, fenced = "", False
    for number, line in enumerate(re.split("\r\n?|\n", text), 1):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if markdown and not fenced and re.match("#{1,6} ", line):
            heading = one_line(line.strip("# "))[:200]
        if line:
            yield Passage(line, heading=heading, line=number)

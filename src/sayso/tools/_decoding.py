"""From bytes to text, without guessing. Detectors confuse the older encodings, and give no sign when they have."""

import charset_normalizer
from charset_normalizer.utils import any_specified_encoding

UNICODE = ["utf_8", "utf_16", "utf_32"]


def decoded(content: bytes, html: bool) -> str | None:
    """None unless it is Unicode, or a page in the encoding that it declares."""
    declared = any_specified_encoding(content) if html else None
    # As in browsers, a page that says Latin-1 means Windows-1252.
    allowed = [*UNICODE, declared.replace("latin_1", "cp1252")] if declared else UNICODE
    text = charset_normalizer.from_bytes(content, cp_isolation=allowed).best()
    return None if text is None else str(text)

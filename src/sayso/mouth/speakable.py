"""What of a model's text is worth reading aloud."""

import re

# Spans that are cut nowhere inside. While text is still arriving, an open one runs to the end.
CODE_BLOCK = r"(?:```(?s:.*?)(?:```|\Z)|~~~(?s:.*?)(?:~~~|\Z))"
INLINE_CODE = r"`[^`\n]*(?:`|\Z)"
LINK = r"!?\[[^\]\n]{0,300}(?:\]\([^)\s]*(?:\)|\Z)|\]?\Z)"
URL = r"(?:https?://|www\.)[!-~]*[A-Za-z0-9/]"
SPAN = "|".join([CODE_BLOCK, INLINE_CODE, LINK, URL])

_EMOJI = "[\U0001f000-\U0001faff\u2600-\u27bf\u2b00-\u2bff\u2300-\u23ff\ufe0f\u200d\u20e3]"
_PATH = r"(?<![\w/])(?:(?:~|\.{1,2}|[A-Za-z]:)?[/\\][\w.-]+[/\\]|[\w.-]+/(?=[\w./-]*\.[a-z]))[\w./\\-]*\w(?::\d+)?"
_REWRITES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        (CODE_BLOCK, " "),
        (r"`([^\W_]+(?: [^\W_]+)?)`|" + INLINE_CODE, r"\1"),  # a plain word or two is a name, not code
        (r"!?\[([^\]\n]*)\]\([^)\s]*\)", r"\1"),
        (f"{URL}|{_PATH}|{_EMOJI}|</?[a-z][^<>\n]*>|[\x00-\x08\x0e-\x1f\ud800-\udfff]", " "),
        (r"^[ \t]*(?:[#>]+|[-+*•](?= )|[-=|: ]{3,}$)", ""),
        (r"(?<=\d) ?\* ?(?=\d)", " × "),
        (r"\*+|~~|(?<!\w)_+|_+(?!\w)", ""),
        (r"[_|\s]+", " "),
        (r" (?=[.,;:!?](?: |$))", ""),
    ]
]


def speakable(text: str) -> str:
    """The text without Markdown, code, links, paths and emoji. Empty if no word is left."""
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip() if any(map(str.isalnum, text)) else ""

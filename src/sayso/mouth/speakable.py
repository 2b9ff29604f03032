"""What of a model's text is worth reading aloud.

The text comes a clause at a time, often cut inside a pair of marks, so a Markdown parser would leave marks in. Each
pattern is bounded or can start only once in a run, so the time is linear in the text.
"""

import html
import re

from sayso.core.language import HAN

# Chinese puts no space between a sentence and the link or path in it.
_LETTER = rf"[^\W{HAN}]"
_PLAIN = rf"(?:{_LETTER}|[.-])"

_TARGET = r"""\((?:[^()\s]|\([^()\s]*+\))*+(?: "[^"\n]{0,300}"?)?"""

# Spans that are cut nowhere inside. While text is still arriving, an open one runs to the end.
CODE_BLOCK = r"(?:```(?s:.*?)(?:```|\Z)|~~~(?s:.*?)(?:~~~|\Z))"
INLINE_CODE = rf"(?:``.*?(?:``|\Z)|(?<!{_LETTER})`[^`\n]*+(?:`|\Z))"
LINK = rf"!?\[[^\[\]\n]{{0,300}}+(?:\]{_TARGET}(?:\)|(?:\([^()\s]*+)?\Z)|\]?\Z)"
URL = (
    rf"(?<![A-Za-z0-9.-])(?i:(?:https?|ftp|file)://|www\.|[a-z0-9.-]{{1,60}}\.(?:com|org|net|io|dev|ru|cn)/)"
    rf"(?:[!-~]{{0,9}}?(?:{_LETTER}|/))*+"
)
SPAN = "|".join([CODE_BLOCK, INLINE_CODE, LINK, URL])

_FOLDERS = r"(?:[\w.@+-]{1,100}+[/\\]){0,30}+"
_FILE = r"[\w.-]{1,100}?\.[a-z][a-z0-9.]{0,10}(?<![.])"
_PATH = (
    rf"(?<!{_PLAIN}|[/\\])(?:"
    rf"(?:(?:~|\.\.?|[A-Za-z]:)[/\\]|[/\\]{_PLAIN}++[/\\]){_FOLDERS}(?:{_PLAIN}*{_LETTER}|{_FILE})?"
    rf"|{_PLAIN}++/{_FOLDERS}{_FILE}"
    rf")(?::\d+)*"
)
_PICTURE = (
    "[\U0001f000-\U0001faff\U000e0020-\U000e007f\u2190-\u21ff\u2300-\u23ff\u2500-\u27bf\u2934\u2935\u2b00-\u2bff"
    "©®™‼⁉ℹⓂ〰〽㊗㊙•\ufe0f\u200d\u20e3]"
)
_TAG = r"""<!--(?s:.*?)(?:-->|\Z)|</?[A-Za-z][\w-]*+(?: ++[\w-]++=(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))*+ ?/?>"""
_UNSEEN = "[\u00ad\u200b\u200c\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
_CONTROL = "[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]"
# Stands for what was left out, until it is known whether that parted two numbers.
_GAP = "\0"

_REWRITES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        (_UNSEEN, ""),
        (CODE_BLOCK, _GAP),
        # A number, or a plain word or two, is no code.
        (rf"`([^\W_]++(?: [^\W_]++)?|-?\d++(?:[.,:]\d++)*+%?)`|{INLINE_CODE}", rf"{_GAP}\1{_GAP}"),
        (r"(?<=\w)`(?=\w)", "'"),
        (rf"!?\[([^\[\]\n]*+)\](?:{_TARGET}\)|\[\w*+\])", rf"{_GAP}\1{_GAP}"),
        (rf"\[\^?\d{{1,3}}\]:?|\[[ xX]\]|<(?:{URL})>|{URL}|{_TAG}|{_PATH}|{_PICTURE}|{_CONTROL}", _GAP),
        (r"^(?:[-=|:+ \t]{3,}+$|(?:[ \t]*+(?:#++|>++(?![\d=])|[-+*](?= )))++)", _GAP),
        (r"(?<=\d)(?:\*\*| \*\* )(?=\d)", "^"),
        (r"(?<=\d)(?:\*| \* )(?=\d)", " × "),
        (r"(?<=\d)_(?=\d)", ""),
        (r"(?<=\d)(?:[*_]|~~)++(?=\d)|[|`\n]", _GAP),
        (r"\$([A-Za-z\\][^$]{0,80})\$", r"\1"),  # a formula
        (r"\\(?=\w)", " "),
        (r"\\|\*|~~|\[\]|(?<!\w)_++|(?<!_)_++(?!\w)", ""),
        (rf"(?<=\d)\s*+{_GAP}[\s{_GAP}]*+(?=\d)", ", "),
        (rf"[_\s{_GAP}]+", " "),
        (r" ?\( ?\)| (?=[.,;:!?](?: |$))", ""),
    ]
]


def speakable(text: str) -> str:
    """The text without Markdown, code, links, paths and emoji. Empty if no word is left."""
    text = re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip() if any(map(str.isalnum, text)) else ""


def only_shown(line: str) -> str:
    """Marked as code, so that it is in a reply's text and is not read aloud."""
    return "`" + " ".join(line.split()).replace("`", "'") + "`"

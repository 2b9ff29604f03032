"""Finding tool calls in what a model sent.

The text protocol asks for a fenced block of {"tool": NAME, "arguments": {…}}. Models also write the forms that they
were trained on, or get them wrong. Anything that looks like a call is a Call or a Malformed, and never the answer.
"""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from sayso.engines.chat.protocol import ToolCall
from sayso.mind.goal.terms import Call, Malformed

NAME_KEYS = ("tool", "tool_name", "name", "function", "action")
ARGUMENT_KEYS = ("arguments", "args", "parameters", "params", "input")
MAX_DEPTH = 20
BRACES_TRIED = 8
_OPENING = re.compile(r"[`{]|<[|｜]?(?:tool|function|$)|<[|｜]?[a-z]{1,7}$|\[TOOL", re.IGNORECASE)
_CALL_MARK = (
    r"""<[|｜]?(?:tool[_▁]call|function[=_])|\[TOOL_CALLS\]|```tool|[{,]\s*["'“]?tool(?:_name|_calls?)?["'”]?\s*:"""
)
_DECODER = json.JSONDecoder(strict=False)  # models leave line ends raw in strings


def from_native(call: ToolCall, offered: Collection[str]) -> Call | Malformed:
    return _checked(call.name, call.arguments, offered)


def from_text(text: str, offered: Collection[str]) -> Call | Malformed | None:
    """The first call in the text. None if it is an answer."""
    if not text.strip():
        return Malformed("The reply was empty.")
    names = "|".join(map(re.escape, offered)) or "(?!)"
    named = rf"""\b(?:name|function|action|tool)["'”]?\s*:\s*["'“](?:{names})\b|\A[\s`]*(?:{names})(?:\(|\s*\{{)"""
    marks = list(re.finditer(f"{_CALL_MARK}|{named}", text, re.IGNORECASE))
    if not marks:
        cut_short = text.count("```") % 2 and text.rpartition("```")[2].lower().startswith(("json", "\n{"))
        return Malformed("The JSON block was not finished.") if cut_short else None
    for mark in marks[:2]:  # a tag, then the object in it
        start = mark.start() + 1
        for _ in range(BRACES_TRIED):
            if (start := text.rfind("{", 0, start)) < 0:
                break
            with suppress(ValueError, RecursionError):
                found, end = _DECODER.raw_decode(text, start)
                if end >= mark.end():
                    return _from_object(found, offered)
    return Malformed("The call was not one valid JSON object.")


def certain_prose(text: str) -> str:
    """The start of a reply, up to where a call might begin: all that may be spoken before the reply is whole."""
    opening = _OPENING.search(text)
    return text[: opening.start()] if opening else text


def _from_object(found: dict[str, Any], offered: Collection[str]) -> Call | Malformed:
    name_key = next((key for key in NAME_KEYS if key in found), "")
    beside = {key: value for key, value in found.items() if key != name_key}
    arguments = next((found[key] for key in ARGUMENT_KEYS if key in found), beside)
    return _checked(found.get(name_key), arguments, offered)


def _checked(name: object, arguments: object, offered: Collection[str]) -> Call | Malformed:
    if not isinstance(name, str) or name not in offered:
        return Malformed(f"There is no such tool. The tools are: {', '.join(offered)}.")
    try:
        arguments = _DECODER.decode(arguments.strip() or "{}") if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError) as error:
        return Malformed(f"The arguments of {name} were not valid JSON: {error}.")
    arguments = {} if arguments is None else arguments
    if not isinstance(arguments, dict) or _too_deep(arguments, MAX_DEPTH):
        return Malformed(f"The arguments of {name} must be a JSON object, nested at most {MAX_DEPTH} deep.")
    return Call(name, arguments)


def _too_deep(value: object, left: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return left < 0 or any(_too_deep(each, left - 1) for each in inner)

"""Tool calls for a model too small to be trusted with them.

Left free, it invents paths and places. So it only fills in a form, whose grammar allows nothing but the tool's own
choices and words that the user said.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sayso.core.language import FALLBACK, language_of
from sayso.engines.chat.protocol import Message, Schema
from sayso.guard import Done, Outcome, Tool
from sayso.mind.goal import prompt
from sayso.mind.goal.terms import Unclear
from sayso.mind.parsing.folders import folder_in

MAX_TOKENS = 200
MAX_WORDS = 30  # of a request; the number of its phrases grows as the square
PATHS = ("path", "source", "destination", "working_dir", "folder")
WHOLE_REQUEST = ("question", "goal", "text")
SYNONYMS = {"delete": "trash", "remove": "trash"}
FOR_FOLDERS = ("list", "open")
READERS = ("web_search", "document_qa", "recall")  # they find passages, not answers
UNCLEAR = "The small model could not work out the details of that request. Say it more plainly."
_WORD = re.compile(r"[\u3400-\u9fff]|[^\s\u3400-\u9fff]+")
_FILE_NAME = re.compile(r"(?<!\S)[\w-][\w.-]*\.[A-Za-z]\w{0,4}\b")
_ENDINGS = ".,!?;:。，！？"


@dataclass(frozen=True)
class Form:
    messages: Sequence[Message]
    known: Mapping[str, Any]  # the parameters that can have only one value
    open: Mapping[str, Schema]

    @property
    def schema(self) -> Schema:
        return {"type": "object", "properties": self.open, "required": list(self.open), "additionalProperties": False}

    def arguments(self, filled: str) -> dict[str, Any]:
        try:
            return {**self.known, **json.loads(filled)}
        except (ValueError, TypeError):
            raise Unclear(UNCLEAR) from None


def form(tool: Tool[Any], request: str) -> Form:
    """Optional parameters keep their defaults, unless the request names a path or one of their choices."""
    schema, paths = tool.schema, _paths(request)
    said = {SYNONYMS.get(word, word) for word in re.findall(r"\w+", request.casefold())}
    only_where = tool.name == "files" and bool(paths) and _may_hold_the_file(paths[0], request)
    known: dict[str, Any] = {}
    unknown: dict[str, Schema] = {}
    notes = [tool.description]
    for name, field in schema.get("properties", {}).items():
        required = name in schema.get("required", ())
        if name in PATHS:
            choices, paths = paths[:1], paths[1:]
        elif name in WHOLE_REQUEST:
            choices = [request]
        elif "enum" in field and "required" in schema:
            choices = [each for each in field["enum"] if each in said] or (field["enum"] if required else [])
            choices = [each for each in choices if each in FOR_FOLDERS or not only_where]
        elif not required:
            choices = []
        elif field.get("type") == "string":
            choices = _phrases(request)
        else:
            unknown[name] = {"type": field.get("type", "string")}
            continue
        if len(choices) > 1:
            unknown[name] = {"enum": choices}
            notes.append(f"{name}: {field.get('description', '')}")
        elif choices:
            known[name] = choices[0]
        elif required:
            raise Unclear(f"The request does not say which {name.replace('_', ' ')} to use.")
    if schema.get("properties") and not (known or unknown):
        # The defaults would answer another question: today's date for "what day is Christmas".
        raise Unclear(UNCLEAR)
    orders = f"Fill in the parameters of the tool {tool.name} from the request, as JSON. " + "\n".join(notes)
    return Form([{"role": "system", "content": orders}, {"role": "user", "content": request}], known, unknown)


def question(request: str, outcome: Outcome, limit: int) -> list[Message] | None:
    """A prompt to answer from what the tool found. None if the tool's own summary is the better answer."""
    if not (isinstance(outcome, Done) and outcome.tool in READERS):
        return None
    found = prompt.as_data((outcome.result.text or json.dumps(outcome.record(), ensure_ascii=False))[:limit])
    return [
        {"role": "system", "content": "Answer the question in one or two sentences, using only the data."},
        {"role": "user", "content": f"{found}\nQuestion: {request}"},
    ]


def _paths(request: str) -> list[str]:
    """Where from, then where to. "a.pdf in Documents" is one path."""
    spoken, paths = language_of(request, FALLBACK), []
    for part in re.split(" (?:to|into|onto) ", request.rstrip(_ENDINGS)):
        file = _FILE_NAME.search(part)
        if folder := folder_in(_FILE_NAME.sub("", part), spoken):
            paths.append(str(Path(folder, file[0])) if file else folder)
    return paths


def _may_hold_the_file(path: str, request: str) -> bool:
    """In "delete the old file in my Taxes folder", the folder is only where the file is."""
    return path not in request and not _FILE_NAME.search(Path(path).name)


def _phrases(request: str) -> list[str]:
    words = list(_WORD.finditer(request))
    if len(words) > MAX_WORDS:
        return [request]
    phrases = (request[first.start() : last.end()] for at, first in enumerate(words) for last in words[at:])
    return list(dict.fromkeys(filter(None, (phrase.rstrip(_ENDINGS) for phrase in phrases))))

"""Reading turns from JSON Lines, as `memory export` and other programs write them."""

import hashlib
import io
import json
import re
from datetime import UTC, datetime, timedelta, timezone
from typing import IO, Any

from dateutil import parser

from sayso.core.errors import SaysoError
from sayso.memory.turn import ASSISTANT, USER, Turn

MAX_LINE = 1_000_000


def read(file: IO[bytes], source: str) -> list[Turn]:
    """All the turns, or an error that names the first bad line."""
    lines = io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape")
    turns = []
    for number, line in enumerate(iter(lambda: lines.readline(MAX_LINE + 1), ""), 1):
        try:
            if line.strip():
                turns.append(_turn(line))
        except (ValueError, RecursionError) as error:
            raise SaysoError(f"{source}, line {number}: {_reason(error)}. Nothing was imported.") from None
    return turns


def _reason(error: Exception) -> str:
    match error:
        case UnicodeError():
            return "it is not UTF-8 text; save the file as UTF-8"
        case json.JSONDecodeError():
            return f"it is not valid JSON ({error.msg}, column {error.colno}); each line must be one object"
        case RecursionError():
            return "it is nested too deeply"
        case _:
            return str(error)


def _turn(line: str) -> Turn:
    if len(line) > MAX_LINE:
        raise ValueError(f"it is longer than {MAX_LINE:,} characters")
    record = json.loads(line.encode())
    if not isinstance(record, dict):
        raise ValueError('it must be an object with "id", "speaker", "text" and "time"')
    record = {key.strip().lower(): value for key, value in record.items()}
    speaker, text = _field(record, "speaker").strip(), _field(record, "text")
    time = _time(_field(record, "time").strip())
    kind = _field(record, "kind", "turn")
    if kind not in ("turn", "fact"):
        raise ValueError('"kind" must be "turn" or "fact"')
    # With no id of its own, a line must still be recognised when it is imported again.
    name = _field(record, "id", "") or hashlib.sha256(f"{speaker}{text}{time}".encode()).hexdigest()[:10]
    if speaker.lower() in (USER, ASSISTANT):
        speaker = speaker.lower()
    return Turn(speaker, text, time, name, "fact" if kind == "fact" else "turn", _field(record, "meeting", ""))


def _field(record: dict[str, Any], key: str, default: str | None = None) -> str:
    value = default if record.get(key) is None else record[key]
    if value is None:
        raise ValueError(f'it has no "{key}"')
    if isinstance(value, bool | list | dict):
        raise ValueError(f'"{key}" must be text')
    return str(value).encode().decode()  # half of a surrogate pair cannot be stored


def _time(text: str) -> datetime:
    try:
        readings = _readings(text)
    except (ValueError, OverflowError, OSError):
        readings = set()
    if len(readings) != 1 or not 1971 <= min(readings).year < 3000:
        problem = "could be more than one date" if len(readings) > 1 else "is not a time that Sayso can read"
        raise ValueError(f'"{text[:40]}" {problem}; write it like 2025-03-31T14:05:00')
    return readings.pop()


def _readings(text: str) -> set[datetime]:
    if unix := re.fullmatch(r"(\d{9,10})(?:\.\d+|\d{3})?", text):
        return {datetime.fromtimestamp(int(unix[1]), UTC)}
    try:
        return {datetime.fromisoformat(text)}
    except ValueError:
        text = re.sub(r"(\d+)年(\d+)月(\d+)日", r"\1-\2-\3 ", text)
    # "GMT+2" is two hours east to people, but west to the parser.
    text = re.sub("(?:GMT|UTC)(?=[+-])", "", text)
    day_first = [False] if re.match(r"\d{4}", text) else [True] if re.match(r"\d+\.\d+\.", text) else [False, True]
    # A part that is missing is filled in from the default, and so shows up as a difference.
    return {
        parser.parse(text, default=default, dayfirst=order, tzinfos=_zone)
        for order in day_first
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    }


def _zone(name: str | None, offset: int | None) -> Any:
    if name and offset is None:
        raise ValueError(f"{name} could be any of several zones")
    return None if offset is None else timezone(timedelta(seconds=offset))

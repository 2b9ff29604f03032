"""What the events show to have been said, against what the database holds."""

import sqlite3
from contextlib import closing
from difflib import SequenceMatcher
from pathlib import Path

from benchmarks.soak.subject import Event
from sayso.app.router import router
from sayso.config import Settings
from sayso.core.language import language
from sayso.memory.turn import ASSISTANT, USER
from sayso.mind.router import CONTROLS, Instant

Line = tuple[str, str]


def finished(events: list[Event]) -> list[Line]:
    """The user's words, and each reply to them that was not cut. By design "stop" and its like are not kept."""
    routing = router(Settings(language="en"))
    lines: list[Line] = []
    kept = replying = False
    for event in events:
        match event:
            case {"event": "utterance_ready", "transcript": text}:
                decision = routing.route(text)
                steers = isinstance(decision, Instant) and decision.intent in set(CONTROLS) - {"undo"}
                if kept := not (steers or language("en").means("stop", text)):
                    lines.append((USER, text))
            case {"event": "reply", "text": text} if kept:
                lines.append((ASSISTANT, text.strip()))
                replying = lines[-1]
            case {"event": "interrupted"} if replying:
                del lines[max(index for index, line in enumerate(lines) if line is replying)]
                replying = False
            case {"event": "state", "state": "idle"}:
                kept = replying = False
    return lines


def stored(database: Path) -> list[Line]:
    with closing(sqlite3.connect(database)) as connection:
        rows = connection.execute("SELECT speaker, text FROM memory_turns ORDER BY id")
        return [(speaker, text.strip()) for speaker, text in rows]


def lost(said: list[Line], held: list[Line]) -> list[Line]:
    """A turn that was taken in two halves is held as one line, so a line may also be found inside another."""
    missing = []
    for kind, start, end, held_start, held_end in SequenceMatcher(None, said, held, autojunk=False).get_opcodes():
        if kind != "equal":
            near = held[held_start:held_end]
            missing += [line for line in said[start:end] if not any(_within(line, other) for other in near)]
    return missing


def _within(part: Line, whole: Line) -> bool:
    return part[0] == whole[0] and part[1].strip(" .,!?…").casefold() in whole[1].casefold()

"""What the events show to have been said, against what the database holds."""

import sqlite3
from contextlib import closing
from difflib import SequenceMatcher
from pathlib import Path

from benchmarks.soak.subject import Event
from benchmarks.soak.user import ENGLISH, MESSAGES, MODEL_FAILURES
from sayso.app.router import router
from sayso.config import Settings
from sayso.memory.turn import ASSISTANT, USER
from sayso.mind.router import CONTROLS, Instant, Router

Line = tuple[str, str]


def finished(events: list[Event]) -> list[Line]:
    """The user's words, and the model's or the tool's reply to them if it was not cut."""
    routing = router(Settings(language="en"))
    lines: list[Line] = []
    for said, reply in _exchanges(events):
        text = reply["text"].strip() if reply else ""
        asked_again = ENGLISH.means("yes", said) and text.endswith(MESSAGES["ask_yes"])
        if asked_again or _steers(said, routing) or (reply and "forget" in reply["tools"]):
            continue  # by design, these are not kept
        lines.append((USER, said))
        if text and not text.endswith(MODEL_FAILURES):
            lines.append((ASSISTANT, text))
    return lines


def stored(database: Path) -> list[Line]:
    if not database.exists():  # Sayso never started
        return []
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


def _exchanges(events: list[Event]) -> list[tuple[str, Event | None]]:
    """A reply that comes after a silence, such as a timer's, belongs to no turn."""
    turns: list[str] = []
    replies: dict[int, Event] = {}
    awaiting, playing = False, None
    for event in events:
        match event:
            case {"event": "utterance_ready", "transcript": text} | {"event": "typed", "text": text}:
                turns.append(text)
                awaiting = True
            case {"event": "reply"} if awaiting:
                replies[playing := len(turns) - 1] = event
            case {"event": "interrupted"} if playing is not None:
                del replies[playing]
                playing = None
            case {"event": "state", "state": "idle"}:
                awaiting, playing = False, None
    return [(text, replies.get(number)) for number, text in enumerate(turns)]


def _steers(said: str, routing: Router) -> bool:
    """Such as "stop" or "say that again"."""
    decision = routing.route(said)
    return ENGLISH.means("stop", said) or (isinstance(decision, Instant) and decision.intent in {*CONTROLS} - {"undo"})


def _within(part: Line, whole: Line) -> bool:
    return part[0] == whole[0] and part[1].strip(" .,!?…").casefold() in whole[1].casefold()

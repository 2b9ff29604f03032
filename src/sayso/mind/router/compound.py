"""Several requests in one breath: "set a timer for five minutes and what's the weather"."""

from dataclasses import dataclass, replace
from datetime import date

from sayso.core.language import Language, join, language_of
from sayso.mind.parsing.days import take_day
from sayso.mind.parsing.plain import plain
from sayso.mind.router.decisions import Decision, Instant, Params, UseTool
from sayso.mind.router.router import CONTROLS, LONGEST_REQUEST, LOOKUPS, SIGNS, Router


@dataclass(frozen=True)
class Asked:
    text: str
    decision: Decision

    @property
    def tool(self) -> str | None:
        match self.decision:
            case Instant(tool) | UseTool(tool) if tool not in CONTROLS:
                return tool
        return None

    @property
    def params(self) -> Params | None:
        return self.decision.params if isinstance(self.decision, Instant | UseTool) and self.tool else None


def requests_in(text: str, heard_in: str, router: Router) -> list[Asked]:
    """In the order said. A sentence is parted only after a request for a tool."""
    spoken = language_of(text, heard_in)
    joints = list(spoken.pattern("joint").finditer(text)) if len(text) <= LONGEST_REQUEST else []

    def asked(start: int, end: int) -> Asked:
        return Asked(text[start:end], router.route(text[start:end], heard_in))

    ends = [*(joint.start() for joint in joints), len(text)]
    found, start = list[Asked](), 0
    for joint, end in zip(joints, ends[1:], strict=True):
        first = asked(start, joint.start())
        if first.tool and _stands_apart(first, asked(joint.end(), end), bool(joint["question"]), spoken):
            _add(found, first, spoken)
            start = joint.end()
    _add(found, asked(start, len(text)), spoken)
    return found


def _stands_apart(first: Asked, then: Asked, is_question: bool, spoken: Language) -> bool:
    words = plain(first.text, spoken)
    if first.tool == "timer" and _lacks_its_time(then, spoken):
        return False  # "a timer for ten minutes, and remind me to call Ana"
    match first.tool:
        case "delegate_coding" | "run_shell":  # "have Claude fix the test and delete the log"
            return False
        case "screenshot" | "document_qa":  # "look at my screen and tell me the time on it"
            return then.params is not None and not is_question
        case "remember" | "web_search" | "file_search":  # "look up owls and how they hunt"
            return then.params is not None
        case "timer" if "label" in (first.params or {}) and spoken.has("reminder", words):
            return then.params is not None and is_question  # "remind me at 5 to call Ana and check the weather"
        case "timer":  # "in ten minutes" is only the start of a request
            return any(spoken.has(sign, words) for sign in SIGNS["timer"])
        case "get_time":  # and so is "tomorrow"
            return bool(take_day(words, date.today(), spoken)[1])
    return True


def _lacks_its_time(asked: Asked, spoken: Language) -> bool:
    if asked.tool == "timer" and asked.params:
        return asked.params["action"] == "set" and not asked.params.keys() & {"seconds", "at"}
    label = spoken.pattern("label").search(plain(asked.text, spoken))
    return bool(not asked.tool and label and label["errand"])


def _add(found: list[Asked], asked: Asked, spoken: Language) -> None:
    """A lookup keeps the place of the one before it, and what would be done twice over is done once."""
    last = found[-1] if found else None
    if last and spoken.words(last.text) == spoken.words(asked.text):
        return
    if last and last.tool in LOOKUPS and asked.tool in LOOKUPS and last.params is not None and asked.params is not None:
        place = {"place": last.params["place"]} if "place" in last.params else {}
        asked = Asked(asked.text, UseTool(asked.tool, place | asked.params, asked.decision.language))
        if (asked.tool, asked.params) == (last.tool, last.params):
            asked = replace(asked, text=join([found.pop().text, asked.text]))
    found.append(asked)

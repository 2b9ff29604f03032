"""Several requests in one breath: "set a timer for five minutes and what's the weather"."""

import functools
import re
from dataclasses import dataclass, replace
from datetime import date

from sayso.core.language import Language, join, language, language_of
from sayso.mind.parsing.days import take_day
from sayso.mind.parsing.plain import plain
from sayso.mind.router.decisions import Chat, Decision, Instant, Params, Unsure, UseTool
from sayso.mind.router.router import CONTROLS, LONGEST_REQUEST, LOOKUPS, SIGNS, Router

SAID_IN_PASSING = ("stop", "repeat", "status")


@dataclass(frozen=True)
class Asked:
    text: str
    decision: Decision

    @property
    def is_talk(self) -> bool:
        """Whether it is left to the chat model."""
        return isinstance(self.decision, Chat | Unsure)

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
    """Commands in the order said, then what is only talk: their answers are heard while the model finds its own."""
    spoken = language_of(text, heard_in)
    joints = _joints(text, spoken) if len(text) <= LONGEST_REQUEST else []

    @functools.cache
    def asked(start: int, end: int) -> Asked:
        return Asked(text[start:end], router.route(text[start:end], heard_in))

    ends = [*(joint.start() for joint in joints), len(text)]
    found, start = list[Asked](), 0
    for joint, end in zip(joints, ends[1:], strict=True):
        first, then = asked(start, joint.start()), asked(joint.end(), end)
        if _stands_apart(first, then, spoken):
            _add(found, first, router)
            start = joint.end()
    _add(found, asked(start, len(text)), router)
    return sorted(found, key=lambda each: each.is_talk)


def _joints(text: str, spoken: Language) -> list[re.Match[str]]:
    """Where another request may begin."""
    return [
        joint
        for joint in spoken.pattern("joint").finditer(text)
        if spoken.pattern("opening").match(text, joint.end())
        and not any(span.start() < joint.end() < span.end() for span in spoken.pattern("unbroken").finditer(text))
    ]


def _stands_apart(first: Asked, then: Asked, spoken: Language) -> bool:
    if first.is_talk or (isinstance(first.decision, Instant) and first.decision.intent in SAID_IN_PASSING):
        # "I'm making pasta" and "never mind" ask for nothing, and "what time is it there" needs what came before.
        is_request = bool(spoken.pattern("opening").match(first.text) or _joints(first.text, spoken))
        return is_request and not then.is_talk and not spoken.has("there", then.text)
    if first.tool == "timer" and _lacks_its_time(then, spoken):
        return False  # "a timer for ten minutes, and remind me to call Ana"
    if first.tool == then.tool == "timer" and _lacks_its_time(first, spoken):
        return False  # "start a timer, give me five minutes"
    words, opening = plain(first.text, spoken), spoken.pattern("opening").match(then.text)
    is_question = bool(opening and opening["question"])
    match first.tool:
        case "delegate_coding" | "run_shell":  # "have Claude fix the test and delete the log"
            return False
        case "screenshot" | "document_qa":  # "look at my screen and tell me the time on it"
            return then.params is not None and not is_question
        case "web_search":  # "look up owls and tell me what they eat"
            return then.params is not None
        case "remember" | "file_search":  # "remember that I like tea and take sugar"
            return then.params is not None or is_question
        case "timer" if "label" in (first.params or {}) and spoken.has("reminder", words):
            return is_question  # "remind me at 5 to call Ana and check the weather"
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


def _add(found: list[Asked], asked: Asked, router: Router) -> None:
    """A lookup keeps the place of the one before it, and what would be done twice over is done once."""
    last, spoken = found[-1] if found else None, language(asked.decision.language)
    if last and spoken.words(last.text) == spoken.words(asked.text):
        return
    if last and last.tool in LOOKUPS and last.params is not None and asked.tool in LOOKUPS:
        asked = Asked(asked.text, router.in_same_place(last.params, asked.text, spoken.code) or asked.decision)
        if (asked.tool, asked.params) == (last.tool, last.params):
            asked = replace(asked, text=join([found.pop().text, asked.text]))
    found.append(asked)

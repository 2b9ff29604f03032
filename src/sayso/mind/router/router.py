"""From scores and parsed parameters to a decision."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from sayso.core.language import FALLBACK, Language, codes, language, language_of
from sayso.core.locales import AUTO
from sayso.core.places import known_zone
from sayso.engines.embedder import Embedder
from sayso.mind.parsing.plain import plain
from sayso.mind.router.classifier import Classifier, Example, stems
from sayso.mind.router.decisions import Chat, Decision, Instant, Params, Unsure, UseTool
from sayso.mind.router.parameters import READERS
from sayso.mind.router.request import Reading, Request, given

# Requests about the conversation itself, which no tool carries out.
CONTROLS = ("stop", "repeat", "undo", "status", "cancel", "private_on", "private_off")
# The controls that a question may ask for. "Did you undo that?" asks for none.
ASKED_AS_QUESTIONS = ("repeat", "status")
# These change nothing, so "what's the weather... in Paris" can be joined and answered afresh.
LOOKUPS = ("get_time", "weather")
# Tools whose request may itself hold a question such as "how do I".
CARRY_TEXT = ("remember", "web_search", "document_qa", "screenshot", "delegate_coding")
CERTAIN, SURE, LIKELY = 0.7, 0.42, 0.34
LEAD = 0.1  # over the next best, for a tool to be sure
DOUBT = 0.2  # taken off the score of a sentence with none of its tool's signs
SIGNS = {
    "timer": ("timer", "alarm", "reminder"),
    "weather": ("mentions_weather", "about_rain", "about_snow", "about_wind", "about_sun", "about_temperature"),
    "web_search": ("web_search",),
    "file_search": ("mentions_file",),
    "organize_files": ("mentions_file",),
    "system_info": ("mentions_computer",),
}
LONGEST_REQUEST = 1000  # characters; anything longer is for the chat model


def examples(own: Mapping[str, Sequence[str]]) -> list[Example]:
    """The phrases of every language, and the user's own, which win where both have the same one."""
    found = {
        text: Example(text, intent, language(code))
        for code in codes()
        for intent, texts in language(code).data["phrases"].items()
        for text in texts
    }
    found |= {text: Example(text, intent, language_of(text, FALLBACK)) for intent in own for text in own[intent]}
    return list(found.values())


class Router:
    """Changes nothing, so it may run on every guess at a transcript, from any thread."""

    def __init__(self, classifier: Classifier, known: Sequence[Example], embedder: Embedder, usual: str) -> None:
        self._classifier, self._examples, self._embedder = classifier, known, embedder
        self._usual = FALLBACK if usual == AUTO else usual
        self._vocabulary = functools.cache(self._words_of)

    def warm_up(self, *others: str) -> None:
        """Does what would slow the first request in the usual language, and in the languages named."""
        for spoken in {language(code) for code in (self._usual, *others)}:
            for pattern in spoken.data["patterns"]:
                spoken.pattern(pattern)
            for intent in ("get_time", "timer"):
                self.route(spoken.data["phrases"][intent][0], spoken.code)
            known_zone(spoken.data["phrases"]["get_time"][0])

    def route(self, text: str, heard_in: str = AUTO, now: datetime | None = None) -> Decision:
        """`heard_in` is the language that the recogniser heard, if it says."""
        spoken = self._language_of(text, heard_in)
        if not _is_routable(text, spoken):
            return Chat(spoken.code)
        if spoken.means("stop", text):
            return Instant("stop", {}, spoken.code)
        request = Request.of(text, spoken, now or datetime.now())
        # A file's name says nothing of what is meant, and drowns the few words that do.
        if spoken.has("file_request", request.text):
            return _use("files", READERS["files"](request), spoken)
        if request.has("surely_reminder"):  # So does an errand, and a chat model would only promise.
            return _use("timer", READERS["timer"](request), spoken)
        scores = self._classifier.scores(request.text, request.plain, spoken, self._embedder)
        return self._decide(scores, request)

    def vary(self, tool: str, params: Params, text: str, heard_in: str = AUTO) -> UseTool | None:
        """For "and tomorrow?": the same lookup, if the sentence only gives it another day or place."""
        spoken = self._language_of(text, heard_in)
        if tool in LOOKUPS and _is_routable(text, spoken):
            reading = READERS[tool](Request.of(text, spoken, datetime.now()))
            if reading and reading.params and spoken.has("follow_up", reading.rest or ""):
                kept = {name: params[name] for name in params if name != "days" or "days_ahead" not in reading.params}
                return _use(tool, replace(reading, params=kept | reading.params), spoken)
        return None

    def in_same_place(self, earlier: Params, text: str, heard_in: str = AUTO) -> UseTool | None:
        """For "what time is it there?": a lookup that takes its place from an earlier one, unless it names its own."""
        spoken = self._language_of(text, heard_in)
        match self.route(spoken.pattern("there").sub("", text), heard_in):
            case Instant(tool, params) | UseTool(tool, params) if tool in LOOKUPS and params is not None:
                return UseTool(tool, given(place=earlier.get("place")) | params, spoken.code)
        return None

    def _language_of(self, text: str, heard_in: str) -> Language:
        return language_of(text, self._usual if heard_in == AUTO else heard_in)

    def _decide(self, scores: dict[str, float], request: Request) -> Decision:
        (intent, score), (_, next_best), *_ = scores.items()
        spoken = request.language
        if score < LIKELY or (intent not in CARRY_TEXT and request.has("discussion")):
            return Chat(spoken.code)
        if intent in CONTROLS:
            if intent not in ASKED_AS_QUESTIONS and request.has("no_order"):
                return Chat(spoken.code)
            # Undo moves files with no question asked, so "undo my last email" must not pass for it.
            plainly = score >= CERTAIN and intent != "undo" and not request.has("negation")
            sure = plainly or (score >= SURE and self._knows(request.plain, intent, spoken))
            return Instant(intent, {}, spoken.code) if sure else Chat(spoken.code)

        reading = READERS[intent](request) if intent in READERS else None
        if intent in ("timer", "organize_files") and _may_be_unwanted(request, reading):
            return Unsure((intent,), spoken.code)
        signed = _has_sign_of(intent, request, reading)
        understood = reading and reading.rest is not None and self._knows(reading.rest, intent, spoken)
        if reading and understood and (signed or score >= SURE):
            return Instant(intent, reading.params, spoken.code) if reading.instant else _use(intent, reading, spoken)
        if not signed:
            score -= DOUBT
        if score >= SURE and scores[intent] - next_best >= LEAD:
            return _use(intent, reading, spoken)
        likely = tuple(name for name, each in scores.items() if each >= LIKELY and name not in CONTROLS)
        return Unsure(likely, spoken.code) if score >= LIKELY else Chat(spoken.code)

    def _knows(self, plain_text: str, intent: str, spoken: Language) -> bool:
        return self._vocabulary(intent, spoken.code).issuperset(stems(plain_text, spoken))

    def _words_of(self, intent: str, code: str) -> frozenset[str]:
        texts = [each.text for each in self._examples if (each.intent, each.language.code) == (intent, code)]
        spoken = language(code)
        return frozenset(
            stem for text in texts + spoken.data["words"]["filler"] for stem in stems(plain(text, spoken), spoken)
        )


def _use(tool: str, reading: Reading | None, spoken: Language) -> UseTool:
    if reading and reading.doubtful:
        return UseTool(tool, None, spoken.code, guess=reading.params)
    return UseTool(tool, reading.params if reading else None, spoken.code)


def _may_be_unwanted(request: Request, reading: Reading | None) -> bool:
    only_looks = reading and reading.params.get("action") == "list"
    return request.has("negation") or (request.has("no_order") and not only_looks)


def _is_routable(text: str, spoken: Language) -> bool:
    return spoken.code in codes() and len(text) <= LONGEST_REQUEST and bool(spoken.words(text))


def _has_sign_of(tool: str, request: Request, reading: Reading | None) -> bool:
    if tool == "get_time":  # A word that nothing accounts for changes the question: "what day is Christmas".
        return reading is not None and "place" in reading.params
    if tool in ("remember", "forget"):
        return reading is not None
    return tool not in SIGNS or any(map(request.has, SIGNS[tool]))

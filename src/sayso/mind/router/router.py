"""From scores and parsed parameters to a decision."""

import functools
from collections.abc import Mapping, Sequence
from datetime import datetime

from sayso.core.language import FALLBACK, Language, codes, language, language_of
from sayso.core.places import known_zone
from sayso.engines.embedder import Embedder
from sayso.mind.parsing.plain import plain, unclosed
from sayso.mind.router.classifier import Classifier, Example, stems
from sayso.mind.router.decisions import Chat, Decision, Instant, Unsure, UseTool
from sayso.mind.router.parameters import READERS
from sayso.mind.router.request import Request

# Requests about the conversation itself, which no tool carries out.
CONTROLS = ("stop", "repeat", "undo", "status", "cancel", "private_on", "private_off")
SURE, LIKELY = 0.42, 0.3
LEAD = 0.12  # over the next best, for a tool to be sure
CERTAIN = 0.7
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
        self._usual = FALLBACK if usual == "auto" else usual
        self._vocabulary = functools.cache(self._words_of)

    def warm_up(self, *others: str) -> None:
        """Does what would slow the first request in the usual language, and in the languages named."""
        for spoken in {language(code) for code in (self._usual, *others)}:
            for pattern in spoken.data["patterns"]:
                spoken.pattern(pattern)
            for intent in ("get_time", "timer"):
                self.route(spoken.data["phrases"][intent][0], spoken.code)
            known_zone(spoken.data["phrases"]["get_time"][0])

    def route(self, text: str, heard_in: str | None = None, now: datetime | None = None) -> Decision:
        """`heard_in` is the language that the recogniser heard, if it says."""
        spoken = language_of(text, heard_in or self._usual)
        if spoken.code not in codes() or len(text) > LONGEST_REQUEST or not spoken.words(text):
            return Chat(spoken.code)
        if spoken.means("stop", text):
            return Instant("stop", {}, spoken.code)
        request = Request(unclosed(text), plain(text, spoken), spoken, now or datetime.now())
        scores = self._classifier.scores(text, request.plain, spoken, self._embedder)
        (intent, score), (_, next_best), *_ = scores.items()
        if score >= SURE and intent in CONTROLS:
            understood = self._knows(request.plain, intent, spoken)
            return Instant(intent, {}, spoken.code) if understood else Chat(spoken.code)
        if score >= SURE and score - next_best >= LEAD:
            return self._with_parameters(intent, score, request)
        likely = tuple(name for name, each in scores.items() if each >= LIKELY and name not in CONTROLS)
        return Unsure(likely, spoken.code) if likely else Chat(spoken.code)

    def _with_parameters(self, tool: str, score: float, request: Request) -> Decision:
        code = request.language.code
        reading = READERS[tool](request) if tool in READERS else None
        if reading is None:
            return UseTool(tool, None, code)
        if reading.rest is None:
            return UseTool(tool, reading.params, code)
        if self._knows(reading.rest, tool, request.language):
            return Instant(tool, reading.params, code)
        # A word that nothing accounts for may change the request: "what day is Christmas".
        return UseTool(tool, reading.params if score >= CERTAIN else None, code)

    def _knows(self, plain_text: str, intent: str, spoken: Language) -> bool:
        return self._vocabulary(intent, spoken.code).issuperset(stems(plain_text, spoken))

    def _words_of(self, intent: str, code: str) -> frozenset[str]:
        texts = [each.text for each in self._examples if (each.intent, each.language.code) == (intent, code)]
        spoken = language(code)
        return frozenset(
            stem for text in texts + spoken.data["words"]["filler"] for stem in stems(plain(text, spoken), spoken)
        )

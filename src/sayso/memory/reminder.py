"""Which hits are worth a place in the prompt. Each one delays a local model, and a wrong one misleads it."""

from collections.abc import Collection, Iterable

from sayso.memory.history import as_data
from sayso.memory.recall import Hit
from sayso.memory.turn import Turn
from sayso.memory.words import stems

MEMORIES = 3
CHARACTERS = 240


def is_relevant(hit: Hit) -> bool:
    """Alike in meaning and in words. A turn that is not embedded yet has only its words to show."""
    return (2 * hit.similarity + hit.coverage) / 3 > 0.48 if hit.similarity else hit.coverage > 0.5


def choose(said: str, hits: Iterable[Hit], in_window: Collection[str]) -> list[Turn]:
    chosen: list[Turn] = []
    for hit in hits:
        turn = hit.stored.turn
        if not (is_relevant(hit) or hit.in_period) or turn.text in in_window:
            continue
        # The same question, asked before, is the best match of all and holds no answer.
        tells_nothing = len(stems(turn.text) - stems(said)) <= (2 if turn.asks else 0)
        if not tells_nothing and not any(_repeats(turn, other) for other in chosen):
            chosen.append(turn)
    return chosen[:MEMORIES]


def _repeats(turn: Turn, other: Turn) -> bool:
    """It adds no word, or it is the "remember that..." which made the other."""
    asked_for = other.kind == "fact" and other.text in turn.text
    return asked_for or stems(turn.text) <= stems(other.text)


def reminder(turns: Iterable[Turn]) -> str:
    lines = [turn.line()[:CHARACTERS] for turn in sorted(turns, key=lambda turn: turn.time.timestamp())]
    return as_data("memories; if two differ, trust the later", "\n" + "\n".join(lines)) if lines else ""

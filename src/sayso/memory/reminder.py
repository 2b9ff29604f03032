"""Which hits are worth a place in the prompt. Each one delays a local model, and a wrong one misleads it."""

from collections.abc import Collection, Iterable

from sayso.memory.history import as_data
from sayso.memory.recall import Hit
from sayso.memory.turn import Turn
from sayso.memory.words import stems

MEMORIES = 3
CHARACTERS = 240


def is_relevant(hit: Hit) -> bool:
    """Alike in both meaning and words, or very much so in one."""
    return hit.similarity + hit.coverage > 1.0 or hit.coverage > 0.9


def choose(said: str, hits: Iterable[Hit], in_window: Collection[str]) -> list[Turn]:
    chosen: list[Turn] = []
    for hit in hits:
        turn = hit.stored.turn
        its_words = stems(turn.text)
        # The same question, asked before, is the best match of all and holds no answer.
        tells_nothing = len(its_words - stems(said)) <= (2 if turn.asks else 0)
        repeats = any(its_words <= stems(other.text) for other in chosen)
        if (is_relevant(hit) or hit.in_period) and not (tells_nothing or repeats or turn.text in in_window):
            chosen.append(turn)
    return chosen[:MEMORIES]


def reminder(turns: Iterable[Turn]) -> str:
    lines = [turn.line()[:CHARACTERS] for turn in sorted(turns, key=lambda turn: turn.time.timestamp())]
    return as_data("memories, the later one is right", "\n" + "\n".join(lines)) if lines else ""

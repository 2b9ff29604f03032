"""What must go with a forgotten turn: Sayso's reply to it, and the places where either side repeated it."""

from collections.abc import Iterable, Iterator

from sayso.memory.archive import Archive, Stored
from sayso.memory.question import rarity
from sayso.memory.turn import ASSISTANT, USER
from sayso.memory.words import stems

OWN = (USER, ASSISTANT)
# An echo shares this much of the shorter one's words, counted by rarity.
SHARED = 0.7
# A word in more turns than this gives no turn away.
RARE = 20


def with_echoes(turns: Iterable[Stored], archive: Archive) -> list[Stored]:
    found = {stored.row: stored for stored in turns}
    for stored in [stored for stored in found.values() if stored.turn.speaker in OWN]:
        found |= {echo.row: echo for echo in _echoes(stored, archive)}
    for reply in archive.among(row + 1 for row, stored in found.items() if stored.turn.speaker == USER):
        if reply.turn.speaker == ASSISTANT and reply.sitting == found[reply.row - 1].sitting:
            found[reply.row] = reply
    return list(found.values())


def _echoes(source: Stored, archive: Archive) -> Iterator[Stored]:
    size = archive.size()

    def weights(stored: Stored) -> dict[str, float]:
        return {root: rarity(word.turns, size) for root, word in archive.words(stems(stored.turn.text)).items()}

    own = weights(source)
    rare = [word.row for word in archive.words(own).values() if word.turns <= RARE]
    for sharing in (archive.among(archive.with_all([word])) for word in rare):
        repeats = []
        for other in sharing:
            theirs = weights(other)
            shared = sum(own[root] for root in own.keys() & theirs.keys())
            if other.turn.speaker in OWN and shared >= SHARED * min(sum(own.values()), sum(theirs.values())):
                repeats.append(other.row)
                yield other
        # "It's 4417": Sayso can have had the word from nowhere else.
        rest = [other for other in sharing if other.row not in repeats]
        if all(other.turn.speaker == ASSISTANT and other.row > source.row for other in rest):
            yield from rest

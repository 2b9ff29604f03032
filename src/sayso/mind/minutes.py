"""A meeting's summary. A transcript that is too long for the model is summarised in parts, and then those."""

from collections.abc import Iterator, Sequence

from sayso.engines.chat.protocol import Chat, Text
from sayso.memory.history import DATA_RULE, as_data

REQUEST = (
    "Summarise this meeting in at most {words} words, in its own language. "
    "Say what was discussed, what was decided, and who is to do what by when. Add nothing that was not said."
)
# About three bytes make a token, and local servers often have a context of 4,096.
LOCAL_BYTES, HOSTED_BYTES = 7_000, 120_000
LOCAL_WORDS, HOSTED_WORDS = 150, 400


async def summarise(lines: Sequence[str], chat: Chat) -> str:
    room, words = (HOSTED_BYTES, HOSTED_WORDS) if chat.traits.leaves_machine else (LOCAL_BYTES, LOCAL_WORDS)
    while len(summaries := [await _summarise(part, words, chat) for part in _parts(lines, room)]) > 1:
        # Cut short if need be, so that each round is sure to leave fewer parts.
        lines = [summary.encode()[: room // 3].decode(errors="ignore") for summary in summaries]
    return summaries[0]


def _parts(lines: Sequence[str], room: int) -> Iterator[str]:
    part = ""
    for line in lines:
        if part and len(part.encode()) + len(line.encode()) > room:
            yield part
            part = ""
        part += f"\n{line}"
    yield part


async def _summarise(text: str, words: int, chat: Chat) -> str:
    messages = [
        {"role": "system", "content": DATA_RULE},
        {"role": "user", "content": f"{as_data('meeting', text)}\n{REQUEST.format(words=words)}"},
    ]
    pieces = chat.stream(messages, max_tokens=3 * words)
    return "".join([piece.text async for piece in pieces if isinstance(piece, Text)]).strip()

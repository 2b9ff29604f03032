"""A question about something that the user had Sayso remember."""

import time
from collections.abc import Callable
from contextlib import aclosing
from datetime import date

from sayso.engines.chat.protocol import Chat, Message, Text
from sayso.memory.history import DATA_RULE, as_data
from sayso.memory.long_term import Memory
from sayso.memory.ranking import DAY_S
from sayso.memory.turn import USER, Turn
from sayso.tools._passages import one_line

YOUNGEST_S, OLDEST_S = DAY_S // 2, 14 * DAY_S
MOST_FACTS = 100
TOKENS = 80
ORDERS = (
    "Today is {today:%A %Y-%m-%d}. The user once asked you to remember the note below. If it is a plan or an event "
    "that a friend would ask about today, reply with that one short question, in the language of the note. Otherwise, "
    "and if it holds anything secret or delicate that others in the room should not hear, reply with the word PASS."
)


def due(memory: Memory, was_raised: Callable[[str], bool]) -> Turn | None:
    """Only the user's own words count: what a page put forward is stored under another speaker."""
    now = time.time()
    facts = memory.archive.newest(MOST_FACTS, (now - OLDEST_S, now - YOUNGEST_S), kind="fact", speaker=USER)
    return next((fact.turn for fact in facts if not was_raised(fact.turn.id)), None)


async def question_about(fact: Turn, chat: Chat) -> str:
    """Empty if there is nothing to ask. The model is offered no tools."""
    messages: list[Message] = [
        {"role": "system", "content": f"{ORDERS.format(today=date.today())} {DATA_RULE}"},
        {"role": "user", "content": as_data("note", fact.line())},
    ]
    async with aclosing(chat.stream(messages, max_tokens=TOKENS)) as pieces:
        text = one_line("".join([piece.text async for piece in pieces if isinstance(piece, Text)]))
    return text if text.endswith(("?", "？")) else ""

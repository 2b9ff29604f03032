"""Putting one question to a model server from inside a tool, if the budget covers the most that it could cost."""

from collections.abc import Sequence
from contextlib import aclosing

from sayso.config.model import ModelChoice
from sayso.core.errors import Denied
from sayso.engines.chat.endpoint import Endpoint
from sayso.engines.chat.prices import price_of
from sayso.engines.chat.protocol import MAX_TOKENS, Message, Text, Usage
from sayso.engines.chat.remote import remote_chat
from sayso.guard import Run
from sayso.tools._budget import Budget


async def ask(
    choice: ModelChoice, server: Endpoint, messages: Sequence[Message], most_tokens: int, payer: Run | Budget
) -> str:
    async with aclosing(remote_chat(choice, server)) as chat:
        if (price := price_of(choice, chat)) is None:
            raise Denied(f"The price of {chat.name} is not known, so no budget can hold. Set model.prices.")
        answer, most = "", price(Usage(most_tokens, MAX_TOKENS))
        with payer.spending(chat.name, most) as bill:
            bill.usd = None if most else 0.0
            async with aclosing(chat.stream(messages)) as pieces:
                async for piece in pieces:
                    if isinstance(piece, Text):
                        answer += piece.text
                    elif isinstance(piece, Usage):
                        bill.usd = price(piece)
    return answer.strip()

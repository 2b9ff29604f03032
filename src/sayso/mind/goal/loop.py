"""Ask the model, run what it calls, show it the result; until it answers or a limit is reached."""

import asyncio
import functools
import json
from collections.abc import Callable, Coroutine, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from fnmatch import filter as matching
from typing import Any

from sayso.config.goal import GoalSettings
from sayso.core.errors import Denied, SaysoError
from sayso.engines.chat.prices import Price
from sayso.engines.chat.protocol import (
    Chat,
    ChatFailed,
    Message,
    Schema,
    Text,
    ToolCall,
    ToolOffer,
    ToolsRefused,
    Usage,
)
from sayso.guard import Guard, stopping
from sayso.mind.goal import calls, prompt, small
from sayso.mind.goal.steps import Steps
from sayso.mind.goal.terms import Call, Ending, Face, Goal, Malformed, Status

MAX_TOKENS = 2048
# Servers add a preamble of their own about tools.
HIDDEN_TOKENS = 1000
RESULT_CHARS, EMBEDDED_RESULT_CHARS = 16_000, 3000
NO_PRICE = (
    "The price of {} is not known, so no budget can be kept. Set prices = {{input = …, output = …}} beside its name."
)


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: Sequence[ToolCall] = ()
    spoken: int = 0  # characters


class Worker:
    """A model with tools in hand. It can pursue several goals at once."""

    def __init__(self, chat: Chat, price: Price | None, guard: Guard, limits: GoalSettings) -> None:
        self.chat, self.guard, self._price, self._limits = chat, guard, price, limits
        self._native = True
        self._offer = functools.cache(lambda name: prompt.offer(guard.tool(name)))
        self._result_chars = EMBEDDED_RESULT_CHARS if chat.traits.shares_cores else RESULT_CHARS

    async def pursue(self, goal: Goal, face: Face) -> Ending:
        """Cancelling ends the request or tool that is under way, and drops a plan that was being asked about."""
        steps = Steps(self.guard, goal, face, self._limits.budget_usd)
        status: Status = "stopped"
        try:
            if not face.speak or goal.tool:
                await steps.begin()
                face = replace(face, speak=None)
            text = await (self._one_tool if self.chat.traits.small else self._loop)(goal, face, steps)
            status, error = steps.verdict(), None
        except SaysoError as failure:
            stopped = isinstance(failure, stopping.Interrupted)
            status = "stopped" if stopped else "denied" if isinstance(failure, Denied) else "failed"
            text, error = str(failure), failure
            if steps.run:
                steps.run.note("goal", text, decision=status if stopped else "note")
        finally:
            if steps.run:
                steps.run.mark(status)
        run = steps.run.id if steps.run else None
        return Ending(status, text, steps.outcomes, steps.tainted, run, spoken=not (run or error), error=error)

    async def _loop(self, goal: Goal, face: Face, steps: Steps) -> str:
        offers = await asyncio.to_thread(self._offers, goal)
        transcript = prompt.Transcript(goal, prompt.orders(self.guard.policy.roots), offers)
        parsed = Call(goal.tool, goal.arguments) if goal.tool and goal.arguments is not None else None
        attempts: list[Call | Malformed] = [parsed] if parsed else []
        wrote = ""
        while True:
            for attempt in attempts:
                if len(transcript.steps) >= self._limits.max_steps:
                    raise SaysoError(f"Gave up after {self._limits.max_steps} steps (goal.max_steps).")
                run = await steps.begin()
                self._priced()
                if isinstance(attempt, Call):
                    outcome = await steps.take(attempt, in_users_words=attempt is parsed)
                    transcript.steps.append(("", attempt, prompt.report(outcome, self._result_chars)))
                else:
                    steps.misfired = True
                    run.note("correction", attempt.reason)
                    correction = f"That was not a valid tool call, and nothing ran. {attempt.reason} Try again."
                    transcript.steps.append((wrote or "(no reply)", None, correction))
            speak = None if steps.run else face.speak
            reply = await self._next_reply(transcript, steps, speak)
            names = [offer.name for offer in offers]
            attempts = [calls.from_native(call, names) for call in reply.calls]
            if not attempts and (written := calls.from_text(reply.text, names)):
                attempts = [written]
            if not attempts:
                return _finish_speaking(reply, speak)
            wrote = reply.text.strip() + "".join(f"\n{call.name}({call.arguments[:500]})" for call in reply.calls)

    async def _next_reply(
        self, transcript: prompt.Transcript, steps: Steps, speak: Callable[[str], None] | None
    ) -> Reply:
        if self._native:
            with suppress(ToolsRefused):
                return await self._ask(transcript.messages(native=True), steps, speak, tools=transcript.offers)
        reply = await self._ask(transcript.messages(native=False), steps, speak)
        self._native = False
        return reply

    async def _one_tool(self, goal: Goal, face: Face, steps: Steps) -> str:
        """A small model cannot choose tools. It fills in the one that the router chose, and reads what that found."""
        if goal.tool is None:
            reply = await self._ask([*goal.history, {"role": "user", "content": goal.text}], steps, face.speak)
            return _finish_speaking(reply, face.speak)
        tool, arguments = await asyncio.to_thread(self.guard.tool, goal.tool), goal.arguments
        if arguments is None:
            form = small.form(tool, goal.text)
            filled = await self._ask(form.messages, steps, schema=form.schema) if form.open else Reply("{}")
            arguments = form.arguments(filled.text)
        outcome = await steps.take(Call(tool.name, arguments), in_users_words=True)
        if question := small.question(goal.text, outcome, self._result_chars):
            return (await self._ask(question, steps)).text.strip()
        return outcome.message

    async def _ask(
        self,
        messages: Sequence[Message],
        steps: Steps,
        speak: Callable[[str], None] | None = None,
        tools: Sequence[ToolOffer] = (),
        schema: Schema | None = None,
    ) -> Reply:
        """One request, made only if the budget covers the most that it could cost."""
        # Until a tool is called this is plain chat, which needs no known price.
        price = self._priced() if steps.run else self._price or (lambda _: 0.0)
        max_tokens = small.MAX_TOKENS if self.chat.traits.small else MAX_TOKENS
        # No token is shorter than a byte.
        size = len(json.dumps([messages, list(map(vars, tools)), schema], ensure_ascii=False).encode(errors="replace"))
        steps.check()
        with steps.spending(self.chat.name, price(Usage(size + HIDDEN_TOKENS, max_tokens))) as bill:
            bill.usd = None if bill.usd else 0.0
            try:
                reply, usage = await _unless_stopped(self._read(messages, tools, schema, max_tokens, speak), steps)
            except ChatFailed as failure:
                if isinstance(failure, ToolsRefused) or failure.kind in ("model_down", "model_busy", "model_key"):
                    bill.usd = 0.0
                raise
            if usage:
                bill.usd = price(usage)
        return reply

    async def _read(
        self,
        messages: Sequence[Message],
        tools: Sequence[ToolOffer],
        schema: Schema | None,
        max_tokens: int,
        speak: Callable[[str], None] | None,
    ) -> tuple[Reply, Usage | None]:
        text, made, usage, spoken = "", [], None, 0
        async with aclosing(self.chat.stream(messages, tools, schema, max_tokens)) as pieces:
            async for piece in pieces:
                match piece:
                    case Text():
                        text += piece.text
                        if speak and (prose := calls.certain_prose(text[spoken:])):
                            speak(prose)
                            spoken += len(prose)
                    case ToolCall():
                        made.append(piece)
                    case Usage():
                        usage = piece
        return Reply(text, made, spoken), usage

    def _priced(self) -> Price:
        if self._price is None:
            raise Denied(NO_PRICE.format(self.chat.name))
        return self._price

    def _offers(self, goal: Goal) -> list[ToolOffer]:
        wanted = [goal.tool, *goal.tools] if goal.tool else goal.tools
        known = [tool.name for tool in self.guard.tools()] if any("*" in name for name in wanted) else []
        names = [name for each in wanted for name in (matching(known, each) if "*" in each else [each])]
        return [self._offer(name) for name in dict.fromkeys(names)]


async def _unless_stopped(
    work: Coroutine[Any, Any, tuple[Reply, Usage | None]], steps: Steps
) -> tuple[Reply, Usage | None]:
    task = asyncio.create_task(work)
    try:
        while not task.done():
            steps.check()
            await asyncio.wait([task], timeout=stopping.POLL_S if steps.run else None)
        return task.result()
    finally:
        task.cancel()


def _finish_speaking(reply: Reply, speak: Callable[[str], None] | None) -> str:
    if speak and (held := reply.text[reply.spoken :]):
        speak(held)
    return reply.text.strip()

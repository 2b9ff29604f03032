"""Lets an agent hear one answer from the user."""

from pydantic import Field

from sayso.core.errors import Denied
from sayso.guard import Context, Params, Result, Tool
from sayso.tools._voice import run_command


class Listen(Params):
    seconds: float | None = Field(None, ge=0.5, le=120, description="Stop after this long at the latest.")


def listen(params: Listen, context: Context) -> Result:
    if context.caller.face not in ("cli", "voice") and not context.settings.listen.allow_agents:
        raise Denied("Agents may not use the microphone until the user sets `listen.allow_agents` in Sayso's config.")
    heard = run_command("listen", [f"--seconds={params.seconds}"] if params.seconds else [], context)
    return Result(heard["text"] or "No speech was heard.", heard)


tool = Tool(
    "listen",
    "Sound a cue, listen until the user has finished speaking, and return their words.",
    Listen,
    listen,
    private=True,
)

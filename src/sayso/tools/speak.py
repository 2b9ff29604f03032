"""Lets an agent say something aloud."""

from pydantic import Field

from sayso.guard import Context, Params, Result, Tool
from sayso.tools._voice import run_command


class Speak(Params):
    text: str = Field(pattern=r"^[^\x00]+$", max_length=4000, description="What to say.")


def speak(params: Speak, context: Context) -> Result:
    run_command("say", ["--", params.text], context)
    return Result("Spoken.")


tool = Tool("speak", "Say something aloud to the user. Returns once it has been said.", Speak, speak, private=True)

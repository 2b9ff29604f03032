"""Looking at the screen."""

from pydantic import Field

from sayso.guard import Context, Result, Tool
from sayso.tools._looking import Look, look
from sayso.tools._problem import telling_problems


class Screenshot(Look):
    screen: int | None = Field(None, ge=1, description="Which screen, counted from 1. Unset: all of them.")


@telling_problems
def screenshot(params: Screenshot, context: Context) -> Result:
    from sayso.desktop.screen import capture

    return look(lambda: capture(params.screen), params.question, context)


tool = Tool(
    "screenshot",
    "Look at the screen, and answer a question about it with the vision model.",
    Screenshot,
    screenshot,
    untrusted=True,
    private=True,
)

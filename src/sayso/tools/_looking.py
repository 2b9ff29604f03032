"""What the screenshot and webcam tools share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from pydantic import Field

from sayso.core.errors import Denied
from sayso.guard import Context, Params, Result

if TYPE_CHECKING:
    from PIL import Image


class Look(Params):
    question: str = Field(
        "What does this show?", min_length=1, max_length=2000, description="What to find out, in the user's language."
    )


def look(take: Callable[[], Image.Image], question: str, context: Context) -> Result:
    from sayso.tools import _vision
    from sayso.tools._passages import one_line
    from sayso.tools._stoppable import finish

    settings = context.settings.vision
    if context.caller.face == "mcp" and not settings.share_with_mcp:
        raise Denied("Pictures are not shared with MCP clients. The user can turn on vision.share_with_mcp.")
    server = _vision.destination(settings)
    picture = take()
    context.run.note("picture", f"For the model at {server.host}.")
    description = one_line(finish(_vision.describe(picture, question, settings, context.run), context))
    return Result(description, {"width": picture.width, "height": picture.height, "description": description})

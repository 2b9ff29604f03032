"""Settings of the web page and of the avatars that it drives."""

from typing import Literal

from pydantic import Field, WebsocketUrl

from sayso.config.section import Section

USUAL_PORT = 7297
Look = Literal["listening", "thinking", "muted", "happy", "sorry", "surprised", "curious"]


class WebSettings(Section):
    port: int | None = Field(
        None, ge=0, le=65535, description=f"The page's port. Unset: {USUAL_PORT}, or any other if that is taken."
    )
    vtube_studio: WebsocketUrl | None = Field(
        None, description='Where VTube Studio\'s API is, usually "ws://localhost:8001". Unset: it is not used.'
    )
    expressions: dict[Look, str] = Field(
        {}, description='Your Live2D model\'s expression for each look, such as {happy = "Smile"}.'
    )

"""Settings of the model that describes pictures, and of the camera."""

from pydantic import Field

from sayso.config.model import ModelChoice


class VisionSettings(ModelChoice):
    base_url: str | None = Field(
        None, pattern="^(?i)https?://", description="An OpenAI-compatible server whose model takes pictures."
    )
    name: str | None = Field(None, description="The server's model.")
    allow_remote: bool = Field(False, description="Let pictures go to a model that is not on this computer.")
    share_with_mcp: bool = Field(False, description="Offer the `screenshot` and `webcam` tools to MCP clients.")
    webcam: bool = Field(False, description="Let the webcam tool take pictures.")
    camera: str | None = Field(None, description="The camera, as ffmpeg names it. Unset: the first one.")

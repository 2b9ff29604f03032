"""Which adapter speaks to a server."""

from sayso.config.model import ModelChoice
from sayso.engines.chat.anthropic_messages import AnthropicMessages
from sayso.engines.chat.endpoint import Endpoint
from sayso.engines.chat.openai_compatible import OpenAICompatible
from sayso.engines.chat.protocol import Chat


def remote_chat(choice: ModelChoice, server: Endpoint) -> Chat:
    return (AnthropicMessages if choice.provider == "anthropic" else OpenAICompatible)(server)

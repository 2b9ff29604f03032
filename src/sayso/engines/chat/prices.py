"""What a model's tokens cost."""

import re
from collections.abc import Callable
from contextlib import suppress

from sayso.config.model import ModelChoice
from sayso.engines.chat.endpoint import ANTHROPIC
from sayso.engines.chat.protocol import Chat, Usage

Price = Callable[[Usage], float]  # in US dollars

# Nobody runs these at home, so a local server that offers one is a proxy to a paid service.
HOSTED_ONLY = re.compile(r"gpt-\d|o\d|claude-|gemini-|grok-|deepseek-(flash|chat|reasoner|v\d-pro)")


def price_of(choice: ModelChoice, chat: Chat) -> Price | None:
    """The configured price, else the published one. None if the model is paid for and neither is known."""
    if prices := choice.prices:
        return lambda usage: (usage.input_tokens * prices.input + usage.output_tokens * prices.output) / 1e6
    if chat.traits.paid:
        return _published(chat.name, choice.base_url or f"https://{ANTHROPIC}")
    proxied = choice.base_url and HOSTED_ONLY.match(chat.name) and _published(chat.name, None)
    return proxied or (lambda _: 0.0)


def _published(name: str, url: str | None) -> Price | None:
    import genai_prices

    def price(usage: Usage) -> float:
        tokens = genai_prices.Usage(
            input_tokens=usage.input_tokens, output_tokens=usage.output_tokens, cache_read_tokens=usage.cached_tokens
        )
        return float(genai_prices.calc_price(tokens, name, provider_api_url=url).total_price)

    with suppress(LookupError):
        price(Usage(1, 1))
        return price
    return None

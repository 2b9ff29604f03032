"""A server that speaks or listens: its address, its key, and its failures in words."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx2

from sayso.config.model import ModelChoice
from sayso.core.errors import SaysoError
from sayso.engines.chat.endpoint import KEEP_ALIVE_S, endpoint, is_private, reason_in

CONNECT_S = 3
LONGEST_REASON = 300


class ServerFailed(SaysoError):
    pass


class SpeechServer:
    def __init__(self, table: str, url: str, key_name: str | None, timeout_s: float) -> None:
        """`table` is where the config names it. Keys go only where a chat model's would."""
        address = endpoint(ModelChoice(base_url=url, name=table, api_key_name=key_name), table)
        self._url, self._key, self._timeout_s = address.url, address.key, timeout_s
        self._label = address.label.replace("model", "speech", 1)
        self._http = httpx2.Client(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx2.Timeout(timeout_s, connect=CONNECT_S),
            limits=httpx2.Limits(keepalive_expiry=KEEP_ALIVE_S),
            trust_env=not is_private(address.host),
        )

    @contextmanager
    def ask(self, method: str, path: str, **request: Any) -> Iterator[httpx2.Response]:
        """A successful response, whose body is still arriving. Leaving early hangs up."""
        try:
            with self._http.stream(method, self._url.removesuffix(path) + path, **request) as response:
                if not response.is_success:
                    body = next(response.iter_text(), "")
                    hint = f" for {response.url.path}" if response.status_code == 404 else ""
                    raise self.failure(f"answered {response.status_code}{hint}: {_reason(body)}")
                yield response
        except httpx2.ReadTimeout:
            raise self.failure(f"sent nothing for {self._timeout_s:g} s.") from None
        except (httpx2.RemoteProtocolError, httpx2.ReadError):
            raise self.failure("broke off. Its log should say why.") from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise self.failure(f"cannot be reached: {str(error) or type(error).__name__}") from None

    def failure(self, what: str) -> ServerFailed:
        what = what.replace(self._key, "[key]") if self._key else what
        return ServerFailed(f"{self._label} {' '.join(what.split())[:LONGEST_REASON]}")


def _reason(body: str) -> str:
    with suppress(ValueError, AttributeError):  # GPT-SoVITS's fields, and FastAPI's
        if said := [str(part) for part in map(json.loads(body).get, ("message", "Exception", "detail")) if part]:
            return ": ".join(said)
    return reason_in(body)

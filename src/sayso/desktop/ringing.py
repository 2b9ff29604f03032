"""Which notifications mean that a call is ringing or under way. No I/O, and no clock of its own."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

# What WeChat and QQ write, whatever language Sayso speaks.
CALL_PHRASES = ("语音通话中", "视频通话中", "正在语音通话", "正在视频通话", "来电")
END_PHRASES = ("未接来电", "通话结束", "通话已结束", "通话时长")
END_CATEGORIES = ("call.ended", "call.unanswered")
# Many programs never say that a call is over. One that was answered records, which holds by itself.
LASTS_S = 60.0


@dataclass(frozen=True)
class Notification:
    app: str
    summary: str
    body: str
    category: str = ""

    def shares_text_with(self, other: "Notification") -> bool:
        return bool(({self.summary, self.body} & {other.summary, other.body}) - {""})


class Ringing:
    def __init__(self, more_phrases: Iterable[str] = ()) -> None:
        # A phrase must end its clause, with no more than a name joined to its front. So 张三来电 is
        # a call, while 明天来电话 and 我刚才没看到你的来电 are chat.
        phrases = "|".join(map(re.escape, (*CALL_PHRASES, *more_phrases)))
        self._call_text = re.compile(rf"(?<!\w)[a-z0-9]*\w{{0,5}}(?:{phrases})(?![^\W\d])", re.IGNORECASE)
        self._calls: dict[Hashable, tuple[Notification, float]] = {}

    def shown(self, id: Hashable, notification: Notification, now: float) -> None:
        """A notification is new, or replaces the one with its id."""
        replaced = self._calls.pop(id, None)
        if self._is_end(notification):
            if not replaced:
                self._end_call(notification)
        elif self._is_call(notification):
            self._calls[id] = (notification, now + LASTS_S)

    def renamed(self, old: Hashable, new: Hashable) -> None:
        if old in self._calls:
            self._calls[new] = self._calls.pop(old)

    def closed(self, id: Hashable) -> None:
        self._calls.pop(id, None)

    def holds(self, now: float) -> dict[str, str]:
        self._calls = {id: (call, until) for id, (call, until) in self._calls.items() if until > now}
        return {f"call:notification-{id}": call.app or "a notification" for id, (call, _) in self._calls.items()}

    def next_expiry(self) -> float | None:
        return min((until for _, until in self._calls.values()), default=None)

    def _is_end(self, notification: Notification) -> bool:
        if notification.category:
            return notification.category in END_CATEGORIES
        return any(phrase in _text(notification) for phrase in END_PHRASES)

    def _is_call(self, notification: Notification) -> bool:
        if notification.category:
            return notification.category.partition(".")[0] == "call"
        return self._call_text.search(_text(notification)) is not None

    def _end_call(self, end: Notification) -> None:
        """The end does not say which call it means: that program's with the same caller, or else its oldest."""
        of_app = {id: call for id, (call, _) in self._calls.items() if call.app == end.app}
        if of_app:
            del self._calls[max(of_app, key=lambda id: of_app[id].shares_text_with(end))]


def _text(notification: Notification) -> str:
    return f"{notification.summary[:200]}\n{notification.body[:200]}"

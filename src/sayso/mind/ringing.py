"""Timers and alarms that fall due become announcements."""

import asyncio
import sqlite3
import time
from collections.abc import Callable

from sayso.core.language import Language
from sayso.mind.turn import Announcement, Turn
from sayso.store.timers import Timer, Timers
from sayso.tools.timer.wording import word_ring

POLL_S = 0.5


async def ring(timers: Timers, spoken: Language, announce: Callable[[Announcement], None]) -> None:
    rung_unclaimed: set[Timer] = set()

    def due() -> list[str]:
        try:
            ringing = set(timers.claim_due()) - rung_unclaimed
        except sqlite3.OperationalError:  # A full disk must not let the user oversleep.
            ringing = set(timers.due(time.time())) - rung_unclaimed
            rung_unclaimed.update(ringing)
        return [word_ring(timer, spoken) for timer in sorted(ringing, key=lambda timer: timer.due or 0)]

    while True:
        for text in await asyncio.to_thread(due):
            announce(Announcement(text, Turn("", spoken.code, tools=["timer"], kept=False, result=text)))
        await asyncio.sleep(POLL_S)

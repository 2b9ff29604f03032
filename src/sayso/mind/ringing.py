"""Timers and alarms that fall due become announcements."""

import asyncio
import sqlite3
from collections.abc import Callable
from contextlib import suppress

from sayso.core.language import Language
from sayso.mind.turn import Announcement, Turn
from sayso.mind.wording import word_ring
from sayso.store.timers import Timers

POLL_S = 0.5


async def ring(timers: Timers, spoken: Language, announce: Callable[[Announcement], None]) -> None:
    def due() -> list[str]:
        with suppress(sqlite3.OperationalError):  # the database is busy or full, and the timer stays due
            return [word_ring(timer, spoken) for timer in timers.claim_due()]
        return []

    while True:
        for text in await asyncio.to_thread(due):
            announce(Announcement(text, Turn("", spoken.code, tools=["timer"], kept=False, result=text)))
        await asyncio.sleep(POLL_S)

"""A running `Desktop` that keeps what it was told."""

import contextlib

from sayso.app.desktop import Desktop
from sayso.config.desktop import DesktopSettings
from tests.support.waiting import until


async def _idle(request):
    return {"state": "idle"}


class Observed(Desktop):
    def __init__(self, answer=_idle, **settings):
        self.changes, self.keys, self.notices = [], [], []
        super().__init__(
            DesktopSettings(**settings),
            on_holds=self.changes.append,
            on_key=self.keys.append,
            on_notice=self.notices.append,
            answer=answer,
        )

    async def held_by(self, *causes):
        await until(lambda: sorted(hold.cause for hold in self.holds.current) == sorted(causes))

    def watches(self, name):
        return self.status()["watching"][name]


@contextlib.asynccontextmanager
async def running(**settings):
    desktop = Observed(**settings)
    async with desktop.running():
        yield desktop

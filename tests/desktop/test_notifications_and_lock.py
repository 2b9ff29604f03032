import asyncio
import subprocess

import pytest

from sayso.desktop import ringing
from sayso.desktop.ringing import Notification, Ringing
from tests.support import needs
from tests.support.dbus_services import Logind, Notifications
from tests.support.desktop import running
from tests.support.waiting import until


async def notify(app, *words):
    command = [needs.program("notify-send"), "--print-id", f"--app-name={app}", *words]
    return int(await asyncio.to_thread(subprocess.check_output, command))


@pytest.mark.parametrize(
    ("body", "category", "rings"),
    [
        *((phrase, "", True) for phrase in ringing.CALL_PHRASES),
        ("张三来电", "", True),
        ("来电：13800138000", "", True),
        ("[视频通话中]", "", True),
        ("与张三正在语音通话中…", "", True),
        ("语音通话中00:12", "", True),
        ("Alice is Calling", "", True),
        ("anything", "call", True),
        ("anything", "call.incoming", True),
        ("明天来电话告诉我", "", False),
        ("我刚才没看到你的来电", "", False),
        ("未接来电", "", False),
        ("来电", "im.received", False),
        ("anything", "call.ended", False),
        ("anything", "callous", False),
    ],
)
def test_what_counts_as_a_call(body, category, rings):
    calls = Ringing(["is calling"])
    calls.shown(1, Notification("微信", "张三", body, category), now=0)
    assert bool(calls.holds(now=0)) == rings


def test_an_end_takes_the_call_with_the_same_caller_and_leaves_the_others():
    calls = Ringing()
    for id, (app, caller) in enumerate([("Signal", "Bo"), ("Calls", "Al"), ("Calls", "Bo")]):
        calls.shown(id, Notification(app, "Incoming call", caller, "call.incoming"), now=0)
    calls.shown(9, Notification("Calls", "Missed call", "Bo", "call.unanswered"), now=1)
    assert list(calls.holds(now=1)) == ["call:notification-0", "call:notification-1"]


async def test_calls_that_overlap_and_are_updated_replaced_and_dismissed(bus):
    async with Notifications(bus) as daemon, running() as desktop:
        first = await notify("Calls", "--category=call.incoming", "Al")
        await notify("Calls", f"--replace-id={first}", "--category=call", "Al")
        second = await notify("微信", "张三", "语音通话中")
        await notify("Mail", "Lunch?")
        await desktop.held_by("Calls", "微信")
        await notify("Calls", f"--replace-id={first}", "--category=call.ended", "Al")
        await desktop.held_by("微信")
        daemon.dismiss(second)
        await desktop.held_by()
    assert desktop.notices == []


async def test_a_ring_with_no_end_expires(bus, monkeypatch):
    monkeypatch.setattr(ringing, "LASTS_S", 0.3)
    async with Notifications(bus), running() as desktop:
        await notify("QQ", "来电")
        await until(lambda: desktop.changes)
        await desktop.held_by()


async def test_holds_go_with_the_bus_and_watching_resumes(bus):
    async with running() as desktop:
        async with Notifications(bus):
            await notify("QQ", "来电")
            await desktop.held_by("QQ")
            bus.kill()
            await desktop.held_by()
        bus.start()
        await until(lambda: desktop.watches("notifications"))
        async with Notifications(bus):
            await notify("QQ", "来电")
            await desktop.held_by("QQ")
    assert desktop.notices == ["Lost track of call notifications. Reconnecting."]


async def test_the_screen_lock_holds_and_goes_with_logind(bus):
    async with Logind(bus) as logind:
        logind.lock(True)
        async with running(listen_when_locked=True) as desktop:
            assert not desktop.holds
        async with running() as desktop:
            assert desktop.holds.has("lock")
            logind.lock(False)
            await desktop.held_by()
            logind.lock(True)
            await desktop.held_by("the screen lock")
            await logind.connection.release_name(logind.name)
            await desktop.held_by()
            await logind.connection.request_name(logind.name)
            await desktop.held_by("the screen lock")

"""Against stand-ins for Core Audio, Terminal Services and user32, written from their documentation."""

import ctypes
import os
import queue
import struct
import sys
import time
from types import SimpleNamespace

import psutil
import pytest

from tests.support.desktop import running
from tests.support.waiting import until


class COMError(Exception):
    pass


class Windows:
    def __init__(self):
        self.microphones = []  # Each a list of (pid, state), or None once it is unplugged.
        self.session_flags = 1
        self.hot_keys, self.down, self.messages = {}, set(), queue.SimpleQueue()

    def EnumAudioEndpoints(self, data_flow, state_mask):
        assert (data_flow, state_mask) == (1, 1)
        devices = [SimpleNamespace(Activate=lambda *_, each=each: self._activate(each)) for each in self.microphones]
        return SimpleNamespace(GetCount=devices.__len__, Item=devices.__getitem__)

    def _activate(self, streams):
        if streams is None:
            raise COMError
        sessions = [self._session(*stream) for stream in streams]
        listing = SimpleNamespace(GetCount=sessions.__len__, GetSession=sessions.__getitem__)
        return SimpleNamespace(QueryInterface=lambda _: SimpleNamespace(GetSessionEnumerator=lambda: listing))

    def _session(self, pid, state):
        return SimpleNamespace(
            GetState=lambda: state, QueryInterface=lambda _: SimpleNamespace(GetProcessId=lambda: pid)
        )

    def WTSQuerySessionInformationW(self, server, session, kind, buffer, size):
        assert (server, session, kind) == (None, -1, 25)
        self._info = ctypes.create_string_buffer(struct.pack("<I4xIiI", 1, 2, 0, self.session_flags), 232)
        ctypes.cast(buffer, ctypes.POINTER(ctypes.c_void_p))[0] = ctypes.addressof(self._info)
        return True

    def WTSFreeMemory(self, buffer):
        ctypes.memset(buffer, 0xEE, 232)

    def RegisterHotKey(self, window, id, modifiers, code):
        return self.hot_keys.setdefault((modifiers & 0xF, code), id) == id

    def UnregisterHotKey(self, window, id):
        self.hot_keys = {chord: other for chord, other in self.hot_keys.items() if other != id}

    def MsgWaitForMultipleObjects(self, *_):
        time.sleep(0.005)

    def PeekMessageW(self, message, *_):
        if self.messages.empty():
            return False
        message.contents.message, message.contents.wParam = 0x0312, self.messages.get()
        return True

    def GetAsyncKeyState(self, code):
        return -0x8000 if code in self.down else 0

    def press(self, modifiers, code):
        self.down.add(code)
        self.messages.put(self.hot_keys[modifiers, code])


@pytest.fixture
def windows(pretend, monkeypatch):
    pretend("windows", windows := Windows())
    pycaw = SimpleNamespace(
        AudioUtilities=SimpleNamespace(GetDeviceEnumerator=lambda: windows),
        IAudioSessionControl2=object(),
        IAudioSessionManager2=SimpleNamespace(_iid_=object()),
    )
    monkeypatch.setitem(sys.modules, "pycaw.pycaw", pycaw)
    monkeypatch.setitem(sys.modules, "comtypes", SimpleNamespace(CoInitialize=int, CLSCTX_ALL=23, COMError=COMError))
    return windows


async def test_an_active_session_on_any_microphone_is_a_call(windows):
    others = [(os.getpid(), 1), (0, 1), (1, 0)]
    windows.microphones = [others, None, [(os.getppid(), 1)]]
    async with running() as desktop:
        await desktop.held_by(psutil.Process().parent().name())
        windows.microphones = [others]
        await desktop.held_by()


async def test_only_flags_of_zero_mean_locked(windows):
    windows.session_flags = 0
    async with running() as desktop:
        assert desktop.holds.has("lock")
        windows.session_flags = 0xFFFFFFFF
        await desktop.held_by()
    assert desktop.notices == []


async def test_a_hot_key_is_held_until_it_is_let_go(windows):
    async with running(speak_key="ctrl+shift+space", cancel_key="super+f9") as desktop:
        await until(lambda: desktop.watches("key"))
        windows.press(0x2 | 0x4, 0x20)
        windows.press(0x8, 0x78)
        await until(lambda: desktop.keys == ["down", "cancel"])
        windows.down.clear()
        await until(lambda: desktop.keys == ["down", "cancel", "up"])
    await until(lambda: not windows.hot_keys)


async def test_a_hot_key_that_is_taken_is_named(windows):
    windows.hot_keys[0x1, ord("Q")] = "another program's"
    async with running(cancel_key="alt+q") as desktop:
        await until(lambda: desktop.notices)
    assert "alt+q" in desktop.notices[0] and len(windows.hot_keys) == 1

"""Against stand-ins for Core Audio, Core Graphics and Core Foundation, written from their headers."""

import ctypes
import os
import queue

import psutil
import pytest

from tests.support.desktop import running
from tests.support.waiting import until

DOWN, UP, TIMED_OUT = 10, 11, 0xFFFFFFFE
CONTROL, OPTION, CAPS_LOCK = 0x40000, 0x80000, 0x10000


class Mac:
    def __init__(self):
        self.processes = {}
        self.lists_processes = self.trusted = self.tap_enabled = True
        self.session = {}
        self.events, self.passed_on = queue.SimpleQueue(), []
        self._objects = [None]

    def _reference(self, value):
        self._objects.append(value)
        return len(self._objects) - 1

    def CFRelease(self, reference):
        self._objects[reference] = None

    def CFStringCreateWithCString(self, allocator, text, encoding):
        return self._reference(text)

    def CFStringGetCString(self, string, buffer, size, encoding):
        buffer.value = self._objects[string]
        return True

    def AudioObjectHasProperty(self, owner, address):
        return self.lists_processes

    def AudioObjectGetPropertyData(self, owner, address, qualifier_size, qualifier, size, data):
        selector, scope = (code.to_bytes(4) for code in address[:2])
        assert (scope, address[2]) == (b"glob", 0)
        if (owner, selector) == (1, b"prs#"):
            values = [*self.processes, 999]  # One that ends before it is asked about.
        elif owner in self.processes:
            pid, bundle, recording = self.processes[owner]
            values = [self._reference(bundle) if selector == b"pbid" else {b"ppid": pid, b"piri": recording}[selector]]
        else:
            return int.from_bytes(b"!obj")
        data[: len(values)] = values
        size.contents.value = len(values) * ctypes.sizeof(data._type_)
        return 0

    def CGSessionCopyCurrentDictionary(self):
        return self._reference(dict(self.session))

    def CFDictionaryGetValue(self, dictionary, key):
        value = self._objects[dictionary].get(self._objects[key])
        return None if value is None else self._reference(value)

    def CFBooleanGetValue(self, boolean):
        return self._objects[boolean]

    def CGEventTapCreate(self, location, place, options, mask, callback, context):
        assert (options, mask) == (0, 1 << DOWN | 1 << UP)
        self._callback = callback
        return self._reference("tap") if self.trusted else None

    def CGEventTapEnable(self, tap, enabled):
        self.tap_enabled = enabled

    def CGEventGetIntegerValueField(self, event, field):
        assert field == 9
        return self._objects[event][1]

    def CGEventGetFlags(self, event):
        return self._objects[event][2]

    def CFRunLoopRunInMode(self, mode, seconds, return_after_source):
        try:
            event = self.events.get(timeout=0.05)
        except queue.Empty:
            return 3
        if self._callback(None, event[0], self._reference(event), None):
            self.passed_on.append(event)
        return 4

    def CFMachPortCreateRunLoopSource(self, *_):
        return self._reference("something")

    CFRunLoopGetCurrent = CFRunLoopAddSource = CFMachPortInvalidate = CFMachPortCreateRunLoopSource


@pytest.fixture
def mac(pretend):
    pretend("macos", mac := Mac())
    return mac


async def test_a_process_with_running_input_is_a_call_but_siri_is_not(mac):
    others = {50: (os.getpid(), b"", 1), 51: (1, b"com.apple.CoreSpeech", 1), 52: (1, b"com.apple.Music", 0)}
    mac.processes = others | {53: (os.getppid(), b"us.zoom.xos", 1)}
    async with running() as desktop:
        await desktop.held_by(psutil.Process().parent().name())
        mac.processes = others
        await desktop.held_by()
    assert desktop.notices == []


async def test_the_lock(mac):
    mac.session = {b"CGSSessionScreenIsLocked": True}
    async with running() as desktop:
        assert desktop.holds.has("lock")
        mac.session = {}
        await desktop.held_by()


async def test_an_old_system_and_a_missing_permission_are_explained(mac):
    mac.lists_processes = mac.trusted = False
    async with running() as desktop:
        await until(lambda: len(desktop.notices) == 2)
    assert "Accessibility" in "".join(desktop.notices) and "sayso mute" in "".join(desktop.notices)


async def test_the_chord_is_swallowed_and_typing_is_not(mac):
    typing = [(DOWN, 0x31, 0), (UP, 0x31, 0)]
    hold = [(DOWN, 0x31, CONTROL | OPTION | CAPS_LOCK), (DOWN, 0x31, 0), (UP, 0x31, 0)]
    async with running(speak_key="ctrl+alt+space", add_key="alt+m") as desktop:
        mac.tap_enabled = False
        for event in [*typing, *hold, (DOWN, 0x2E, OPTION), (TIMED_OUT, 0, 0)]:
            mac.events.put(event)
        await until(lambda: desktop.keys == ["down", "up", "add", "up"])
    assert mac.passed_on[:-1] == typing and mac.tap_enabled

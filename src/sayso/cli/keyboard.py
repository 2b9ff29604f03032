"""What the user types during a conversation."""

import asyncio
import math
import os
import signal
import stat
import sys
import threading
import time
from collections.abc import AsyncIterator

from sayso.app.talk import Talk
from sayso.cli.output import erase_progress
from sayso.cli.transcript import Transcript
from sayso.desktop.keys import KeyEvent
from sayso.ear.gate import Gate

COMMANDS = "/listen ptt|vad|wake   /voice on|off   /mute   /unmute   /stop   /quit"
HELP = f"Type a message at any time. Enter on an empty line starts and stops listening.\n{COMMANDS}"
WELCOME = 'Ready. Try "what time is it" or "set a timer for ten minutes".'
MODES = {"ptt": "Enter to talk", "vad": "hands-free", "wake": "wake word"}
METER_STEPS = 12
# Lines that arrive this close together were not written in reply to anything.
TOGETHER_S = 0.02


def obey(talk: Talk, line: str) -> bool:
    """Whether to go on."""
    match line.lower().split():
        case []:
            talk.toggle()
        case ["/quit" | "/exit"]:
            return False
        case ["/listen", "ptt" | "vad" | "wake" as mode]:
            talk.events.notify(f"Listening: {MODES[mode]}.")
            talk.gate.switch(mode)
        case ["/voice", "on" | "off" as switch]:
            talk.conversation.speak(switch == "on")
            talk.events.notify(f"Spoken replies are {switch}.")
        case ["/mute" | "/unmute" as verb]:
            talk.desktop.mute(verb == "/mute")
        case ["/stop"]:
            talk.key(KeyEvent.CANCEL)
        case [word, *_] if word[0] == "/" and word[1:].isalpha():
            talk.events.notify(HELP)
        case _:
            talk.conversation.type(line.strip())
    return True


async def from_terminal(talk: Talk, transcript: Transcript, has_microphone: bool) -> None:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.patch_stdout import patch_stdout

    def above_the_cursor() -> str:
        growing = "".join(f"{line}\n" for line in transcript.unfinished)
        return f"{growing}{'[watching] ' if talk.watching else ''}{_status(talk, has_microphone)} > "

    session = PromptSession[str](above_the_cursor, refresh_interval=0.15, erase_when_done=True)
    talk.events.notify(f"{WELCOME}\n{HELP if has_microphone else COMMANDS}")
    erase_progress()
    with patch_stdout(raw=True):
        try:
            while obey(talk, await session.prompt_async(handle_sigint=False)):
                pass
        except EOFError:
            pass
        except KeyboardInterrupt:
            signal.raise_signal(signal.SIGINT)


async def from_pipe(talk: Talk) -> None:
    """Ends with the input, once that has been answered. Input that was prepared in advance waits its turn."""
    last_arrived = -math.inf
    async for line, arrived in _lines():
        prepared, last_arrived = arrived - last_arrived < TOGETHER_S, arrived
        if (prepared or not talk.sound.speaker.connected) and talk.busy and not talk.gate.pressed:
            await talk.settle()
        if not obey(talk, line):
            return
    if talk.gate.pressed:
        talk.toggle()
    await talk.settle()


def has_input() -> bool:
    """False when started at login or by a service, with nothing behind standard input."""
    return sys.stdin is not None and (sys.stdin.isatty() or not stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode))


async def _lines() -> AsyncIterator[tuple[str, float]]:
    """Each with the time when it arrived."""
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[tuple[str, float] | None]()

    def read() -> None:
        # Its own reader, since Python aborts at exit if a thread is still waiting in sys.stdin.
        with open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False) as stream:
            for line in stream:
                loop.call_soon_threadsafe(lines.put_nowait, (line, time.monotonic()))
        loop.call_soon_threadsafe(lines.put_nowait, None)

    threading.Thread(target=read, daemon=True).start()
    while (line := await lines.get()) is not None:
        yield line


def _status(talk: Talk, has_microphone: bool) -> str:
    gate, state = talk.gate, talk.conversation.shown_state()
    if gate.holds:
        return f"[held: {gate.holds[0]}]"
    if not (has_microphone or gate.pressed or gate.ear.level):  # one may have been plugged in since
        return f"[{'type a message' if state == 'idle' else state}]"
    decibels = 20 * math.log10(max(gate.ear.level, 1e-5))
    meter = ("█" * round(METER_STEPS * (1 + decibels / 60)))[:METER_STEPS].ljust(METER_STEPS, "·")
    return f"[{_waiting_for(gate) if state == 'idle' else state}{f' {meter}' if gate.is_open else ''}]"


def _waiting_for(gate: Gate) -> str:
    if gate.pressed:
        return "listening"
    if gate.attention.awake:
        return "follow-up"
    return MODES[gate.mode if gate.is_open else "ptt"]

"""What a bridge adds between the end of a turn and the agent's having the text.

    python -m benchmarks.bridges [stream] [tmux]

Spoken commands from ../shared are played in real time through the whole of `talk`, with real models. The agent is
a stand-in process that notes the monotonic time at which it has each turn: for `stream` a parsed line of
stream-json, for `tmux` the Enter after the paste. "Ear" runs from the end of speech to the `utterance_ready` event,
and "bridge" from that event to the agent's note.
"""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

from sayso.app.talk import open_talk
from sayso.audio import files
from sayso.audio.sound import FileSound
from sayso.bridges.choosing import open_agent
from sayso.config import load
from sayso.core.clock import RATE
from sayso.core.events import Event, Events, UtteranceReady
from tests.support import spoken, stand_in_agent
from tests.support.tmux import private_tmux

CLIPS = 8
GAP_S = 1.5


class Timed(Events):
    def __init__(self) -> None:
        super().__init__()
        self.turns: list[tuple[str, float, float]] = []

    def publish(self, event: Event) -> None:
        if isinstance(event, UtteranceReady):
            ear_s = (datetime.now(UTC) - datetime.fromisoformat(event.ended_utc)).total_seconds()
            self.turns.append((event.transcript, time.monotonic(), ear_s))
        super().publish(event)


async def converse(agent: str, folder: Path) -> Timed:
    settings, events = load(), Timed()
    opening = open_agent(agent, settings, print)
    async with open_talk(settings, events, opening, (folder / "in.wav", folder / "out.wav")) as talk:
        assert isinstance(talk.sound, FileSound)
        await talk.sound.exhausted.wait()
        await talk.settle()
    return events


def measure(way: str) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        program = stand_in_agent.install(folder)
        os.environ.update(SAYSO_HOME=str(folder / "home"), SAYSO_LANGUAGE="en", SAYSO_EAR__LISTEN="vad")
        os.environ.update(PATH=f"{folder}{os.pathsep}{os.environ['PATH']}", AGENT_LOG=str(folder / "log"))
        with files.create(folder / "in.wav", RATE) as file:
            for clip, _ in spoken.recordings("speech-en/commands")[:CLIPS]:
                file.write(clip)
                file.write(spoken.silence(GAP_S))
        if way == "tmux":
            stack.enter_context(private_tmux(folder))("send-keys", str(program), "Enter")
            time.sleep(1)
        turns = asyncio.run(converse("tmux:%0" if way == "tmux" else "claude", folder)).turns
        notes = stand_in_agent.logged(folder / "log")
    assert [note["text"] for note in notes] == [text for text, _, _ in turns]
    added = [(note["at"] - ready) * 1000 for note, (_, ready, _) in zip(notes, turns, strict=True)]
    ear = statistics.median(ear_s * 1000 for _, _, ear_s in turns)
    print(
        f"{way}: {len(turns)} turns; ear median {ear:.0f} ms; "
        f"bridge median {statistics.median(added):.1f} ms, worst {max(added):.1f} ms"
    )


if __name__ == "__main__":
    for way in sys.argv[1:] or ["stream", "tmux"]:
        measure(way)

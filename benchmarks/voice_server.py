"""How long a streaming server's first sound takes to reach the speaker.

A mock on loopback streams a tone in real time, in pieces of 20 ms. The clock runs from just before the server writes
its first piece until the speaker's callback, which runs every 10 ms as a device's does, takes the first samples.
What the sound card adds after that is left out.
"""

import asyncio
import statistics
import threading
import time

from sayso.app import models
from sayso.audio.playback import Speaker
from sayso.config import Settings
from sayso.core.clock import SPEAKER_RATE
from sayso.core.language import language
from sayso.engines.voices.protocol import Voice
from sayso.mouth.speech import Speech
from tests.support.speech_server import OPENAI_RATE, SOVITS_RATE, SpeechServer

TURNS = 20
PIECE_S, BLOCK_S = 0.02, 0.01


async def first_sound(voice: Voice, speaker: Speaker) -> float:
    speech = Speech(voice, language("en"), speaker)
    speech.add("Hello there.")
    speech.end()
    speech.playback.paused = False
    await speech.run()
    speech.playback.close()
    assert speech.playback.started
    return speech.playback.started


def play(speaker: Speaker) -> None:
    while True:
        speaker.next_block(round(SPEAKER_RATE * BLOCK_S))
        time.sleep(BLOCK_S)


def main() -> None:
    speaker = Speaker()
    speaker.connected = True
    threading.Thread(target=play, args=(speaker,), daemon=True).start()
    for engine, rate in (("gpt-sovits", SOVITS_RATE), ("openai", OPENAI_RATE)):
        with SpeechServer(seconds=0.1, piece_bytes=2 * round(rate * PIECE_S), piece_s=PIECE_S) as server:
            url = server.url if engine == "openai" else server.root
            own = {"engine": engine, "base_url": url, "clip": "clip.wav", "model": "kokoro", "voice": "af_heart"}
            voice = models.voice(Settings(language="en", mouth={"voice": "own"}, voices={"own": own}))
            heard = [asyncio.run(first_sound(voice, speaker)) for _ in range(TURNS)]
            ms = [1000 * (at - asked.first_sound_at) for at, asked in zip(heard, server.requests, strict=True)]
            print(f"{engine:12} median {statistics.median(ms):.1f} ms, worst {max(ms):.1f} ms")


if __name__ == "__main__":
    main()

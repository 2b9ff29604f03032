"""Encoder frames, as they differ from those of ordinary speech.

Raw frames are all much alike: most of their length says "this is speech". Whitening against a crowd of other words
takes that out, so that two frames are close only if they share something unusual. The crowd is made on the spot, by
one voice at several pitches.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soxr

from sayso.audio import files
from sayso.core.clock import RATE, SPEAKER_RATE, Samples, samples
from sayso.engines.voices.protocol import Phrase, Voice
from sayso.engines.whisper.network import Network

FORMAT = 1
FILE = "crowd.npz"
CLIP = samples(1.6)
PITCHES = (1.0, 0.87, 0.75)
# A minute or two of speech cannot pin down every direction, so the rare ones are not magnified in full.
SHRINKAGE = 0.1
SENTENCES = """
Would you turn the kitchen lights down a little?
The judge thought that the young boy's voice was unusual.
Please put three thick books on the shelf by the window.
How much cheese should we buy for Thursday evening?
My neighbour walked her dog through the park in the rain.
Oh, I really don't know what you mean.
Seven yellow fish swam past the edge of the bridge.
She measured the garage with a long piece of string.
Good morning, everybody, and thanks for coming so early.
Zebras graze on the open plains when the air is cool.
Can I have a cup of hot coffee and a jam sandwich?
Our train leaves at a quarter past five, not at nine.
They enjoyed the noisy crowd outside the football ground.
Nothing very exciting ever happens in this village.
Where did your brother go after school yesterday?
It's about time somebody fixed that awful old chair.
Yes, all right, but only if you promise to be careful.
A huge wave pushed the little boat towards the shore.
We are looking for a cheaper way to heat the house.
Is there any chance of snow in the mountains tomorrow?
He laughed, shook his head, and said goodbye again.
Twelve people joined the choir during the autumn.
Remind me to call the doctor about my left shoulder.
Why not bring both of them along next week?
Fresh bread and butter taste better than anything.
The museum has a famous collection of ancient maps.
No, that was the other one, over there on the right.
Play something quiet while I finish writing this page.
"""


class Hearing:
    def __init__(self, network: Network, folder: Path) -> None:
        self._network = network
        with np.load(folder / FILE) as crowd:
            self._mean, self._whitening = crowd["mean"], crowd["whitening"]

    def frames(self, audio: Samples) -> Samples:
        """One vector of length 1 for each 20 ms."""
        return unit((_encode(self._network, audio) - self._mean) @ self._whitening.T)


def study(network: Network, voice: Voice, folder: Path) -> None:
    """Writes what `Hearing` needs into the folder."""
    frames = np.concatenate([_encode(network, clip) for clip in files.in_blocks(_chatter(voice), CLIP)])
    strengths, directions = np.linalg.eigh(np.corrcoef(frames.T))
    whitening = directions.T / np.sqrt((1 - SHRINKAGE) * strengths + SHRINKAGE)[:, None] / frames.std(axis=0)
    np.savez(folder / FILE, mean=frames.mean(axis=0), whitening=np.ascontiguousarray(whitening, np.float32))


def unit(frames: Samples) -> Samples:
    return np.asarray(frames / np.linalg.norm(frames, axis=1, keepdims=True), np.float32)


def _chatter(voice: Voice) -> Iterator[Samples]:
    for index, sentence in enumerate(SENTENCES.strip().splitlines()):
        sound = np.concatenate(list(voice.speak(Phrase(sentence))))
        yield soxr.resample(sound, SPEAKER_RATE * PITCHES[index % len(PITCHES)], RATE)


def _encode(network: Network, audio: Samples) -> Samples:
    """At one level, so that the distance to the microphone does not count."""
    return network.encode(audio * (0.5 / max(float(np.abs(audio).max()), 1e-4))).frames

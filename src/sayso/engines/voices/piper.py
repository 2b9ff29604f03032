"""Piper voices, streamed.

A Piper model plans a whole phrase as latent frames, which is quick, and then turns the frames into sound, which is
slow. Split there, it can hand over the first sound while the rest is still being made.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import soxr
from piper_tts import PiperConfig, PiperVoice

from sayso.core.clock import SPEAKER_RATE, Samples
from sayso.core.errors import SaysoError
from sayso.engines import hub
from sayso.engines.runtime import FEW_THREADS, open_session
from sayso.engines.voices.protocol import Phrase

FORMAT = 1
# How far the sound of one frame depends on its neighbours.
CONTEXT_FRAMES = 10
FIRST_FRAMES, MOST_FRAMES = 10, 128
# Spoken by nobody: it follows a half-written clause, so that the intonation does not fall.
GOING_ON = list(" ðə")
# Replies begin with the same few words again and again, and the listener is waiting just then.
KEPT_OPENINGS, OPENING_PHONEMES = 64, 16


@dataclass(frozen=True)
class Plan:
    """The latent frames of a clause, and the range of them that is to be spoken."""

    latents: Samples
    first: int
    last: int
    first_sound: Samples


class Piper:
    joins_words = True

    def __init__(self, model: Path, config: Path, speed: float = 1) -> None:
        folder = hub.converted(f"{model.stem}-{model.stat().st_mtime:.0f}-{FORMAT}", partial(_split, model))
        self._planner = open_session(folder / "planner.onnx", FEW_THREADS)
        self._vocoder = open_session(folder / "vocoder.onnx")
        try:
            described = json.loads(config.read_bytes())
            self._config = PiperConfig.from_dict(described)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise SaysoError(f"{config} is not a Piper voice's config: {error!r}") from None
        self.locale: str = described.get("language", {}).get("code") or self._config.espeak_voice
        self._piper = PiperVoice(self._planner, self._config, download_dir=folder.parent)
        scales = self._config.noise_scale, self._config.length_scale / speed, self._config.noise_w_scale
        self._settings = {"scales": np.array(scales, np.float32)}
        if self._config.num_speakers > 1:
            self._settings["sid"] = np.zeros(1, np.int64)
        self._opening = lru_cache(KEPT_OPENINGS)(self._plan)

    def speak(self, phrase: Phrase) -> Iterator[Samples]:
        plan = self._plan_of(phrase)
        resampler = soxr.ResampleStream(self._config.sample_rate, SPEAKER_RATE, 1)
        start, count = plan.first, FIRST_FRAMES
        while start < plan.last:
            end = min(start + count, plan.last)
            sound = plan.first_sound.copy() if start == plan.first else self._vocode(plan.latents, start, end)
            # The two sides of a join come from different plans, so their waves do not line up.
            if phrase.before and start == plan.first:
                sound[:64] *= np.linspace(0, 1, 64)
            if phrase.after and end == plan.last:
                sound[-64:] *= np.linspace(1, 0, 64)
            yield resampler.resample_chunk(sound, last=end == plan.last)
            start, count = end, min(2 * count, MOST_FRAMES)

    def _plan_of(self, phrase: Phrase) -> Plan:
        clause = self._phonemes(phrase.before, phrase.text, phrase.after)
        first = _gap_before(clause, self._phonemes(phrase.text, phrase.after)) if phrase.before else 0
        last = _gap_before(clause, self._phonemes(phrase.after)) if phrase.after else len(clause)
        going_on = [phoneme for phoneme in GOING_ON if phrase.after and phoneme in self._config.phoneme_id_map]
        if not phrase.before and last <= OPENING_PHONEMES and (phrase.after or phrase.text.endswith(",")):
            return self._opening((*clause[:last], *going_on), 0, last)
        return self._plan((*clause, *going_on), first, last)

    def _plan(self, phonemes: tuple[str, ...], first: int, last: int) -> Plan:
        """For those from `first` to `last`. The others only shape their sound."""
        ids = self._piper.phonemes_to_ids(list(phonemes))
        feed = {"input": np.array([ids], np.int64), "input_lengths": np.array([len(ids)], np.int64)}
        latents, durations = self._planner.run(None, feed | self._settings)

        def frame_of(phoneme: int) -> int:
            """A phoneme already sounds in the padding before it."""
            return int(durations.ravel()[: len(self._piper.phonemes_to_ids(list(phonemes[:phoneme]))) - 2].sum())

        start, end = frame_of(first) if first else 0, frame_of(last) if last < len(phonemes) else latents.shape[2]
        return Plan(latents, start, end, self._vocode(latents, start, min(start + FIRST_FRAMES, end)))

    def _phonemes(self, *parts: str) -> list[str]:
        # Piper would take [[ ]] for phonemes written out.
        try:
            sentences = self._piper.phonemize(" ".join(parts).replace("[[", "").strip())
        except ImportError as error:
            raise SaysoError(f"This Piper voice needs one of piper-tts's extras: {error}") from None
        return [phoneme for sentence in sentences for phoneme in sentence if phoneme in self._config.phoneme_id_map]

    def _vocode(self, latents: Samples, start: int, end: int) -> Samples:
        left = max(0, start - CONTEXT_FRAMES)
        window = np.ascontiguousarray(latents[:, :, left : end + CONTEXT_FRAMES])
        feeds = (window, self._settings.get("sid"))
        sound: Samples = self._vocoder.run(
            None, {i.name: x for i, x in zip(self._vocoder.get_inputs(), feeds, strict=False)}
        )[0].ravel()
        hop = len(sound) // window.shape[2]
        return sound[(start - left) * hop : (end - left) * hop]


def _gap_before(clause: list[str], ending: list[str]) -> int:
    """Where to join `ending` on: at the space, in which its first sound begins.

    Alone, its words may sound a little different, and espeak runs some words together.
    """
    about = max(0, len(clause) - len(ending) - 1)
    gaps = [index for index in range(max(0, about - 2), min(len(clause), about + 3)) if clause[index] == " "]
    return min(gaps, key=lambda index: abs(index - about), default=about)


def _split(model: Path, folder: Path) -> None:
    import onnx
    from google.protobuf.message import DecodeError
    from piper_tts.patch_voice_with_alignment import add_alignment_output
    from piper_tts.split_voice_for_streaming import split_model

    try:
        whole = onnx.load(model)
        add_alignment_output(whole)
        planner, vocoder = split_model(whole)
    except DecodeError:
        raise SaysoError(f"{model} is damaged, or is no ONNX model.") from None
    except ValueError:
        raise SaysoError(f"{model} is not laid out as Piper's voices are.") from None
    onnx.save(planner, folder / "planner.onnx")
    onnx.save(vocoder, folder / "vocoder.onnx")

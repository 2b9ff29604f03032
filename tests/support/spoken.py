"""Real models, loaded once, and speech to test with: the project holds no recordings, so Piper makes it."""

import functools
import json
import os
import tempfile
from pathlib import Path

import numpy as np
import soxr

from sayso.app import models
from sayso.audio import files
from sayso.config import Settings
from sayso.core.clock import RATE, SPEAKER_RATE
from sayso.engines.turn_model import TurnModel
from sayso.engines.voices.piper import Piper
from sayso.engines.voices.piper_catalogue import voice_files
from sayso.engines.voices.protocol import Phrase
from tests.support import needs

ENGLISH = Settings(language="en")


@functools.cache
def recogniser():
    return models.recogniser(ENGLISH)


@functools.cache
def voice():
    """With its randomness turned off, so that a test hears the same speech every time."""
    model, config = voice_files("en_US-ljspeech-medium")
    steady = json.loads(config.read_bytes()) | {"inference": {"noise_scale": 0, "noise_w": 0, "length_scale": 1}}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "voice.json").write_text(json.dumps(steady))
        return Piper(model, Path(folder, "voice.json"))


@functools.cache
def turn_model():
    """From the hub, or from the file that TURN_MODEL names where the hub does not serve it."""
    path = os.environ.get("TURN_MODEL")
    return TurnModel(Path(path)) if path else models.turns(ENGLISH, needs.missing)


@functools.cache
def speech(text):
    """At 16 kHz, as a microphone would hear it."""
    return soxr.resample(np.concatenate(list(voice().speak(Phrase(text)))), SPEAKER_RATE, RATE)


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def recording(relative):
    return np.concatenate(list(files.read(needs.shared(f"data/{relative}"))))


def recordings(folder):
    """Each clip of a shared folder, with its row of the manifest."""
    rows = map(json.loads, needs.shared(f"data/{folder}/manifest.jsonl").read_bytes().splitlines())
    return [(recording(f"{folder}/{row['file']}"), row) for row in rows]

"""Real models, loaded once, and speech to test with: the project holds no recordings, so Piper makes it."""

import atexit
import difflib
import functools
import json
import re
import shutil
import tempfile
from pathlib import Path

import numpy as np
import soxr

from sayso.app import models
from sayso.audio import files
from sayso.config import Settings, load
from sayso.core.clock import RATE, SPEAKER_RATE
from sayso.engines.voices.piper import Piper
from sayso.engines.voices.piper_catalogue import voice_files
from sayso.engines.voices.protocol import Phrase
from tests.support import needs

ENGLISH = Settings(language="en")


@functools.cache
def recogniser():
    return models.recogniser(ENGLISH)


@functools.cache
def voice_file():
    """The English voice with its randomness turned off, so that a test hears the same speech every time."""
    model, config = voice_files("en_US-ljspeech-medium")
    atexit.register(shutil.rmtree, folder := tempfile.mkdtemp(prefix="voice"))
    steady = json.loads(config.read_bytes()) | {"inference": {"noise_scale": 0, "noise_w": 0, "length_scale": 1}}
    Path(folder, config.name).write_text(json.dumps(steady))
    (link := Path(folder, model.name)).symlink_to(model)
    return link


@functools.cache
def voice():
    return Piper(*voice_files(str(voice_file())))


@functools.cache
def turn_model():
    return models.turns(load(), needs.missing)


@functools.cache
def speech(text):
    """At 16 kHz, as a microphone would hear it."""
    return soxr.resample(np.concatenate(list(voice().speak(Phrase(text)))), SPEAKER_RATE, RATE)


def assert_said(text, words):
    """Allows for the word or so that a gap in the sound may cost, which any busy machine can make."""
    wanted, heard = (re.findall(r"\w+", each.lower()) for each in (words, text))
    found = sum(match.size for match in difflib.SequenceMatcher(None, wanted, heard).get_matching_blocks())
    assert found >= 0.7 * len(wanted), f"{text!r} is not {words!r}"


def words_in(played):
    """The gaps that a stalled process leaves are digital silence, and are closed first."""
    return recogniser().recognise(played[np.convolve(played != 0, np.ones(17), "same") > 0]).text


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def recording(relative):
    return np.concatenate(list(files.read(needs.shared(f"data/{relative}"))))


def recordings(folder):
    """Each clip of a shared folder, with its row of the manifest."""
    rows = map(json.loads, needs.shared(f"data/{folder}/manifest.jsonl").read_bytes().splitlines())
    return [(recording(f"{folder}/{row['file']}"), row) for row in rows]

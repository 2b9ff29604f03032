"""A real conversation with its page, over a scripted model and a silent microphone; and a browser to open it in."""

import os
import tempfile
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import soundfile
from playwright.async_api import async_playwright

from sayso import config
from sayso.app import models
from sayso.app.mind import Shared, open_mind, open_shared
from sayso.app.talk import Talk, open_talk
from sayso.config.model import ModelSettings
from sayso.config.web import WebSettings
from sayso.core.clock import BLOCK, RATE
from sayso.core.events import Events, WebReady
from sayso.web.serving import with_page
from tests.support import needs, spoken
from tests.support.model_server import ModelServer

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# Taken now, since tests move the home folder and the browser should not write into theirs.
ENVIRONMENT = dict(os.environ)


@dataclass
class Served:
    talk: Talk
    shared: Shared
    url: str
    overlay_url: str

    def speak(self, text):
        """Into the microphone. Returns how many seconds it will take."""
        sound = spoken.speech(text)
        self.talk.sound._blocks = iter(sound[: len(sound) // BLOCK * BLOCK].reshape(-1, BLOCK))
        return len(sound) / RATE


@asynccontextmanager
async def served(*script, devices=False, **web):
    events = Events()
    loaded = {"recogniser": spoken.recogniser(), "voice": spoken.voice(), "turns": None}
    with (
        ModelServer(*script) as model,
        events.watch() as queue,
        tempfile.TemporaryDirectory() as folder,
        mock.patch.multiple(models, **{name: mock.Mock(return_value=each) for name, each in loaded.items()}),
    ):
        files = Path(folder, "in.wav"), Path(folder, "out.wav")
        soundfile.write(files[0], spoken.silence(0.1), RATE)
        sections = {
            "model": ModelSettings(base_url=model.url, name="scripted"),
            "web": WebSettings(**{"port": 0} | web),
        }
        settings = config.load().model_copy(update=sections)
        async with open_shared(settings, events.notify) as shared:
            opening = open_talk(
                settings, events, open_mind(settings, events.notify, shared), None if devices else files
            )
            async with with_page(opening, settings, events, shared) as talk:
                while not isinstance(ready := await queue.get(), WebReady):
                    pass
                yield Served(talk, shared, ready.url, ready.overlay_url)


@asynccontextmanager
async def chromium():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=needs.program("chromium"), args=QUIET, env=ENVIRONMENT
        )
        try:
            yield browser
        finally:
            await browser.close()

"""Recognition by an OpenAI-compatible server."""

import io

import soundfile

from sayso.core.clock import RATE, Samples
from sayso.core.language import language, language_of
from sayso.core.locales import AUTO
from sayso.engines.recogniser import Transcript, as_user_writes
from sayso.engines.runtime import Cancel
from sayso.engines.speech_server import SpeechServer

# A server gives no chances, so its punctuation has to stand in for them.
FINISHED, UNFINISHED = 0.8, 0.4


class ServedRecogniser:
    quick = False

    def __init__(self, server: SpeechServer, model: str, tag: str) -> None:
        self._server, self._tag = server, tag
        self._fields = {"model": model} | ({} if tag == AUTO else {"language": language(tag).code})

    def recognise(self, audio: Samples, draft: Transcript | None = None, cancel: Cancel | None = None) -> Transcript:
        if cancel and cancel.terminate:  # the user spoke on while this waited its turn
            return Transcript("", language(self._tag).code)
        wav = io.BytesIO()
        soundfile.write(wav, audio.clip(-1, 1), RATE, "PCM_16", format="WAV")
        files = {"file": ("speech.wav", wav.getvalue(), "audio/wav")}
        with self._server.ask("POST", "/audio/transcriptions", data=self._fields, files=files) as response:
            response.read()
            try:
                text = " ".join(response.json()["text"].split())
            except (ValueError, LookupError, TypeError, AttributeError):
                raise self._server.failure("sent no transcript. Its address mostly ends in /v1.") from None
        code = (language_of(text, AUTO) if self._tag == AUTO else language(self._tag)).code
        ended = text.endswith(tuple(".?!。？！")) and not text.endswith("..")
        return Transcript(as_user_writes(text, code, self._tag), code, FINISHED if ended else UNFINISHED)

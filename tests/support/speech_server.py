"""Speech servers on loopback: OpenAI's audio routes, and GPT-SoVITS's api_v2."""

import io
import json
import threading
import time
import wave
from dataclasses import dataclass, field
from email.parser import BytesParser
from urllib.parse import parse_qsl, urlsplit

import numpy as np

from tests.support.loopback import Exchange, LoopbackServer

SOVITS_RATE, OPENAI_RATE = 32_000, 24_000
SOVITS_LANGUAGES = ("auto", "en", "zh", "ja", "yue", "ko")
PITCH = 440


@dataclass
class Request:
    path: str
    fields: dict
    headers: dict
    first_sound_at: float | None = None
    abandoned: threading.Event = field(default_factory=threading.Event)


def tone(rate, seconds):
    return (8000 * np.sin(2 * np.pi * PITCH * np.arange(round(rate * seconds)) / rate)).astype("<i2").tobytes()


def wav_header(rate):
    """As GPT-SoVITS streams it: with a data length of 0."""
    with wave.open(stream := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
    return stream.getvalue()


class SpeechServer(LoopbackServer):
    """`fault` is one of zeros, empty, cut, hang, refuse, page and endless. An `old` one takes only a boolean mode."""

    def __init__(self, seconds=0.5, piece_bytes=4801, piece_s=0.0, fault=None, old=False, transcript="Hello."):
        super().__init__(_Exchange)
        self.seconds, self.piece_bytes, self.piece_s = seconds, piece_bytes, piece_s
        self.fault, self.old, self.transcript = fault, old, transcript


class _Exchange(Exchange):
    def do_GET(self):
        address = urlsplit(self.path)
        request = self._note(address.path, dict(parse_qsl(address.query)))
        if request.fields.get("weights_path", "").endswith((".ckpt", ".pth")):
            return self._json(200, {"message": "success"})
        return self._json(400, {"message": "change gpt weight failed", "Exception": "No such file"})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        request = self._note(
            self.path, self._form(body) if "form" in self.headers["Content-Type"] else json.loads(body)
        )
        fields, server = request.fields, self.server
        match self.path:
            case _ if server.fault == "page":
                self._whole(200, "text/html", b"<html>Welcome</html>")
            case "/tts" if server.old and not isinstance(fields["streaming_mode"], bool):
                self._json(422, {"detail": [{"type": "bool_parsing", "loc": ["body", "streaming_mode"]}]})
            case "/tts" if not (fields.get("ref_audio_path") and fields.get("text")):
                self._json(400, {"message": "ref_audio_path is required"})
            case "/tts" if not {fields.get("text_lang"), fields.get("prompt_lang")} <= {*SOVITS_LANGUAGES}:
                self._json(400, {"message": "text_lang is not supported in version v2"})
            case "/tts" if server.fault == "refuse":
                self._json(400, {"message": "tts failed", "Exception": "prompt_text cannot be empty"})
            case "/tts":
                rate = 16_000 if server.fault == "zeros" else SOVITS_RATE
                self._stream(request, "audio/wav", wav_header(rate), rate)
            case _ if server.fault == "refuse":
                self._json(401, {"error": {"message": f"Incorrect API key: {self.headers['Authorization']}"}})
            case "/v1/audio/speech" if fields.get("response_format") == "pcm":
                self._stream(request, "audio/pcm", b"", OPENAI_RATE)
            case "/v1/audio/transcriptions":
                self._json(200, {"text": server.transcript})
            case _:
                self._json(404, {"detail": "Not Found"})

    def _stream(self, request, kind, header, rate):
        server = self.server
        sound = {"zeros": bytes(2 * rate), "endless": tone(rate, 60)}.get(server.fault, tone(rate, server.seconds))
        body = b"" if server.fault == "empty" else header + sound
        self._head(200, {"Content-Type": kind, "Transfer-Encoding": "chunked"})
        try:
            for start in range(0, len(body), server.piece_bytes):
                server.closing.wait(60 if server.fault == "hang" else server.piece_s)
                piece = body[start : start + server.piece_bytes]
                request.first_sound_at = request.first_sound_at or time.monotonic()
                self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
                if server.fault == "cut":
                    raise ConnectionError
            self.wfile.write(b"0\r\n\r\n")
        except ConnectionError:
            request.abandoned.set()
            self.close_connection = True

    def _note(self, path, fields):
        self.server.requests.append(request := Request(path, fields, dict(self.headers)))
        return request

    def _form(self, body):
        form = BytesParser().parsebytes(f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode() + body)
        parts = {part.get_param("name", header="Content-Disposition"): part for part in form.get_payload()}
        file = parts.pop("file")
        fields = {name: part.get_payload() for name, part in parts.items()}
        return fields | {"file": (file.get_filename(), file.get_payload(decode=True))}

import time
from pathlib import Path

import click

from sayso.cli.output import json_option, language_option, show, warn


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@language_option
@json_option
def command(paths: tuple[Path, ...], language: str | None, as_json: bool) -> None:
    """Write down the speech in WAV, FLAC, MP3 or Ogg files."""
    from sayso.app import models
    from sayso.audio import files
    from sayso.cli.running import show_preparation
    from sayso.config import load
    from sayso.core.errors import SaysoError
    from sayso.core.language import join
    from sayso.core.language import language as language_called
    from sayso.ear.transcribe import transcribe
    from sayso.engines.vad import VoiceDetector

    show_preparation()
    settings = load()
    settings = settings.model_copy(update={"language": language or settings.language})
    usual = language_called(settings.language).code
    recogniser, detector, failed = models.recogniser(settings), VoiceDetector(), False
    for path in paths:
        began = time.perf_counter()
        try:
            found = [passage.transcript for passage in transcribe(files.read(path), recogniser, detector)]
        except (SaysoError, OSError) as error:
            warn(f"sayso: {error}")
            failed = True
            continue
        text, ms = join(each.text for each in found), round((time.perf_counter() - began) * 1000, 1)
        record = {"file": str(path), "text": text, "language": found[0].language if found else usual}
        show(as_json, record | {"ms": ms}, f"{path}: {text}" if len(paths) > 1 else text)
    if failed:
        raise SystemExit(1)

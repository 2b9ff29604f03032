from pathlib import Path
from typing import TYPE_CHECKING

import click

from sayso.cli.output import json_option, show, warn

if TYPE_CHECKING:
    from sayso.ear.wake.word import Match, WakeWord

SHORT_WORD_S = 0.45
files_argument = click.argument("paths", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path))


@click.group()
def command() -> None:
    """Teach Sayso a wake word of your own, and try it."""


@command.command()
@files_argument
@json_option
def enroll(paths: tuple[Path, ...], as_json: bool) -> None:
    """Learn a word from three takes: one in each FILE, or from the microphone. It replaces the last one."""
    from sayso.app import wake, wake_by_microphone
    from sayso.cli import running
    from sayso.config import load
    from sayso.core.clock import RATE
    from sayso.desktop import control
    from sayso.ear.wake.takes import FEWEST, MOST

    def done(word: "WakeWord") -> None:
        seconds = word.length / RATE
        show(as_json, {"enrolled": True, "seconds": seconds}, "Enrolled. Try it with `sayso wake test`.")
        if seconds < SHORT_WORD_S:
            warn("So short a word is easily heard in other words. Two or three syllables work better.")

    if not paths:
        running.run(wake_by_microphone.enrol(load(), warn, done))
    elif FEWEST <= len(set(paths)) <= MOST:
        running.show_preparation()
        done(wake.enrol({str(path): wake.take_from(path) for path in paths}, wake.hearing(load())))
    else:
        raise click.UsageError(f"Give {FEWEST} to {MOST} different files with one take in each, or none.")
    control.ask({"do": "wake"}, timeout_s=60)


@command.command()
@files_argument
@json_option
def test(paths: tuple[Path, ...], as_json: bool) -> None:
    """Count the wakes in each FILE, or show them as you speak into the microphone."""
    from sayso.app import wake, wake_by_microphone
    from sayso.audio import files
    from sayso.cli import running
    from sayso.config import load
    from sayso.core.errors import SaysoError
    from sayso.ear.wake.spotter import wakes_in

    def woke(match: "Match") -> None:
        show(as_json, {"file": None, "woke": 1, "score": round(match.score, 3)}, f"Woke (score {match.score:.2f}).")

    if not paths:
        running.run(wake_by_microphone.test(load(), warn, woke))
        return
    running.show_preparation()
    word, failed = wake.wake_word(load()), False
    for path in paths:
        try:
            ends, best = wakes_in(files.read(path), word)
        except (SaysoError, OSError) as error:
            warn(f"sayso: {error}")
            failed = True
            continue
        outcome = f"woke at {', '.join(f'{end:.1f}' for end in ends)} s" if ends else "did not wake"
        record = {"file": str(path), "woke": len(ends), "at_s": ends, "score": round(best, 3)}
        show(as_json, record, f"{path}: {outcome} (best score {best:.2f}, needs {word.threshold:.2f})")
    if failed:
        raise SystemExit(1)

"""`sayso voices`: list, try, add and choose voices and personas."""

from pathlib import Path
from typing import Any

import click

from sayso.cli.output import json_option, language_option, show, warn

replace_option = click.option("--replace", is_flag=True, help="Overwrite one of the same name.")


@click.group(invoke_without_command=True)
@language_option
@json_option
@click.pass_context
def command(context: click.Context, language: str | None, as_json: bool) -> None:
    """List, preview, add and select voices and personas."""
    if not context.invoked_subcommand:
        context.invoke(list_voices, language=language, as_json=as_json)


@command.command("list")
@language_option
@json_option
def list_voices(language: str | None, as_json: bool) -> None:
    """Show each voice with its licence. A star marks the one in use."""
    from dataclasses import asdict

    from sayso.app.voice_list import listed
    from sayso.config import load
    from sayso.core.language import language as language_called

    settings = load()
    code = language_called(language or settings.language).code
    found = list(listed(settings, code, warn))
    width = max((len(voice.name) for voice in found), default=0)
    for voice in found:
        line = f"{'*' if voice.in_use else ' '} {voice.name:{width}}  {voice.engine:10}  {voice.language:2}"
        show(as_json, asdict(voice), f"{line}  {voice.licence}")
    if not found:
        warn(f"There is no local voice for '{code}'. `sayso voices add` adds one from a server.")


@command.command()
@click.argument("name")
@click.argument("text", required=False)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write an audio file instead.")
def preview(name: str, text: str | None, output: Path | None) -> None:
    """Hear a voice or a persona, without selecting it."""
    from sayso.app.voice_preview import preview
    from sayso.cli import running
    from sayso.config import load

    running.run(preview(load(), name, text, output))


@command.command()
@click.argument("name")
@click.option("--engine", type=click.Choice(["piper", "kokoro", "openvoice", "gpt-sovits", "openai"]), required=True)
@click.option(
    "--voice", help="A Piper or Kokoro name or file, the server's voice, or the one that OpenVoice recolours."
)
@click.option("--base-url", "--url", help="The server.")
@click.option("--model", help="The server's model; for Kokoro and OpenVoice, a repository or folder.")
@click.option("--api-key-name", help="The environment variable or keyring entry with the server's key.")
@click.option("--clip", help="A recording of the voice to clone.")
@click.option("--clip-text", help="The words in it, for GPT-SoVITS.")
@click.option("--clip-language", help="Their language.")
@click.option("--gpt-weights", help="A fine-tuned .ckpt file on the GPT-SoVITS server.")
@click.option("--sovits-weights", help="A fine-tuned .pth file on the GPT-SoVITS server.")
@click.option("--language", "languages", multiple=True, help="Use it only for this language. May be repeated.")
@click.option("--licence", "--license", help="The terms that you have it on.")
@replace_option
def add(name: str, replace: bool, languages: tuple[str, ...], **fields: Any) -> None:
    """Add a voice of your own."""
    from sayso.app.voice_list import add_voice
    from sayso.config import load

    add_voice(load(), name, _given(fields | {"languages": list(languages)}), replace)
    show(False, {}, f"Added. Try it with `sayso voices preview {name}`, and select it with `sayso voices use {name}`.")


@command.command()
@click.argument("name")
@click.option("--prompt", help="Who it is, and how it answers.")
@click.option("--voice", help="A name from `sayso voices`.")
@click.option("--language", help="A code such as en, zh or ru, or auto.")
@replace_option
def persona(name: str, replace: bool, **fields: Any) -> None:
    """Add a persona: a name with a prompt, a voice and a language."""
    from sayso.app.voice_list import add_persona
    from sayso.config import load

    add_persona(load(), name, _given(fields), replace)
    show(False, {}, f"Added. Select it with `sayso voices use {name}`.")


@command.command()
@click.argument("name")
def use(name: str) -> None:
    """Select a voice or a persona, or go back to `default`."""
    from sayso.app.voice_list import use
    from sayso.config import load

    show(False, {}, use(load(), name))


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value}

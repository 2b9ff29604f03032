from typing import Any

import click

from sayso.cli.output import json_option, show

WATCHED = {
    "microphone": "other programs' recording",
    "notifications": "call notifications",
    "lock": "the screen lock",
    "key": "the global key",
}


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show whether Sayso is running, and what keeps its microphone closed."""
    from sayso.desktop import control, mute

    status = control.ask({"do": "status"}) or {"running": False, "muted": mute.is_muted(), "holds": []}
    show(as_json, status, _describe(status))


def _describe(status: dict[str, Any]) -> str:
    if not status["running"]:
        return "Sayso is not running." + (" It will start muted, until `sayso unmute`." if status["muted"] else "")
    lines = [f"Sayso is running (process {status['pid']})" + (f": {status['state']}." if "state" in status else ".")]
    causes = dict.fromkeys(hold["text"] for hold in status["holds"])
    lines.append(f"The microphone is closed for {', '.join(causes)}." if causes else "No hold is on the microphone.")
    if status.get("watching_screen"):
        lines.append("It is watching the screen.")
    if status["recording"]:
        lines.append("If that is not a call, run `sayso ignore`.")
    if status["muted"]:
        lines.append("To end the mute, run `sayso unmute`.")
    if unseen := [WATCHED[name] for name, working in status["watching"].items() if not working]:
        lines.append(f"Not available here: {', '.join(unseen)}.")
    return "\n".join(lines)

"""`sayso route`"""

import click

from sayso.cli.output import json_option, show


@click.command("route")
@json_option
def command(as_json: bool) -> None:
    """Show how each line of standard input would be routed. Nothing is run."""
    import json
    import time

    from sayso import config
    from sayso.app.router import router
    from sayso.core.errors import BadUsage
    from sayso.mind.router import CONTROLS, Instant, Unsure, UseTool

    routing = router(config.load())
    routing.warm_up()
    try:
        for line in click.open_file("-", encoding="utf-8-sig"):
            text, started = line.rstrip("\r\n"), time.perf_counter()
            decision = routing.route(text)
            ms = round((time.perf_counter() - started) * 1000, 2)
            known: dict[str, object] | None
            match decision:
                case Instant(intent, params):
                    kind, names, known = "instant", [intent], params
                case UseTool(tool, params):
                    kind, names, known = "tool", [tool], params
                case Unsure(tools):
                    kind, names, known = "unsure", list(tools), None
                case _:
                    kind, names, known = "chat", [], None
            runs_tool = kind in ("instant", "tool") and (names[0] == "undo" or names[0] not in CONTROLS)
            record = {"text": text, "tool": names[0] if runs_tool else None, "instant": kind == "instant", "ms": ms}
            record |= {"decision": kind, "intents": names, "params": known, "language": decision.language}
            details = [*names, json.dumps(known, ensure_ascii=False)] if known else names
            if kind == "tool" and known is None:
                details = [*names, "(a model fills in)"]
            show(as_json, record, f"{kind:8}{' '.join(details):40}  {text}")
    except UnicodeDecodeError:
        raise BadUsage("Standard input is not UTF-8 text.") from None

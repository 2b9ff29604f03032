from pathlib import Path

import click

from sayso.cli.output import json_option, show


@click.command("certify")
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Default: in Sayso's home.")
@click.option("--verify", type=click.Path(dir_okay=False, path_type=Path), help="Check this certificate instead.")
@json_option
def command(output: Path | None, verify: Path | None, as_json: bool) -> None:
    """Try every protection against your settings, in a scratch folder, and write a certificate."""
    import json
    import logging

    from sayso import config
    from sayso.app.certify import PROBES, certificate, run_probe
    from sayso.core import folders

    settings = config.load()
    if verify:
        certificate.verify(verify, settings)
        show(as_json, {"ok": True}, f"{verify} is whole, and is of this code and these settings.")
        return

    from sayso.mcp.probes import PROBES as MCP_PROBES

    logging.getLogger("mcp").setLevel(logging.ERROR)  # It warns of each request that it rightly refuses.
    verdicts = []
    for probe in (*PROBES, *MCP_PROBES):
        verdicts.append(verdict := run_probe(probe, settings))
        show(as_json, vars(verdict), f"{verdict.status}  {verdict.claim}\n      {verdict.detail}".rstrip())
    record, path = certificate.issue(verdicts, settings), output or folders.made_home() / "certificate.json"
    path.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    passed, failed, skipped = (sum(each.status == status for each in verdicts) for status in ("pass", "fail", "skip"))
    text = f"\n{passed} passed, {failed} failed, {skipped} skipped.\n{path}\n{record['digest']}"
    show(as_json, {"ok": record["ok"], "certificate": path, "digest": record["digest"]}, text)
    raise SystemExit(bool(failed))

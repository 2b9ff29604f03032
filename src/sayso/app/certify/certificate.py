"""The record of a certification, tied by digests to the code and the settings that were probed."""

import hashlib
import json
import platform
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import sayso
from sayso.app.certify import Verdict
from sayso.config import Settings
from sayso.core.errors import SaysoError

FORMAT = 1


def issue(verdicts: Sequence[Verdict], settings: Settings) -> dict[str, Any]:
    body = {
        "format": FORMAT,
        "sayso": version("sayso"),
        "system": platform.platform(),
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        **_subjects(settings),
        "ok": all(verdict.status != "fail" for verdict in verdicts),
        "probes": [vars(verdict) for verdict in verdicts],
    }
    return body | {"digest": _digest(body)}


def verify(path: Path, settings: Settings) -> None:
    """Raises unless the certificate is whole, records a pass, and is of today's code and settings."""
    try:
        body = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError, RecursionError):
        raise SaysoError(f"{path} is not a certificate.") from None
    if body.pop("digest", None) != _digest(body):
        raise SaysoError(f"{path} does not match its digest.")
    if not body.get("ok"):
        raise SaysoError(f"{path} records a probe that failed.")
    if changed := [name for name, digest in _subjects(settings).items() if body.get(name) != digest]:
        raise SaysoError(f"Changed since {path} was written: the {' and the '.join(changed)}. Run `sayso certify`.")


def _subjects(settings: Settings) -> dict[str, str]:
    package = Path(sayso.__file__).parent
    sources = {path.relative_to(package).as_posix(): path.read_text(encoding="utf-8") for path in package.rglob("*.py")}
    return {"code": _digest(sources), "settings": _digest(settings.model_dump(mode="json", include={"guard", "mcp"}))}


def _digest(value: object) -> str:
    return "sha256:" + hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()

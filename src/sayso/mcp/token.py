"""The secret that a client must send over HTTP."""

import os
import re
import secrets

from filelock import FileLock

from sayso.core import folders
from sayso.core.errors import BadUsage

VARIABLE = "SAYSO_MCP_TOKEN"


def bearer_token() -> str:
    """From the variable, else from a private file in the home that is made on first use."""
    if VARIABLE in os.environ:
        return _checked(os.environ[VARIABLE], VARIABLE)
    path = folders.made_home() / "mcp-token"
    with FileLock(f"{path}.lock"):
        path.touch(0o600)
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(32), encoding="ascii")
    return _checked(path.read_text(encoding="utf-8-sig", errors="replace"), str(path))


def _checked(token: str, source: str) -> str:
    if not re.fullmatch("[!-~]{16,}", token.strip()):
        raise BadUsage(f"The token in {source} must be 16 or more ASCII characters, with no spaces.")
    return token.strip()

"""The secret that a client must send over HTTP."""

import os
import re

from sayso.core import folders
from sayso.core.errors import BadUsage
from sayso.core.tokens import stored_token

VARIABLE, FILE = "SAYSO_MCP_TOKEN", "mcp-token"


def bearer_token() -> str:
    given = os.environ.get(VARIABLE)
    token = stored_token(FILE) if given is None else given.strip()
    if not re.fullmatch("[!-~]{16,}", token):
        source = folders.home() / FILE if given is None else VARIABLE
        raise BadUsage(f"The token in {source} must be 16 or more ASCII characters, with no spaces.")
    return token

"""Secrets that let a client into one of Sayso's servers."""

import secrets

from filelock import FileLock

from sayso.core import folders


def new_token() -> str:
    return secrets.token_urlsafe(24)


def stored_token(name: str) -> str:
    """From a private file in the home, which is made on first use."""
    path = folders.made_home() / name
    with FileLock(f"{path}.lock"):
        path.touch(0o600)
        if not (token := path.read_text(encoding="utf-8-sig", errors="replace").strip()):
            path.write_text(token := new_token(), encoding="ascii")
    return token

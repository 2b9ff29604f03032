"""API keys, which are never in the config file."""

import os

from sayso.core.errors import BadUsage


def api_key(name: str) -> str:
    """From the environment variable, else from the system's keyring."""
    key = (os.environ.get(name) or _from_keyring(name) or "").strip()
    if not key:
        raise BadUsage(f"An API key is missing. Set {name}, or run `uvx keyring set sayso {name}`.")
    if not (key.isascii() and key.isprintable()):
        raise BadUsage(f"{name} holds characters that no API key has. Copy the key again.")
    return key


def _from_keyring(name: str) -> str | None:
    import keyring

    try:
        return keyring.get_password("sayso", name)
    except keyring.errors.KeyringError:
        return None

"""Where Sayso keeps things."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """The folder of the config and the database."""
    return Path(os.environ.get("SAYSO_HOME") or platformdirs.user_data_dir("sayso", False)).expanduser().absolute()


def made_home() -> Path:
    """The home folder, created if need be so that only this user can enter it."""
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    return home()


def config_file() -> Path:
    return home() / "config.toml"


def database_file() -> Path:
    return home() / "sayso.db"


def cache() -> Path:
    """The folder of converted models, shared between homes."""
    return platformdirs.user_cache_path("sayso", False)

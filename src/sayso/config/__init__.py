"""Validated settings: one TOML file, overridden by `SAYSO_` variables."""

from sayso.config.loading import load
from sayso.config.settings import Settings

__all__ = ["Settings", "load"]

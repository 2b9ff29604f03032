"""Reading the settings from the config file and the environment."""

import json
import os
import tomllib
from typing import Any

from pydantic import ValidationError

from sayso.config.settings import Settings
from sayso.core import folders
from sayso.core.errors import BadUsage

PREFIX = "SAYSO_"


def load() -> Settings:
    values = from_file()
    for key, value in from_environment().items():
        table, name = place_of(values, key)
        table[name] = value
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise BadUsage("\n".join(_explain(problem) for problem in error.errors())) from None


def from_file() -> dict[str, Any]:
    path = folders.config_file()
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except UnicodeDecodeError:
        raise BadUsage(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        backslash = "hex value" in str(error) or "Unescaped" in str(error)
        hint = " Put a Windows path in 'single quotes'." if backslash else ""
        raise BadUsage(f"{path} is not valid TOML: {error}.{hint}") from None


def from_environment() -> dict[str, Any]:
    """Dotted keys, such as `model.name` for SAYSO_MODEL__NAME. Lists and tables are written as JSON."""
    values = {}
    for variable, text in os.environ.items():
        key = variable.removeprefix(PREFIX).lower().replace("__", ".")
        # A misspelt SAYSO_GAURD__DENY must fail, not be passed over as SAYSO_HOME is.
        if variable.startswith(PREFIX) and ("." in key or key in Settings.model_fields):
            try:
                values[key] = json.loads(text) if text.startswith(("[", "{")) else text
            except (json.JSONDecodeError, RecursionError) as error:
                raise BadUsage(f"{variable} is not valid JSON: {error}") from None
    return values


def variable_for(key: str) -> str | None:
    """The variable that sets this key, a part of it, or the table that it is in."""
    for other, value in from_environment().items():
        holds = key.startswith(f"{other}.") and (isinstance(value, list) or has_key(value, key[len(other) + 1 :]))
        if holds or f"{other}.".startswith(f"{key}."):
            return PREFIX + other.upper().replace(".", "__")
    return None


def place_of(table: Any, key: str) -> tuple[Any, str]:
    """The table that a dotted key belongs in, made if need be, and the key's name there."""
    *steps, name = key.split(".")
    for step in steps:
        if not isinstance(table.get(step), dict):
            table[step] = {}
        table = table[step]
    return table, name


def has_key(table: Any, key: str) -> bool:
    return isinstance(table, dict) and any(
        key == name or (key.startswith(f"{name}.") and has_key(inner, key[len(name) + 1 :]))
        for name, inner in table.items()
    )


def _explain(problem: Any) -> str:
    key = ".".join(map(str, problem["loc"]))
    reason = _no_such(key) if problem["type"] == "extra_forbidden" else problem["msg"].removeprefix("Value error, ")
    return f"{key} (in {variable_for(key) or folders.config_file()}): {reason}"


def _no_such(key: str) -> str:
    from difflib import get_close_matches

    from sayso.config.reference import entries

    keys = [entry.key for entry in entries()]
    misplaced = [other for other in keys if other.rpartition(".")[2] == key.rpartition(".")[2]]
    close = get_close_matches(key.lower(), [*keys, *Settings.model_fields], 1, cutoff=0.8) or misplaced
    return "there is no such setting" + (f". Did you mean {close[0]}?" if close else "")

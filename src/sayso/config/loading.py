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
        *tables, name = key.split(".")
        table = values
        for step in tables:
            if not isinstance(table.get(step), dict):
                table[step] = {}
            table = table[step]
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
    except tomllib.TOMLDecodeError as error:
        raise BadUsage(f"{path} is not valid TOML: {error}") from None


def from_environment() -> dict[str, Any]:
    """Dotted keys, such as `model.name` for SAYSO_MODEL__NAME. Lists and tables are written as JSON."""
    values = {}
    for variable, text in os.environ.items():
        key = variable.removeprefix(PREFIX).lower().replace("__", ".")
        if variable.startswith(PREFIX) and key.partition(".")[0] in Settings.model_fields:
            try:
                values[key] = json.loads(text) if text.startswith(("[", "{")) else text
            except json.JSONDecodeError as error:
                raise BadUsage(f"{variable} is not valid JSON: {error}") from None
    return values


def _explain(problem: Any) -> str:
    key = ".".join(map(str, problem["loc"]))
    source = PREFIX + key.upper().replace(".", "__") if key in from_environment() else folders.config_file()
    reason = "there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
    return f"{key} (in {source}): {reason}"

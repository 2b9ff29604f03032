"""One module per tool, named as the tool is, with its declaration in `tool`. Shared code starts with an underscore."""

import importlib
import pkgutil
from collections.abc import Iterator, Mapping
from typing import Any

from sayso.guard import Tool


class Catalogue(Mapping[str, Tool[Any]]):
    """The built-in tools by name. Each is imported when it is first asked for."""

    def __init__(self) -> None:
        self._names = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]

    def __getitem__(self, name: str) -> Tool[Any]:
        if name not in self._names:
            raise KeyError(name)
        tool: Tool[Any] = importlib.import_module(f"{__name__}.{name}").tool
        return tool

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

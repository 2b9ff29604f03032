"""What every table of the config file has in common."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

UserPath = Annotated[Path, AfterValidator(Path.expanduser)]


class Section(BaseModel):
    """Give each field a `description`: `sayso init` and the manual show it."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

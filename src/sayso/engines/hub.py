"""Model files: downloaded once, converted once, and from then on opened with no network."""

import logging
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from sayso.core import folders
from sayso.core.errors import SaysoError

log = logging.getLogger(__name__)
VERSION_MARKS = re.compile(r"(-(int8|float|\d+|[0-9a-f]{16}))+$")


class DownloadFailed(SaysoError):
    pass


def fetch(source: str, name: str) -> Path:
    """One file of a model. `source` is a repository on the Hugging Face hub, or a folder that the user named."""
    folder = Path(source).expanduser()
    if folder.is_absolute():
        if not (folder / name).is_file():
            raise DownloadFailed(f"There is no {name} in {folder}.")
        return folder / name

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(source, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(source, name))
    except Exception as error:  # the hub's client lets the errors of several libraries through
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise DownloadFailed(f"Could not download {name} from {source}: {cause}") from None


def converted(name: str, convert: Callable[[Path], None]) -> Path:
    """The cache folder that `convert` fills on first use. A conversion that was cut short is never seen."""
    folder = folders.cache() / name.strip("/\\").replace("/", "--").replace("\\", "--").replace(":", "")
    if folder.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            log.info("Fetching and preparing %s. This happens once.", VERSION_MARKS.sub("", name))
            draft = Path(f"{folder}.draft")
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            convert(draft)
            draft.rename(folder)
    return folder

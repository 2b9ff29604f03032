"""Model files: downloaded once, converted once, and from then on opened with no network."""

import logging
import re
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from sayso.core import folders
from sayso.core.errors import SaysoError

log = logging.getLogger(__name__)
VERSION_MARKS = re.compile(r"(-(int8|float|q8-v\d|embedder|\d+|[0-9a-f]{16}))+$")
# Until then, another home or an older Sayso may be using that version.
OUTDATED_AFTER_S = 7 * 24 * 3600


class DownloadFailed(SaysoError):
    pass


def fetch(source: str, name: str) -> Path:
    """One file of a model. `source` is a repository on the Hugging Face hub, or a folder that the user named."""
    folder = Path(source).expanduser()
    if folder.is_absolute():
        if not (folder / name).is_file():
            raise DownloadFailed(f"There is no {name} in {folder}.")
        return folder / name

    from huggingface_hub import try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(source, name)
        return Path(cached) if isinstance(cached, str) else _download(source, name)
    except Exception as error:  # the hub's client lets the errors of several libraries through
        raise DownloadFailed(f"Could not download {name} from {source}: {_cause(error)}.") from None


def converted(name: str, convert: Callable[[Path], None]) -> Path:
    """The cache folder that `convert` fills on first use. `name` ends in a hyphen and a version."""
    folder = folders.cache() / name.strip("/\\").replace("/", "--").replace("\\", "--").replace(":", "")
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                log.info("Preparing %s. This happens once.", VERSION_MARKS.sub("", name))
                _fill(folder, convert)
                _remove_other_versions(folder)
    with suppress(OSError):  # a cache may be read-only
        folder.touch()
    return folder


def _download(source: str, name: str) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    from sayso.engines.download_bar import Share

    # With no network this fails at once, where the download would try again for half a minute.
    get_hf_file_metadata(hf_hub_url(source, name))
    return Path(hf_hub_download(source, name, tqdm_class=Share))


def _cause(error: Exception) -> str:
    import httpx2
    from huggingface_hub.errors import HfHubHTTPError

    match error:
        case HfHubHTTPError() if error.response.status_code in (401, 403, 404):
            return f"the hub does not have it, or does not let you have it ({error.response.status_code})"
        case HfHubHTTPError():
            return f"the hub answered {error.response.status_code}. Try again later"
        case httpx2.TransportError():
            return f"the hub cannot be reached ({error}). Go online, or name a mirror in HF_ENDPOINT"
    return str(error).strip().partition("\n")[0].rstrip(".")


def _fill(folder: Path, convert: Callable[[Path], None]) -> None:
    """Through a draft, so that a conversion that was cut short is never seen."""
    draft = Path(f"{folder}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        convert(draft)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _remove_other_versions(folder: Path) -> None:
    for other in folder.parent.iterdir():
        if other.name.rpartition("-")[0] != folder.name.rpartition("-")[0] or not other.is_dir():
            continue
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > OUTDATED_AFTER_S:
                shutil.rmtree(other.rename(f"{other}.draft"))
                Path(f"{other}.lock").unlink()

"""One progress bar, on a terminal only, for all the downloads that run side by side."""

import threading
from typing import Any, ClassVar

from tqdm import tqdm

LOOKS = "Downloading models: {n_fmt}B of {total_fmt}B |{bar:20}| {remaining} left"


class Share(tqdm):  # type: ignore[misc]
    """Given to the hub's client in place of a file's own bar."""

    _turn = threading.RLock()  # tqdm also closes a bar when it is collected
    _downloading: ClassVar[set[int]] = set()
    _whole: ClassVar[Any] = None

    def __init__(self, total: int | None = None, initial: int = 0, **_: object) -> None:
        super().__init__(disable=True)
        with Share._turn:
            if not Share._downloading:
                Share._whole = tqdm(total=0, bar_format=LOOKS, unit_scale=True, leave=False, delay=0.5, disable=None)
            Share._downloading.add(id(self))
            Share._whole.total += (total or 0) - initial

    def update(self, count: int = 1) -> None:
        with Share._turn:
            Share._whole.update(count)

    def close(self) -> None:
        with Share._turn:
            Share._downloading.discard(id(self))
            if not Share._downloading:
                Share._whole.close()

    # Without these two, a download through Xet would count twice: as it arrives, and as it is written.
    def update_transfer(self, count: int) -> None:
        pass

    def set_transfer_postfix_str(self, *_: object, **__: object) -> None:
        pass

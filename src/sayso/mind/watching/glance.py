"""A screenshot, and how much it differs from an earlier one."""

import time
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sayso.config.watch import WatchSettings
from sayso.desktop.screen import Region, capture

# Fine enough that a page of other text differs, and coarse enough that a caret or a clock is a few cells.
CELLS = 160 * 90
SAME_COLOUR = 12  # of 255

Cells = NDArray[np.int16]


@dataclass(frozen=True)
class Glance:
    picture: Image.Image
    cells: Cells
    cpu_s: float


def glance(settings: WatchSettings) -> Glance:
    """It blocks, so call it from a thread."""
    began = time.thread_time()
    picture = capture(settings.screen, Region(*settings.region) if settings.region else None)
    return Glance(picture, cells_of(picture), time.thread_time() - began)


def cells_of(picture: Image.Image) -> Cells:
    side = max(round((picture.width * picture.height / CELLS) ** 0.5), 1)
    return np.asarray(picture.reduce(side), np.int16)


def changed(before: Cells | None, now: Cells) -> float:
    """The share of the picture that is different."""
    if before is None or before.shape != now.shape:
        return 1
    return float((np.abs(now - before) > SAME_COLOUR).any(axis=2).mean())

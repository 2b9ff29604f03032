"""Which objects a picture shows, by a YOLO model as Ultralytics exports it to ONNX."""

import ast
from collections.abc import Collection
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from sayso.core.errors import BadUsage
from sayso.engines.runtime import open_session

USUAL_SIDE = 640
PADDING = (114, 114, 114)
BOX = 4  # numbers that say where an object is
# Tells a list of finished detections from the thousands of raw boxes of a one-class model, which is as wide.
MOST_FINISHED_BOXES = 1000


class Detector:
    def __init__(self, model: Path, wanted: Collection[str], confidence: float) -> None:
        """With nothing `wanted`, every class is."""
        self._session, self._confidence = open_session(model, threads=1), confidence
        try:
            names = ast.literal_eval(self._session.get_modelmeta().custom_metadata_map["names"])
            self._names = [str(names[number]) for number in range(len(names))]
            (self._input,) = self._session.get_inputs()
            _, _, height, width = (side if isinstance(side, int) else USUAL_SIDE for side in self._input.shape)
            self._size = width, height
            self._scores(Image.new("RGB", self._size))
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise BadUsage(f"{model} is not a YOLO detector with the names of its classes: {error!r}") from None
        known = {name.casefold() for name in self._names}
        self._wanted = {name.casefold() for name in wanted} or known
        if unknown := ", ".join(sorted(self._wanted - known)):
            raise BadUsage(f"The detector has no class {unknown}. Its classes are {', '.join(self._names)}.")

    def find(self, picture: Image.Image) -> set[str]:
        scored = zip(self._names, self._scores(picture), strict=True)
        return {name for name, score in scored if score >= self._confidence and name.casefold() in self._wanted}

    def _scores(self, picture: Image.Image) -> NDArray[np.float32]:
        """The best for each class. Nobody asks where or how many, so overlapping boxes need no sorting out."""
        fitted = ImageOps.pad(picture, self._size, Image.Resampling.BILINEAR, PADDING)
        kind = np.float16 if self._input.type == "tensor(float16)" else np.float32
        pixels = (np.asarray(fitted, np.float32).transpose(2, 0, 1)[None] / 255).astype(kind)
        found = self._session.run(None, {self._input.name: pixels})[0][0]
        classes, best = len(self._names), np.zeros(len(self._names), np.float32)
        rows, columns = found.shape
        if rows == BOX + classes:  # v8 and 11: a column for each box
            best[:] = found[BOX:].max(axis=1)
        elif columns == BOX + 1 + classes and rows > MOST_FINISHED_BOXES:  # v5: box, any object, each class
            best[:] = (found[:, BOX : BOX + 1] * found[:, BOX + 1 :]).max(axis=0)
        elif columns == BOX + 2:  # v10, 26, and exports with NMS: box, score, class
            np.maximum.at(best, found[:, BOX + 1].astype(int), found[:, BOX])
        else:
            raise ValueError(f"its output is {rows} by {columns}, for {classes} classes")
        return best

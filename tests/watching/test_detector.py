import pytest
from PIL import Image

from sayso.core.errors import SaysoError
from sayso.engines.detector import Detector
from tests.support.screens import tiny_yolo


@pytest.mark.parametrize("layout", ["v8", "v5", "finished"])
def test_each_layout_of_output(tmp_path, layout):
    detector, picture = Detector(tiny_yolo(tmp_path / "m.onnx", layout), (), 0.5), Image.new("RGB", (900, 300))
    assert detector.find(picture) == set()
    picture.paste("red", (800, 100, 860, 160))
    assert detector.find(picture) == {"red thing"}


@pytest.mark.parametrize(
    ("names", "wanted", "cause"),
    [((), (), "names of its classes"), ("abcde", (), "7 by 4096"), ("abc", ["cat"], "no class cat. Its classes are a")],
)
def test_a_model_that_does_not_fit_is_explained(tmp_path, names, wanted, cause):
    with pytest.raises(SaysoError, match=cause):
        Detector(tiny_yolo(tmp_path / "m.onnx", names=names), wanted, 0.5)

import json

import numpy as np
import pytest

from sayso.config.memory import MemorySettings
from sayso.core.errors import SaysoError
from sayso.engines.embedder import BertEmbedder, embedder

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"


def test_one_model_knows_three_languages():
    english, *others = embedder(MemorySettings().model).embed(
        ["My dog is ill", "Моя собака болеет", "我的狗病了", "Tax"]
    )
    assert [other @ english > 0.8 for other in others] == [True, True, False]


@pytest.mark.parametrize("name", [MemorySettings().model, ENGLISH])
def test_any_text_gives_a_unit_row_whatever_it_is_batched_with(name):
    vectors = embedder(name).embed(["A cat", "", "word " * 100_000, "\ud800"])
    assert vectors.dtype == np.float32 and np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert embedder(name).embed(["A cat"])[0] @ vectors[0] > 0.99
    assert embedder(name).embed([]).shape == (0, 384)


def test_many_texts_of_all_lengths_keep_their_order():
    model, texts = embedder(ENGLISH), ["tea " * (number * 7 % 40) + str(number) for number in range(40)]
    alone = np.concatenate([model.embed([text]) for text in texts])
    assert np.vecdot(alone, model.embed(texts)).min() > 0.98


def test_another_kind_of_model_is_refused(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "mpnet"}))
    with pytest.raises(SaysoError, match="mpnet"):
        BertEmbedder(str(tmp_path)).embed(["A cat"])

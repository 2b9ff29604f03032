"""Sentences as vectors: the protocol, and sentence-transformers models of BERT's shape on ONNX Runtime."""

import functools
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from sayso.engines import hub

Vectors = NDArray[np.float32]
Tokenise = Callable[[str], list[int]]

MAX_TOKENS = 128
MAX_CHARACTERS = 16 * MAX_TOKENS


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Vectors can be compared only with others made under the same name."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of length 1 for each text. Safe to call from several threads."""


class BertEmbedder:
    """`name` is a repository on the hub, or a folder. The model loads on first use."""

    def __init__(self, name: str, threads: int = 1) -> None:
        self.name = name
        self._threads = threads
        self._loading = threading.Lock()
        self._model: Callable[[str], Vectors] | None = None

    def embed(self, texts: Sequence[str]) -> Vectors:
        with self._loading:
            # The router and memory ask about the same sentence, one after the other.
            model = self._model = self._model or functools.lru_cache(64)(_load(self.name, self._threads))
        if not texts:
            return np.empty((0, len(model(""))), np.float32)
        # One at a time: activations are scaled to 8 bits as a whole, so texts in a batch would alter each other.
        return np.stack([model(text[:MAX_CHARACTERS]) for text in texts])


@functools.cache
def embedder(name: str) -> Embedder:
    """One loaded model for each name, shared by the router, memory and tools."""
    return BertEmbedder(name)


def _load(name: str, threads: int) -> Callable[[str], Vectors]:
    from sayso.engines.runtime import open_session

    def convert(folder: Path) -> None:
        from sayso.engines.embedder_conversion import convert_bert

        convert_bert(name, folder)

    folder = hub.converted(f"{name}-embedder-1", convert)
    session, tokenise = open_session(folder / "model.onnx", threads), _tokeniser(folder)

    def vector(text: str) -> Vectors:
        tokens = tokenise(text.encode(errors="replace").decode())
        tokens = tokens[:-1][: MAX_TOKENS - 1] + tokens[-1:]
        pooled: Vectors = session.run(None, {"tokens": [tokens], "positions": np.arange(len(tokens))})[0][0]
        return pooled / np.linalg.norm(pooled)

    return vector


def _tokeniser(folder: Path) -> Tokenise:
    if (folder / "pieces.model").exists():
        from sentencepiece import SentencePieceProcessor

        pieces = SentencePieceProcessor(model_proto=(folder / "pieces.model").read_bytes())
        return functools.partial(pieces.encode, add_bos=True, add_eos=True)

    from tokenizers import Tokenizer

    words = Tokenizer.from_file(str(folder / "tokenizer.json"))
    words.no_padding()
    return lambda text: list(words.encode(text).ids)

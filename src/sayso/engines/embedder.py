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
# Enough to share the cost of reading the weights, and few enough to stay in the processor's cache.
BATCH_TOKENS = 256


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Vectors can be compared only with others made under the same name."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of length 1 for each text. Safe to call from several threads."""


def as_heard(text: str) -> str:
    """Without the capitals and the closing mark, which are a recogniser's choice and must decide nothing."""
    return text.casefold().strip().rstrip(".,!?;。，！？").strip()


class BertEmbedder:
    """`name` is a repository on the hub, or a folder. The model loads on first use."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._loading = threading.Lock()
        self._model: _Model | None = None
        # The router and memory ask about the same sentence, one after the other.
        self._embed_one = functools.lru_cache(64)(lambda text: self._loaded().embed([text]))

    def embed(self, texts: Sequence[str]) -> Vectors:
        if len(texts) > 1:
            return self._loaded().embed(texts)
        return self._embed_one(texts[0][:MAX_CHARACTERS]).copy() if texts else self._embed_one("")[:0]

    def _loaded(self) -> "_Model":
        with self._loading:
            self._model = self._model or _Model(self.name)
            return self._model


@functools.cache
def embedder(name: str) -> Embedder:
    """One loaded model for each name, shared by the router, memory and tools."""
    return BertEmbedder(name)


class _Model:
    def __init__(self, name: str) -> None:
        from sayso.engines.runtime import open_session

        def convert(folder: Path) -> None:
            from sayso.engines.embedder_conversion import convert_bert

            convert_bert(name, folder)

        folder = hub.converted(f"{name}-embedder-2", convert)
        self._session, self._tokenise = open_session(folder / "model.onnx", threads=1), _tokeniser(folder)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """In batches of like length. A batch is rounded to 8 bits as a whole, so company moves a vector slightly."""
        tokens = [self._tokens(text) for text in texts]
        order = np.argsort([-len(each) for each in tokens], kind="stable")
        batches, start = [], 0
        while start < len(order):
            end = start + BATCH_TOKENS // len(tokens[order[start]])
            batches.append(self._run([tokens[index] for index in order[start:end]]))
            start = end
        return np.concatenate(batches)[np.argsort(order)]

    def _tokens(self, text: str) -> list[int]:
        *tokens, end = self._tokenise(text[:MAX_CHARACTERS].encode(errors="replace").decode())
        return [*tokens[: MAX_TOKENS - 1], end]

    def _run(self, batch: list[list[int]]) -> Vectors:
        """The longest comes first."""
        positions = np.arange(len(batch[0]))
        present = positions < np.array([len(tokens) for tokens in batch])[:, None]
        padded = np.zeros(present.shape, np.int64)
        padded[present] = np.concatenate(batch)
        inputs = {"tokens": padded, "positions": positions, "present": present[:, None, None].astype(np.float32)}
        pooled: Vectors = self._session.run(None, inputs)[0]
        pooled /= np.linalg.norm(pooled, axis=1, keepdims=True)
        return pooled


def _tokeniser(folder: Path) -> Tokenise:
    if (folder / "pieces.model").exists():
        from sentencepiece import SentencePieceProcessor

        pieces = SentencePieceProcessor(model_proto=(folder / "pieces.model").read_bytes())
        return functools.partial(pieces.encode, add_bos=True, add_eos=True)

    from tokenizers import Tokenizer

    words = Tokenizer.from_file(str(folder / "tokenizer.json"))
    words.no_padding()
    return lambda text: list(words.encode(text).ids)

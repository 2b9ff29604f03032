"""One loaded embedding model for each name, shared by the router, memory and tools."""

import functools

from sayso.engines.embedder import BertEmbedder, Embedder


@functools.cache
def embedder(name: str) -> Embedder:
    return BertEmbedder(name)

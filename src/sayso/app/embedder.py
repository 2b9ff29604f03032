"""The shared embedding models. The cache is in `engines`, where tools can reach it too."""

from sayso.engines.embedder import embedder

__all__ = ["embedder"]

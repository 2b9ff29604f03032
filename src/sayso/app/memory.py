"""Long-term memory for the faces."""

from sayso.memory.long_term import open_memory

__all__ = ["open_memory"]

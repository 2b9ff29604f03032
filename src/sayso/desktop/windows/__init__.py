"""Core Audio sessions, Terminal Services and hot keys, on 64-bit Windows."""

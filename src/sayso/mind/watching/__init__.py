"""Watching the screen. Start at `watcher.py`."""

"""Remarks that nobody asked for. They are only words: nothing here can reach a tool. Start at `remarks.py`."""

"""The soak. `__main__.py` gives its method."""

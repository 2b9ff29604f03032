"""A local-first voice agent for your own computer."""

import os

# The libraries read these once, as they are imported.
# ONNX Runtime's official builds report to Microsoft unless told not to.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# The hub's client would tell the hub which coding agent has started Sayso.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# Its warnings are advice for programmers. Sayso explains a failed download itself.
os.environ.setdefault("HF_HUB_VERBOSITY", "error")
# After each product NumPy's threads spin for a while, which makes the model that runs next four times slower.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Pydantic would look through every installed package for plugins.
os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"
os.unsetenv("PYDANTIC_DISABLE_PLUGINS")  # It stays in `os.environ`, where pydantic reads it, but is not inherited.

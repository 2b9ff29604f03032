"""A local-first voice agent for your own computer."""

import os

# The libraries read these once, as they are imported.
_FOR_LIBRARIES = {
    # ONNX Runtime's official builds report to Microsoft unless told not to.
    "ORT_DISABLE_TELEMETRY": "1",
    # The hub's client would tell the hub which coding agent has started Sayso.
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # Its warnings are advice for programmers. Sayso explains a failed download itself.
    "HF_HUB_VERBOSITY": os.environ.get("HF_HUB_VERBOSITY", "error"),
    # After each product NumPy's threads spin for a while, which makes the model that runs next four times slower.
    "OPENBLAS_NUM_THREADS": "1",
    # Pydantic would look through every installed package for plugins.
    "PYDANTIC_DISABLE_PLUGINS": "1",
}
_REPLACED = {name: os.environ[name] for name in _FOR_LIBRARIES if name in os.environ}
os.environ.update(_FOR_LIBRARIES)


def users_environment() -> dict[str, str]:
    """For the user's own programs, which Sayso's choices for its libraries must not reach."""
    return {name: value for name, value in os.environ.items() if name not in _FOR_LIBRARIES} | _REPLACED

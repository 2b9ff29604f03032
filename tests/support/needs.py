"""What a test needs from the machine: missing, it skips on a laptop and fails in CI."""

import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    return shutil.which(name) or missing(f"{name} is not installed")


def shared(relative):
    path = SHARED / relative
    if os.environ.get("WITHOUT_RECORDINGS"):
        pytest.skip("../shared is not part of the repository")
    return path if path.exists() else missing(f"../shared/{relative} is missing")

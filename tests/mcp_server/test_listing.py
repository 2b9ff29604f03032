import json
import tomllib
from pathlib import Path

TOP = Path(__file__).parents[2]


def test_the_registry_listing_is_of_this_release():
    project = tomllib.loads((TOP / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    listing = json.loads((TOP / "server.json").read_bytes())
    [package] = listing["packages"]
    assert listing["version"] == package["version"] == project["version"]
    assert package["identifier"] in project["scripts"]
    assert len(listing["description"]) <= 100  # The registry's limit.

from pathlib import Path

from sayso.tools import Catalogue
from sayso.tools._reference import reference


def test_the_manual_is_current():
    written = (Path(__file__).parents[2] / "docs/tools.md").read_text(encoding="utf-8")
    assert written.strip() == reference(Catalogue().values()), "run: sayso tools --markdown > docs/tools.md"


def test_each_tool_is_named_as_its_module_and_takes_no_approval_as_an_argument():
    for name, tool in Catalogue().items():
        assert tool.name == name
        assert not {"dry_run", "require_approval", "execute", "approve"} & set(tool.schema["properties"])

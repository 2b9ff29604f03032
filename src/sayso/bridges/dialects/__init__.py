"""Each agent's protocol, translated to and from the few things that a conversation cares about."""

from sayso.bridges.dialects.claude import Claude
from sayso.bridges.dialects.codex import Codex
from sayso.bridges.dialects.opencode import Opencode
from sayso.bridges.dialects.pi import Pi
from sayso.bridges.dialects.protocol import Dialect

DIALECTS: dict[str, type[Dialect]] = {"claude": Claude, "opencode": Opencode, "codex": Codex, "pi": Pi}

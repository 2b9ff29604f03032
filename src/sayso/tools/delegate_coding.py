"""One request to a coding agent, carried out in a copy of the repository."""

from sayso.guard import Tier, Tool
from sayso.tools._coding import job
from sayso.tools._coding.order import Request, propose

tool = Tool(
    "delegate_coding",
    "Have a coding agent work in an isolated copy of a repository. Its change is checked, and waits as a diff.",
    Request,
    propose,
    Tier.IRREVERSIBLE,
    untrusted=True,
    perform=job.carry_out,
    release=job.release,
)

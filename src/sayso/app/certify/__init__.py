"""Trying each of the guard's claims for real.

A probe is a function of a `Trial` whose docstring is its claim. It raises `Broken` or `Skipped`, or passes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from sayso.app.certify import delegation, policy, shell, stops, undo
from sayso.app.certify.trial import Broken, Skipped, Trial, trial_of
from sayso.config import Settings

Probe = Callable[[Trial], None]

PROBES: tuple[Probe, ...] = (*policy.PROBES, *stops.PROBES, *undo.PROBES, *shell.PROBES, *delegation.PROBES)


@dataclass(frozen=True)
class Verdict:
    probe: str
    claim: str
    status: Literal["pass", "fail", "skip"]
    detail: str = ""


def run_probe(probe: Probe, settings: Settings) -> Verdict:
    name, claim = probe.__name__, probe.__doc__ or ""
    try:
        with trial_of(settings) as trial:
            probe(trial)
    except Skipped as reason:
        return Verdict(name, claim, "skip", str(reason))
    except Broken as reason:
        return Verdict(name, claim, "fail", str(reason))
    except Exception as error:  # A probe that could not finish has shown nothing, and the others must still run.
        return Verdict(name, claim, "fail", f"The probe could not finish: {error!r}")
    return Verdict(name, claim, "pass")

"""Settings of the guard."""

from sayso.config.section import Section


class GuardSettings(Section):
    pass

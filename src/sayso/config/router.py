"""Settings of the router."""

from sayso.config.section import Section


class RouterSettings(Section):
    pass

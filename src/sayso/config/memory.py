"""Settings of memory."""

from sayso.config.section import Section


class MemorySettings(Section):
    pass

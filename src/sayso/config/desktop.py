"""Settings of calls, the screen lock and the push-to-talk key."""

from sayso.config.section import Section


class DesktopSettings(Section):
    pass

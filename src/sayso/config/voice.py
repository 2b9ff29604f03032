"""Settings of the ear, the mouth and their devices."""

from sayso.config.section import Section


class AudioSettings(Section):
    pass


class EarSettings(Section):
    pass


class MouthSettings(Section):
    pass

"""Settings of the weather tool."""

from sayso.config.section import Section


class WeatherSettings(Section):
    pass

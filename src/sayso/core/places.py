"""Place names: their dictionary forms, and their time zones as far as those are known with no network."""

import functools
import re
import unicodedata

from babel import Locale
from babel.core import get_global

from sayso.core.language import Language, language_of

_CONTINENTS = ("Africa/", "America/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Indian/", "Pacific/")


def spellings(place: str, language: Language) -> list[str]:
    """The name as it was said, then what it may be with its case ending taken off."""
    endings = language.data["places"]["endings"]
    return list(dict.fromkeys([place, *(re.sub(ending, base, place) for ending, base in endings)]))


def name_key(place: str, language: Language) -> str:
    """The same for "São Paulo" and "sao paulo"."""
    return "".join(language.words(re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", place))))


def known_zone(place: str) -> tuple[str, str] | None:
    """The proper name and the time zone of a zone's city, or of a country that has one zone."""
    language = language_of(place, "en")
    zones = _zones(language)
    return next(filter(None, (zones.get(name_key(each, language)) for each in spellings(place, language))), None)


@functools.cache
def _zones(language: Language) -> dict[str, tuple[str, str]]:
    locale = Locale.parse(language.locale)
    names = {}
    for territory, zones in get_global("territory_zones").items():
        for zone in (zone for zone in zones if zone.startswith(_CONTINENTS)):
            city = locale.time_zones.get(zone, {}).get("city") or zone.rpartition("/")[2].replace("_", " ")
            names[city] = zone
            if len(zones) == 1 and territory in locale.territories:
                names[locale.territories[territory]] = zone
    names |= {name: zone for zone, others in language.data["places"]["zones"].items() for name in others}
    return {name_key(name, language): (name, zone) for name, zone in names.items()} | {
        name_key(zone, language): (name, zone) for name, zone in reversed(names.items())
    }

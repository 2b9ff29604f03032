"""Filling in a message so that its numbers agree with its words, by the Unicode CLDR's rules.

{n:file|files}          the form that goes with n, from one for each of the locale's plural categories
{n:cardinal-feminine}   n in words, by that set of spelling rules
{n:digits}              each digit in words, as Chinese reads a year
{n}                     a fraction gets the locale's decimal mark
"""

import functools
import string
from typing import Any

from babel import Locale
from babel.numbers import format_decimal
from unicode_rbnf import RbnfEngine

PLURAL_CATEGORIES = ("zero", "one", "two", "few", "many", "other")


class Template(string.Formatter):
    def __init__(self, locale: str) -> None:
        self._locale = locale

    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            rule = Locale.parse(self._locale).plural_form
            categories = [each for each in PLURAL_CATEGORIES if each in rule.tags or each == "other"]
            forms = format_spec.split("|")
            return forms[min(categories.index(rule(abs(value))), len(forms) - 1)]
        if format_spec.startswith(("cardinal", "ordinal", "numbering")):
            return spell(value, format_spec, self._locale)
        if format_spec == "digits":
            return "".join(spell(int(digit), "cardinal", self._locale) for digit in str(value))
        if isinstance(value, float):
            return format_decimal(value, "0.#", locale=self._locale)
        return format(value, format_spec)


def spell(number: int, rules: str, locale: str) -> str:
    return _speller(locale).format_number(number, ruleset_names=[f"spellout-{rules}"]).text


_speller = functools.cache(RbnfEngine.for_language)

"""The `language` setting, from however people and systems write it: RU, zh-CN, zh_TW.UTF-8."""

import locale
import os
import re
import sys

AUTO = "auto"
FALLBACK = "en"
TRADITIONAL = "zh-Hant"

_WHISPER_KNOWS = """
    af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fo fr gl gu ha haw he hi hr ht hu hy id
    is it ja jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms mt my ne nl nn no oc pa pl ps pt ro ru sa sd
    si sk sl sn so sq sr su sv sw ta te tg th tk tl tr tt uk ur uz vi yi yo yue zh
"""
_WHISPER_CALLS = {"cmn": "zh", "fil": "tl", "iw": "he", "jv": "jw", "nb": "no"}


def language_tag(written: str) -> str:
    """One of Whisper's language codes, `zh-Hant` or `auto`."""
    code, *rest = re.split("[-_.@]", written.strip().lower())
    code = _WHISPER_CALLS.get(code, code)
    if code != AUTO and code not in _WHISPER_KNOWS.split():
        raise ValueError(f"Sayso cannot hear the language {written!r}. Use a code such as en, zh, zh-TW or ru, or auto")
    traditional = code == "zh" and "hans" not in rest and not {"hant", "tw", "hk", "mo"}.isdisjoint(rest)
    return TRADITIONAL if traditional else code


def system_language() -> str:
    """English, if the system's language is one that Sayso cannot hear."""
    name = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    if not name and sys.platform == "win32":
        import ctypes

        name = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    try:
        return language_tag(name or locale.getlocale()[0] or "")
    except ValueError:
        return FALLBACK


def usual(tag: str) -> str:
    """The language to expect before anything has been said."""
    return system_language() if tag == AUTO else tag


def likely_locale(code: str) -> tuple[str, str]:
    """The script and the region of most of a language's speakers, such as Cyrl and UA."""
    from babel.core import get_global

    _, script, region = get_global("likely_subtags").get(code, "und_Latn_ZZ").split("_")
    return script, region

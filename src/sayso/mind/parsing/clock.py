"""Times of day: "quarter to seven", "晚上八点半", "полвосьмого утра"."""

from datetime import time

from sayso.core.language import Language
from sayso.mind.parsing.plain import without

DAY = 24 * 60
LAST_SMALL_HOUR = 5


def take_clock(text: str, sentence: str, language: Language) -> tuple[list[time], str]:
    """The times that `text` may mean: one, or two if nothing in the whole `sentence` tells the half of the day."""
    found = language.pattern("clock").search(text)
    if not found:
        return [], text
    parts = {name: int(digits) for name, digits in found.groupdict().items() if digits}
    hour, minute = parts["hour"], parts.get("minute", 0) + parts.get("minutes", 0) - parts.get("before", 0)
    if hour > 24 or abs(minute) > 59:
        return [], text
    if not 1 <= hour <= 12 or (found["hour"].startswith("0") and not language.has("afternoon", sentence)):
        hours = [hour]
    elif language.has("morning", sentence):
        hours = [hour if minute < 0 else hour % 12]  # "Ten to twelve in the morning" is nearly noon.
    elif language.has("afternoon", sentence):
        hours = [hour % 12 + 12]
    elif language.has("night", sentence):
        hours = [hour % 12 if hour % 12 <= LAST_SMALL_HOUR else hour + 12]
    elif language.has("waking", sentence) and LAST_SMALL_HOUR - 1 <= hour < 12:
        hours = [hour]
    else:
        hours = [hour % 12, hour % 12 + 12]
    return [time(*divmod((each * 60 + minute) % DAY, 60)) for each in hours], without(text, *found.span())

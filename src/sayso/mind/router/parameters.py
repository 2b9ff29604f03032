"""How a routed sentence becomes a tool's parameters. A reader returns None to leave them to a model."""

import re
from collections.abc import Callable

from sayso.core.places import known_zone
from sayso.mind.parsing.days import take_day, take_days
from sayso.mind.parsing.folders import folder_in, usual_folder
from sayso.mind.parsing.places import Place, take_place
from sayso.mind.parsing.plain import captured
from sayso.mind.router.file_parameters import read_files
from sayso.mind.router.request import Reading, Request, given
from sayso.mind.router.timer_parameters import read_timer


def read_time(request: Request) -> Reading | None:
    asked = request.language.pattern("guessed_day").sub(" ", request.plain)
    day, rest = take_day(asked, request.now.date(), request.language)
    if take_day(rest, request.now.date(), request.language)[0] or (day is None and request.has("about_days")):
        return None
    place, rest = take_place(rest, request.text, request.language)
    offline = not place or bool(known_zone(place.name))
    if re.search(r"\d", rest) or request.language.has("unread", rest) or _is_unclear(place, request):
        return None
    # Any other place is looked up online, which "time for lunch" must not be.
    if not (offline or request.has("asks_time_in")):
        return None
    return Reading(given(place=place and place.name, days_ahead=day), rest, offline, _may_be_person(place))


def read_weather(request: Request) -> Reading | None:
    days, rest = take_days(request.plain, request.now.date(), request.language)
    place, rest = take_place(rest, request.text, request.language)
    another_day, _ = take_day(rest, request.now.date(), request.language)
    if another_day or request.language.has("unread", rest) or _is_unclear(place, request):
        return None
    params = given(
        place=place and place.name,
        days_ahead=days.start if days else None,
        days=len(days) if days and len(days) > 1 else None,
        units=next(iter(request.language.named("units", rest)), None),
    )
    return Reading(params, None if request.has("indoors") else rest, doubtful=_may_be_person(place))


def _is_unclear(place: Place | None, request: Request) -> bool:
    return place.kind == "words" if place else request.has("there")


def _may_be_person(place: Place | None) -> bool:
    return place is not None and place.kind == "name"


def read_file_search(request: Request) -> Reading | None:
    language = request.language
    where = language.pattern("in_folder").search(request.text)
    sought = captured(language.pattern("file_search").search(language.pattern("in_folder").sub(" ", request.text)))
    if not sought:
        return None
    for extension, name in language.data["names"]["file_types"].items():
        sought = re.sub(name, f" .{extension} ", sought, flags=re.IGNORECASE)
    query = " ".join(language.pattern("file_filler").sub(" ", sought).split())
    return Reading(given(query=query, path=where and folder_in(where[0], language))) if query else None


def read_organize_files(request: Request) -> Reading | None:
    language = request.language
    path = folder_in(request.text, language)
    if not path and (language.named("folders", request.text) or not request.has("any_files")):
        return None  # "Tidy my photos" does not mean Downloads.
    if request.has("except") or request.has("day") or language.named("file_types", request.text):
        return None  # The tool tidies all of a folder, and at once.
    return Reading(given(path=path or usual_folder("downloads"), recursive=language.has("recursive", request.text)))


def read_disk_audit(request: Request) -> Reading:
    return Reading({"path": folder_in(request.text, request.language) or "~"})


def read_forget(request: Request) -> Reading | None:
    found = request.language.pattern("forget").search(request.text)
    return found and Reading(given(about=captured(found)))


def read_delegate_coding(request: Request) -> Reading:
    found = request.language.pattern("delegate_coding").search(request.text)
    if not found:
        return Reading({"goal": request.text})
    agents = request.language.named("agents", request.text[: found.start("text")])
    return Reading(given(goal=found["text"], cli=next(iter(agents), None)))


def _one_text(pattern: str, parameter: str) -> Callable[[Request], Reading | None]:
    def read(request: Request) -> Reading | None:
        text = captured(request.language.pattern(pattern).search(request.text))
        return Reading({parameter: text}) if text else None

    return read


READERS: dict[str, Callable[[Request], Reading | None]] = {
    "get_time": read_time,
    "timer": read_timer,
    "weather": read_weather,
    "files": read_files,
    "file_search": read_file_search,
    "organize_files": read_organize_files,
    "disk_audit": read_disk_audit,
    "web_search": _one_text("web_search", "query"),
    "remember": _one_text("remember", "text"),
    "forget": read_forget,
    "delegate_coding": read_delegate_coding,
    "system_info": lambda _: Reading({}),
}

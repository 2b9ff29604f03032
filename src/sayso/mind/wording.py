"""Saying how a tool call went, in the user's language and with no model. The answer comes first."""

import random
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path, PurePath
from typing import Any

from sayso.core import phrasing
from sayso.core.language import Language
from sayso.guard.outcomes import Done, Failed, Outcome, Refused, Stopped, Undone, Waiting
from sayso.guard.plan import Plan, Tier, Trash
from sayso.mind.parsing.plain import plain
from sayso.mind.reasons import word_command, word_failure
from sayso.mouth.speakable import only_shown
from sayso.tools import get_time, weather
from sayso.tools.timer import wording as timer

Facts = Mapping[str, Any]
NAMED = 3  # files or folders in one answer
STEPS = ("move", "copy", "convert", "write", "replace", "trash", "make_folder")


def acknowledgement(spoken: Language) -> str:
    """That a tool has started. It promises no result."""
    return random.choice(spoken.say("acknowledgements").split(";"))


def word_outcome(outcome: Outcome, spoken: Language, asked: str = "") -> str | None:
    """None where a model has to word the result. What was `asked` decides which fact leads."""
    match outcome:
        case Waiting(plan=plan):
            return _question(outcome.tool, plan, spoken)
        case Done(result=result) if outcome.tool in _RESULTS:
            word, topics = _RESULTS[outcome.tool]
            asked = plain(asked, spoken)
            return word(result.facts, spoken, [topic for topic in topics if spoken.has(f"about_{topic}", asked)])
        case Done(undoable=True):
            return spoken.say("done_undoable")
        case Done(tool="organize_files" | "backup_sync"):
            return spoken.say("nothing_to_do")
        case Failed(tool="timer", result=result) if result and "timers" in result.facts:
            return timer.word(result.facts, spoken, [])
        case Failed(result=result) if result and result.facts.get("problem") in spoken.data["messages"]:
            return spoken.say(result.facts["problem"], **result.facts)
        case Failed(message=reason) | Refused(message=reason):
            return word_failure(reason, spoken, denied=isinstance(outcome, Refused))
        case Stopped():
            return spoken.say("cancelled")
    return None


def word_summary(outcome: Outcome, spoken: Language) -> str:
    """For a result that no model has worded. The summaries of these tools are English reports, and no answers."""
    if spoken.says_english or outcome.tool not in ("files", "run_shell", "delegate_coding"):
        return outcome.message
    return f"{spoken.say('done')} {only_shown(outcome.message)}"


def word_undone(undone: Undone, spoken: Language) -> str:
    left = spoken.say("undone_partly", n=len(undone.left)) if undone.left else ""
    return phrasing.sentences([spoken.say("undone", n=undone.restored) if undone.restored else "", left], spoken)


def _question(tool: str, plan: Plan, spoken: Language) -> str:
    if "patch" in plan.facts:
        said = _agents_change(plan.facts, spoken)
    elif len(plan.steps) == 1 and isinstance(plan.steps[0], Trash):
        target = Path(plan.steps[0].target)
        said = spoken.say("plan_trash_folder" if target.is_dir() else "plan_trash", name=target.name)
    elif plan.action is None:
        counts = plan.counts
        steps = phrasing.listed(
            (spoken.say(f"step_{step}", n=counts[step]) for step in STEPS if step in counts), spoken
        )
        path = plan.facts.get("path") or plan.facts.get("destination")
        said = spoken.say("plan_in" if path else "plan", steps=steps, name=_name(path or ""))
    else:
        said = _read_back(tool, plan, spoken)
    question = spoken.say("ask_confirm" if plan.tier == Tier.IRREVERSIBLE else "ask_yes")
    return phrasing.sentences([said, question], spoken)


def _read_back(tool: str, plan: Plan, spoken: Language) -> str:
    match tool, {**plan.facts, **(plan.action or {})}:
        case "forget", {"turns": turns, "text": text}:
            return spoken.say("plan_forget", n=turns, text=text)
        case "forget", {"turns": turns}:
            return spoken.say("plan_forget_all" if turns else "plan_forget_private", n=turns)
        case "web_search" | "weather" | "get_time", _:
            return spoken.say("plan_look_up", words=plan.detail.strip("'"))
        case "webcam", _:
            return spoken.say("plan_camera")
        case "files", {"path": path}:
            said = [spoken.say("plan_open", name=_name(path))]
        case "run_shell", {"words": words}:
            said = [spoken.say("plan", steps=word_command(shlex.join(words), spoken))]
        case _, {"goal": goal, "check": check, "budget_usd": usd, "path": path, "sandboxed": sandboxed}:
            said = [
                spoken.say("plan_delegate", agent=plan.facts["agent"], name=_name(path), goal=goal),
                check and spoken.say("plan_then", steps=word_command(check, spoken)),
                spoken.say("plan_budget", usd=f"{usd:.2f}"),
                "" if sandboxed else spoken.say("plan_unsandboxed"),
            ]
            return " ".join(filter(None, [phrasing.sentences(said, spoken), check and only_shown(check)]))
        case _:
            return spoken.say("read_back", action=plan.summary)
    return f"{phrasing.sentences(said, spoken)} {only_shown(plan.summary)}"


def _agents_change(facts: Facts, spoken: Language) -> str:
    """Work that fails its check is never offered, so a check that ran has passed."""
    said = [
        spoken.say("agent_finished", agent=facts["agent"]),
        spoken.say("agent_changed", n=len(facts["files"])),
        spoken.say("agent_checked" if facts["check"] else "agent_unchecked"),
    ]
    return phrasing.sentences(said, spoken)


def _file_search(facts: Facts, spoken: Language, _: list[str]) -> str:
    paths = [PurePath(hit["path"]) for hit in facts["hits"]]
    if not paths:
        return spoken.say("no_files")
    count = spoken.say("found_many_files" if facts["more"] else "found_files", n=facts["total"])
    places = [spoken.say("file_in", name=path.name, folder=_name(str(path.parent))) for path in paths[:NAMED]]
    return spoken.say("sentence_joint").join([count, *places])


def _disk_audit(facts: Facts, spoken: Language, _: list[str]) -> str:
    said = [spoken.say("folder_size", size=phrasing.size(facts["total_bytes"], spoken), folder=_name(facts["path"]))]
    loose = [file for file in facts["largest_files"] if PurePath(file["path"]).parent == PurePath(facts["path"])]
    if largest := sorted(facts["largest_folders"] + loose, key=lambda item: -item["bytes"])[:NAMED]:
        items = [
            spoken.say("item_size", name=_name(item["path"]), size=phrasing.size(item["bytes"], spoken))
            for item in largest
        ]
        said.append(spoken.say("largest", items=phrasing.listed(items, spoken)))
    return phrasing.sentences(said, spoken)


def _system_info(facts: Facts, spoken: Language, about: list[str]) -> str:
    def free(message: str, free_bytes: int, total_bytes: int) -> str:
        return spoken.say(message, free=phrasing.size(free_bytes, spoken), total=phrasing.size(total_bytes, spoken))

    cpu, memory, battery = facts["cpu"], facts["memory"], facts["battery"]
    answers = {
        "memory": free("about_memory", memory["available_bytes"], memory["total_bytes"]),
        "disk": "".join(free("about_disk", disk["free_bytes"], disk["total_bytes"]) for disk in facts["disks"][:1]),
        "cpu": spoken.say("about_cpu", percent=min(round(100 * cpu["load"] / cpu["cores"]), 100), cores=cpu["cores"]),
        "battery": spoken.say("about_battery", **battery) if battery else spoken.say("no_battery"),
        "uptime": spoken.say("about_uptime", length=phrasing.length(facts["uptime_s"], spoken, True, parts=2)),
        "system": spoken.say("about_system", system=facts["os"]),
    }
    return phrasing.sentences([answers[topic] for topic in about or ("cpu", "memory", "disk")], spoken)


def _name(path: str) -> str:
    return PurePath(path).name or path


# How each tool's facts are worded, and the topics that a question to it may be about.
_RESULTS: dict[str, tuple[Callable[[Facts, Language, list[str]], str], tuple[str, ...]]] = {
    "get_time": (get_time.word, ("time", "date", "week", "days")),
    "timer": (timer.word, ()),
    "weather": (weather.word, ("snow", "rain", "wind", "humidity", "sun")),
    "file_search": (_file_search, ()),
    "disk_audit": (_disk_audit, ()),
    "system_info": (_system_info, ("memory", "disk", "cpu", "battery", "uptime", "system")),
    "remember": (lambda _, spoken, __: spoken.say("remembered"), ()),
    "forget": (lambda _, spoken, __: spoken.say("forgotten"), ()),
}

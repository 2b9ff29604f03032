"""Removes turns from memory, for good."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import Field

from sayso.config import Settings
from sayso.core.errors import BadUsage, Denied
from sayso.guard import Context, Params, Plan, Result, Tier, Tool
from sayso.guard.outcomes import plural
from sayso.memory.turn import ASSISTANT

LISTED_TURNS = 50
READ_BACK = 3


class Forget(Params):
    about: str = Field("", max_length=2000, description="Some words, or a turn's id. Empty: the last thing said.")
    everything: bool = Field(False, description="Forget all that is stored.")


def plan(params: Forget, context: Context) -> Plan | Result:
    from sayso.memory.long_term import open_memory

    if context.caller.face == "mcp":
        raise Denied("Only the user can make Sayso forget, by voice or with `sayso memory forget`.")
    memory, about = open_memory(context.settings), params.about.strip()
    memory.outbox.flush()  # or a turn that is still waiting would be stored afterwards
    if params.everything:
        if about:
            raise BadUsage("Say what to forget, or forget everything, but not both.")
        count = memory.archive.count()
        kept = _about_files(memory.archive.meetings(), context.settings)
        action = {"rows": [], "up_to": memory.archive.size(), "kept": kept}
        return Plan(f"Forget everything: {plural(count, 'turn')}.", facts={"turns": count}, remark=kept, action=action)
    if memory.private and not about:
        return Plan("Forget this private conversation.", facts={"turns": 0}, action={"rows": [], "up_to": 0})

    # `--execute` approves a plan unseen, so at the terminal words are taken literally.
    by_words = memory.containing if context.caller.face == "cli" else memory.about
    found = (memory.named(about) or by_words(about)) if about else memory.latest()
    if not found:
        return Result("Nothing like that is stored.", {"problem": "nothing_to_forget", "turns": 0}, ok=False)
    told = list(dict.fromkeys(stored.turn.text[:200] for stored in found if stored.turn.speaker != ASSISTANT))
    lines = [stored.turn.line() for stored in found[:LISTED_TURNS]]
    if len(found) > LISTED_TURNS:
        lines.append(f"... and {len(found) - LISTED_TURNS:,} more")
    kept = _about_files({stored.turn.meeting for stored in found}, context.settings)
    return Plan(
        f"Forget {plural(len(found), 'turn')}.",
        facts={"turns": len(found), "text": "; ".join(told[:READ_BACK]) or found[0].turn.text[:200]},
        detail="\n".join(lines),
        remark=kept,
        action={"rows": [stored.row for stored in found], "up_to": 0, "kept": kept},
    )


def _about_files(meetings: Iterable[str], settings: Settings) -> str:
    """A meeting's files are the user's own notes, so they stay. The user should know that they hold the same words."""
    parent = settings.meeting.parent_folder
    if not (kept := sorted(name for name in meetings if name and os.path.isdir(parent / name))):
        return ""
    where = parent if kept[1:] else parent / kept[0]
    return f"The files of {plural(len(kept), 'meeting')} stay in {where} until you delete them."


def perform(action: Mapping[str, Any], context: Context) -> Result:
    from sayso.memory.erasing import erase
    from sayso.memory.long_term import open_memory

    count = erase(open_memory(context.settings).archive, action["rows"], action["up_to"])
    return Result(f"Forgot {plural(count, 'turn')}. {action.get('kept', '')}".strip(), {"turns": count})


tool = Tool(
    "forget",
    "Remove something from memory for good, when the user asks.",
    Forget,
    plan,
    tier=Tier.IRREVERSIBLE,
    untrusted=True,
    private=True,
    perform=perform,
)

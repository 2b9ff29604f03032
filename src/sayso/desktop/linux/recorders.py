"""The programs that record from a microphone, from the events of PulseAudio or PipeWire."""

from typing import Any

import pulsectl

from sayso.desktop.recorders import Recorder
from sayso.desktop.watching import Looks

NO_INDEX = 0xFFFFFFFF


def looks() -> Looks[list[Recorder]]:
    changed = {"source", "source_output"}

    def on_event(event: Any) -> None:
        if event.facility == "source_output":
            changed.add("source_output")
        elif event.t != "change":  # A source's volume has no bearing on who records.
            changed.add("source")
        raise pulsectl.PulseLoopStop  # No query may run inside this callback.

    with pulsectl.Pulse("Sayso", connect=False) as pulse:
        pulse.connect(autospawn=False)
        pulse.event_callback_set(on_event)
        pulse.event_mask_set("source", "source_output")
        while True:
            # Events also arrive during a query, so each flag is cleared before its query is made.
            if "source" in changed:
                changed.discard("source")
                microphones = {source.index for source in pulse.source_list() if source.monitor_of_sink == NO_INDEX}
            if "source_output" in changed:
                changed.discard("source_output")
                streams = [stream for stream in pulse.source_output_list() if _is_recording(stream)]
                by_source = [(stream.source, _recorder(pulse, stream)) for stream in streams]
            yield [recorder for source, recorder in by_source if source in microphones]
            if not changed:
                pulse.event_listen(timeout=1)


def _is_recording(stream: Any) -> bool:
    facts = stream.proplist
    is_meter = stream.resample_method == "peaks" or facts.get("resample.peaks") == "true"
    # The server's own plumbing: echo cancellers, loopbacks and filter chains.
    is_filter = stream.client == NO_INDEX or "node.link-group" in facts
    is_paused = stream.corked and facts.get("media.role") != "phone"
    return not (is_meter or is_filter or is_paused)


def _recorder(pulse: Any, stream: Any) -> Recorder:
    facts = stream.proplist
    if "application.process.id" not in facts:
        # A native PipeWire program tells who it is on its client only.
        clients = (client.proplist for client in pulse.client_list() if client.index == stream.client)
        facts = next(clients, {}) | facts
    names = [facts.get(f"application.{key}") for key in ("name", "process.binary", "id")]
    name, *other_names = [name for name in names if name] or [stream.name or "a program"]
    pid = facts.get("application.process.id") or ""
    return Recorder(str(stream.index), int(pid) if pid.isdecimal() else None, name, tuple(other_names))

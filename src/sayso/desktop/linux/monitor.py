"""The source that carries what the default speaker plays, on PulseAudio or PipeWire."""


def default_monitor() -> str | None:
    """Its name, or None without a sound server."""
    try:
        import pulsectl
    except OSError:  # libpulse is not installed
        return None
    try:
        with pulsectl.Pulse("Sayso", connect=False) as pulse:
            pulse.connect(autospawn=False)
            return str(pulse.sink_default_get().monitor_source_name)
    except (pulsectl.PulseError, pulsectl.PulseDisconnected):
        return None

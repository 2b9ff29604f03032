"""When a remark is welcome: outside quiet hours, not too often, and ever more rarely if nobody answers."""

import math
from datetime import datetime

from sayso.config.watch import SpeakFirstSettings, clock_times

# Later than this, what the user says is not an answer to the remark.
ANSWER_S = 90
MOST_DOUBLINGS = 6


class Manners:
    def __init__(self, settings: SpeakFirstSettings) -> None:
        self._settings = settings
        self._spoke_at = -math.inf
        self._ignored = 0

    def allow(self, now: datetime) -> bool:
        gap_s = 60 * self._settings.every_min * 2 ** min(self._ignored, MOST_DOUBLINGS)
        return now.timestamp() - self._spoke_at >= gap_s and not self._is_quiet(now)

    def spoke(self, now: datetime) -> None:
        """It counts as ignored until it is answered."""
        self._spoke_at = now.timestamp()
        self._ignored += 1

    def answered(self, now: datetime) -> None:
        if now.timestamp() - self._spoke_at <= ANSWER_S:
            self._ignored = 0

    def _is_quiet(self, now: datetime) -> bool:
        if not self._settings.quiet_hours:
            return False
        start, end = clock_times(self._settings.quiet_hours)
        return start <= now.time() < end if start < end else not end <= now.time() < start

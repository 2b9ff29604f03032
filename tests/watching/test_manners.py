from datetime import datetime, timedelta
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from sayso.config import Settings
from sayso.config.watch import SpeakFirstSettings
from sayso.mind.speaking_first.manners import Manners

NOON = datetime(2026, 1, 15, 12)


def minutes_of_remarks(answers, **settings):
    manners, spoke, answers = Manners(SpeakFirstSettings(**settings)), [], list(answers)
    for minute in range(3 * 24 * 60):
        if answers and manners.allow(now := NOON + timedelta(minutes=minute)):
            spoke.append(minute)
            manners.spoke(now)
            manners.answered(now + timedelta(seconds=5 if answers.pop(0) else 300))
    return spoke


def test_both_are_off_by_default():
    assert not (Settings().watch.enabled or Settings().speak_first.enabled)


def test_it_backs_off_until_it_is_answered():
    assert minutes_of_remarks([False, False, True, True]) == [0, 20, 60, 70]


@given(st.lists(st.booleans(), max_size=60), st.integers(0, 23), st.integers(1, 23))
def test_never_in_quiet_hours_nor_above_the_rate(answers, start, hours):
    spoke = minutes_of_remarks(answers, quiet_hours=f"{start}:00 – {(start + hours) % 24:02}:00")
    assert bool(spoke) == bool(answers)
    assert all((12 + minute // 60 - start) % 24 >= hours for minute in spoke)
    assert all(later - earlier >= 10 for earlier, later in pairwise(spoke))


@pytest.mark.parametrize("hours", ["night", "25:00-08:00", "8:00-08:00"])
def test_unclear_quiet_hours_are_refused(hours):
    with pytest.raises(ValidationError):
        SpeakFirstSettings(quiet_hours=hours)

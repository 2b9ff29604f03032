"""What happens between plain turns. A scene raises Miss for a fault, and mends whatever it broke."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from benchmarks.soak.subject import Miss
from benchmarks.soak.user import ENGLISH, MESSAGES, MODEL_FAILURES, STORY, Retake, User
from sayso.core.clock import samples

Scene = Callable[[User], None]

RECOVERY_S = 15
CLATTER_S = 2.5

# Everyday use


def small_talk(user: User) -> None:
    room = user.world.room
    user.chat(user.world.chance.choice([room.name, room.name, room.remark])())


def time_of_day(user: User) -> None:
    user.request(user.world.chance.choice(["What time is it?", "what's the date"]), "get_time")


def timer_cancelled(user: User) -> None:
    user.request("set a timer for 5 minutes", "timer")
    user.request("cancel all timers", "timer")


def timer_rings(user: User) -> None:
    _hear_ring(user, _set_short_timer(user))


def tidy_and_undo(user: User) -> None:
    with _tidied(user):
        user.chat()


def interruption(user: User) -> None:
    mark = user.start_long_reply()
    user.chat()
    if not user.sayso.since(mark, "interrupted"):
        raise Miss("the reply was not reported as interrupted")


def stop(user: User) -> None:
    user.start_long_reply()
    mark = user.say(user.world.room.request("Stop talking."))
    if not ENGLISH.means("stop", user.sayso.events[mark]["transcript"]):
        raise Retake
    user.wait_for_quiet()
    if not user.sayso.since(mark, "interrupted"):
        raise Miss("the reply was not stopped")


def clatter(user: User) -> None:
    mark = user.mark
    user.world.room.server.say(user.world.room.clatter(samples(CLATTER_S)))
    time.sleep(0.5)
    user.wait_for_quiet()
    if heard := user.sayso.since(mark, "utterance_ready"):
        raise Miss(f"clatter was taken for {heard[0]['transcript']!r}")


def speech_in_clatter(user: User) -> None:
    room = user.world.room
    clip = room.remark()
    user.chat(replace(clip, sound=clip.sound + room.clatter(len(clip.sound)) / 2))


def speech_from_afar(user: User) -> None:
    user.chat(user.world.room.remark("seminar-room"))


def call(user: User) -> None:
    with _on_a_call(user):
        mark = user.mark
        user.world.room.server.say(user.world.room.remark().sound)
        if user.sayso.since(mark, "partial") or user.sayso.since(mark, "utterance_ready"):
            raise Miss("Sayso listened to a call")
    _prove_recovery(user)


def call_in_mid_reply(user: User) -> None:
    user.start_long_reply()
    with _on_a_call(user):
        pass
    _prove_recovery(user)


# Things that break


def sound_killed(user: User) -> None:
    _kill_sound(user)
    _prove_recovery(user)


def sound_killed_in_mid_reply(user: User) -> None:
    user.start_long_reply()
    _kill_sound(user)
    _prove_recovery(user)


def remote_model_killed(user: User) -> None:
    with _remote_model_down(user):
        answer = user.turn(user.world.room.request(STORY))
    _prove_recovery(user)
    if not answer.model_failed:
        raise Retake if answer.tools else Miss(f"with no model, Sayso said {answer.text!r}")


def remote_model_killed_in_mid_reply(user: User) -> None:
    mark = user.start_long_reply()
    with _remote_model_down(user):
        answer = user.answer(mark)
    _prove_recovery(user)
    if not answer.model_failed:
        raise Miss(f"a reply that broke off ends with no word of that: {answer.text!r}")


def embedded_model_killed(user: User) -> None:
    _kill_embedded_model(user)
    _prove_recovery(user)


def embedded_model_killed_in_mid_reply(user: User) -> None:
    sayso = user.sayso
    mark = user.say(user.world.room.request(STORY))
    sayso.expect("the first word", user.answer_s, lambda: sayso.since(mark, "reply_text"))
    _kill_embedded_model(user)
    reply = sayso.expect("the reply to end", user.answer_s, lambda: sayso.since(mark, "reply"))[0]
    user.hear_a_little(mark)
    _prove_recovery(user)
    if not reply["text"].endswith(MODEL_FAILURES):
        raise Retake  # it was whole before the kill; if it never is cut off, the scene counts as missed


def embedded_model_killed_on_full_disk(user: User) -> None:
    with _disk_full(user):
        embedded_model_killed(user)


def disk_full(user: User) -> None:
    """Talk goes on, and a timer that was set before still rings. A tidy may fail, but must say so."""
    mark, before = _set_short_timer(user), user.world.checksums()
    with _disk_full(user):
        _hear_ring(user, mark)
        user.chat()
        answer = user.request("What time is it?", "get_time")
        if "space" in answer.text or "disk" in answer.text or "database" in answer.text:
            raise Miss(f"asked for the time, Sayso said {answer.text!r}")
        said = _tidy(user)
    if user.world.checksums() != before:
        _undo(user, before)
    elif said == MESSAGES["done_undoable"]:
        raise Miss("a tidy that moved nothing was called done")
    _prove_recovery(user)


def disk_full_in_mid_reply(user: User) -> None:
    """An undo may then fail, but must work once there is space."""
    with _tidied(user):
        user.start_long_reply()
        with _disk_full(user):
            user.request("Undo that.", "undo")
    _prove_recovery(user)


# Their parts


def _prove_recovery(user: User) -> None:
    not_heard = user.tally["not heard"]
    user.chat(user.world.room.request("How are you today?"))
    if user.tally["not heard"] > not_heard:
        raise Miss("the first sentence after the recovery was not heard")


def _set_short_timer(user: User) -> int:
    mark = user.mark
    if "5 seconds" not in user.request("Set a timer for five seconds.", "timer").text:
        raise Retake
    return mark


def _hear_ring(user: User, mark: int) -> None:
    ring = ENGLISH.say("timer_rings", length="5 seconds")
    user.sayso.expect(
        "the timer to ring", RECOVERY_S, lambda: ring in [reply["text"] for reply in user.sayso.since(mark, "reply")]
    )
    time.sleep(0.1)
    user.wait_for_quiet()


def _tidy(user: User) -> str:
    """Asks, and approves if Sayso has a plan. Gives the last thing that it said."""
    answer = user.request("Tidy my downloads.", "organize_files")
    for _ in range(2):  # a yes that seems to come before the question's end gets the question again
        if answer.text.endswith(MESSAGES["ask_yes"]):
            answer = user.request("Yes, go ahead.", "organize_files", tries=1)
    return answer.text


def _undo(user: User, before: dict[str, str]) -> None:
    answer = user.request("Undo that.", "undo", tries=6)
    if user.world.checksums() != before:
        raise Miss(f"the files are not back in place, and Sayso said {answer.text!r}")


@contextmanager
def _tidied(user: User) -> Iterator[None]:
    before = user.world.checksums()
    said = _tidy(user)
    if user.world.checksums() == before:
        raise Miss(f"an approved tidy moved nothing, and Sayso said {said!r}")
    try:
        yield
    finally:
        if user.world.checksums() != before:
            _undo(user, before)


@contextmanager
def _on_a_call(user: User) -> Iterator[None]:
    sayso, sound, mark = user.sayso, user.world.room.server, user.mark
    own = sound.listeners()
    with sound.call():
        sayso.expect("a hold", RECOVERY_S, lambda: sayso.since(mark, "held"))
        sayso.expect("the microphone to close", RECOVERY_S, lambda: not own & sound.listeners())
        yield
    sayso.expect("the hold to end", RECOVERY_S, lambda: not sayso.since(mark, "held")[-1]["reasons"])
    sayso.expect("the microphone to open", RECOVERY_S, sound.listeners)


def _kill_sound(user: User) -> None:
    sayso, room, mark = user.sayso, user.world.room, user.mark
    sayso.note("the sound server is killed")
    room.server.kill()
    try:
        sayso.expect("word of the loss", RECOVERY_S, lambda: "microphone" in str(sayso.since(mark, "notice")))
    finally:
        room.server.start()
        room.hum()
    sayso.expect("the microphone to open", RECOVERY_S, room.server.listeners)


@contextmanager
def _remote_model_down(user: User) -> Iterator[None]:
    user.sayso.note("the remote model is killed")
    user.world.model.kill()
    try:
        yield
    finally:
        user.world.model.start()


def _kill_embedded_model(user: User) -> None:
    user.sayso.note("the embedded model is killed")
    for child in user.sayso.expect("the model's process", RECOVERY_S, user.sayso.children):
        child.kill()


@contextmanager
def _disk_full(user: User) -> Iterator[None]:
    user.world.disk.fill()
    user.sayso.note("the disk is full")
    try:
        yield
    finally:
        user.world.disk.free()
        user.sayso.note("the disk is free")

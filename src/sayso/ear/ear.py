"""From blocks of sound to turns.

At every lull the ear recognises what it has, and offers the words as a guess, so that the reply is already being
made while it decides whether the turn is over. At a real pause it checks those words, and sets a deadline by how
finished they seem. Speech before the deadline takes it away again.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sayso.core.clock import BLOCK, RATE, Samples, loudness, samples
from sayso.core.errors import SaysoError
from sayso.core.events import Events, Partial, Source, UtteranceReady
from sayso.ear.heard import Guess, Heard, NothingHeard, Readiness, SpeechStarted, Unrecognised, Utterance
from sayso.ear.patience import SHORTEST_WAIT_S, patience_s
from sayso.ear.recording import LONGEST_LEAD_IN, Recording
from sayso.ear.segmenter import PAUSE_BLOCKS, SPEECH, Cue, Segmenter
from sayso.engines import turn_model
from sayso.engines.recogniser import Recogniser, Transcript
from sayso.engines.vad import VoiceDetector

LONGEST_TURN_S = 120
PARTIAL_EVERY_BLOCKS = 80
WORTH_A_GUESS = 0.25
LONGEST_HEAD_START_S, HEAD_START_STEP_S = 0.15, 0.005


class Ear:
    def __init__(
        self,
        recogniser: Recogniser,
        turns: turn_model.TurnModel | None,
        events: Events,
        tell: Callable[[Heard], None],
        readiness: Callable[[], Readiness] = lambda: Readiness.WAITING,
        keep_in: Path | None = None,
    ) -> None:
        self.level = 0.0
        self.source: Source = "vad"
        self.key_is_down = False
        """While it is, no pause ends the turn."""
        self.continues = False
        self.device_number = -1
        self._recogniser, self._turns, self._keep_in = recogniser, turns, keep_in
        self._events, self._tell, self._readiness = events, tell, readiness
        self._detector, self._segmenter = VoiceDetector(), Segmenter()
        self._worker = ThreadPoolExecutor(1, "recogniser")
        self._lead_in: deque[Samples] = deque(maxlen=LONGEST_LEAD_IN)
        self._recording: Recording | None = None
        self._recognising: asyncio.Task[None] | None = None
        self._judging: asyncio.Task[None] | None = None
        self._ending: set[asyncio.Task[None]] = set()
        self._deadline: int | None = None
        self._speech_began = self._paused_at = 0

    @property
    def recording(self) -> bool:
        return self._recording is not None

    @property
    def busy(self) -> bool:
        return bool(self._recording or self._ending)

    def hear(self, block: Samples) -> None:
        self.level, chance = loudness(block), self._detector.chance(block)
        cue = self._segmenter.step(self.level, chance)
        if cue is Cue.SPEECH and not self._recording:
            self._paused_at = 0
            self._recording = Recording(self._lead_in, self._recogniser, self._worker)
            self._tell(SpeechStarted(self._recording.started))
        self._lead_in.append(block)
        if not (recording := self._recording):
            return
        recording.add(block)
        length = len(recording.blocks)
        if chance >= SPEECH:
            recording.voiced_blocks += 1
            if not self._segmenter.quiet_blocks:
                recording.last_voiced = time.monotonic()

        match cue:
            case Cue.SPEECH:
                self._deadline, self._speech_began = None, length
                _cancel(self._judging)
            case Cue.LULL if self._recogniser.quick:
                _cancel(self._recognising)
                self._recognising = self._start(self._recognise(recording))
            case Cue.PAUSE if self._paused_at < self._speech_began or not self._is_command():
                self._pause(recording)
            case None if self._command_has_ended():
                self._pause(recording)
            case None if self._partial_is_due(recording):
                self._recognising = self._start(self._recognise(recording))

        if self._is_over(length) or self._is_too_long(length):
            self.end_turn()

    def end_turn(self) -> None:
        """Ends the turn with the words so far."""
        judged = self._deadline is not None
        # A sound with no words may yet prove to be the start of a turn, so it stays in the lead-in.
        wordless = not (self._recording and self._recording.words)
        if not (recording := self._let_go(keep_sound=judged and wordless)):
            if not self._ending:
                self._tell(NothingHeard())
            return
        ending = self._start(self._deliver(recording, judged, self.source, self.continues, set(self._ending)))
        self._ending.add(ending)
        ending.add_done_callback(self._ending.discard)

    def drop_turn(self) -> None:
        self._let_go()
        self._tell(NothingHeard())

    def drop_ended_turns(self) -> None:
        """Those whose words are still being worked out."""
        while self._ending:
            self._ending.pop().cancel()

    def forget_sound(self) -> None:
        """For when the microphone closes: what comes next does not follow on from what came last."""
        self.level = 0
        self._lead_in.clear()
        self._detector.reset()
        self._segmenter = Segmenter()

    def _let_go(self, keep_sound: bool = False) -> Recording | None:
        _cancel(self._recognising)
        _cancel(self._judging)
        recording, self._recording, self._deadline = self._recording, None, None
        self._segmenter.begin_afresh()
        while not keep_sound and len(self._lead_in) > self._segmenter.quiet_blocks:
            self._lead_in.popleft()  # or the next turn would open with this one's end
        return recording

    def _pause(self, recording: Recording) -> None:
        _cancel(self._judging)
        self._paused_at, self._deadline = len(recording.blocks), None
        self._judging = self._start(self._judge(recording))

    def _is_command(self) -> bool:
        return self._readiness() is Readiness.COMMAND

    def _command_has_ended(self) -> bool:
        """After a whole command, a lull that lasts will do for a pause, though a breath or a hiss may fill it."""
        lasting = self._segmenter.state is Cue.LULL and self._segmenter.quiet_blocks >= PAUSE_BLOCKS
        return lasting and self._paused_at < self._speech_began and self._is_command()

    def _is_over(self, length: int) -> bool:
        if self._deadline is None or length < self._deadline or self.key_is_down:
            return False
        return (length - self._paused_at) * BLOCK >= samples(SHORTEST_WAIT_S[self._readiness()])

    def _is_too_long(self, length: int) -> bool:
        """Near the limit any gap will do, so that the split does not fall inside a word."""
        seconds_left = LONGEST_TURN_S - length * BLOCK / RATE
        return seconds_left <= {Cue.PAUSE: 5, Cue.LULL: 2, Cue.SPEECH: 0}[self._segmenter.state]

    def _partial_is_due(self, recording: Recording) -> bool:
        overdue = len(recording.blocks) - recording.recognised_blocks >= PARTIAL_EVERY_BLOCKS
        idle = not self._recognising or self._recognising.done()
        return overdue and idle and self._recogniser.quick and self._segmenter.state is Cue.SPEECH

    async def _recognise(self, recording: Recording) -> None:
        if not recording.holds_speech:
            return
        before, transcript = recording.transcript, await recording.recognise()
        is_new = transcript.text and (not before or transcript.text != before.text)
        still_quiet = self._segmenter.state is not Cue.SPEECH and self._speech_began < recording.recognised_blocks
        if still_quiet and transcript.text and transcript.finished > WORTH_A_GUESS:
            self._tell(Guess(transcript.text, transcript.language, firm=False))
            await self._give_head_start()
        if is_new:
            self._events.publish(Partial(transcript.text))

    async def _give_head_start(self) -> None:
        """Other models, and drawing the words, wait until the guess has been routed."""
        await asyncio.sleep(0)  # for its reply to begin
        limit = time.monotonic() + LONGEST_HEAD_START_S
        while self._readiness() is Readiness.ROUTING and time.monotonic() < limit:  # noqa: ASYNC110 - it is brief
            await asyncio.sleep(HEAD_START_STEP_S)

    async def _judge(self, recording: Recording) -> None:
        # One model at a time, the most urgent first: the reply is being started on the same cores.
        if self._recognising:
            await asyncio.wait([self._recognising])
        if self._is_command():  # it has no chat model to wait for, so the two checks run side by side
            words, sounds = await asyncio.gather(self._firm_guess(recording), self._sounds_finished(recording))
        else:
            words = await self._firm_guess(recording)
            sounds = await self._sounds_finished(recording) if words else None
        spoken_s = (self._paused_at - recording.lead_in) * BLOCK / RATE
        wait_s = patience_s(words, sounds, spoken_s, self._is_command()) if words else 0
        self._deadline = self._paused_at + samples(wait_s) // BLOCK

    async def _sounds_finished(self, recording: Recording) -> float | None:
        if not self._turns or self.key_is_down:
            return None
        return await asyncio.to_thread(self._turns.finished, recording.audio(-turn_model.WINDOW // BLOCK))

    async def _firm_guess(self, recording: Recording) -> Transcript | None:
        """Offers the words up to this pause, if any. The last lull's will do, unless there has been sound since."""
        since = max(map(loudness, recording.blocks[recording.recognised_blocks :]), default=0)
        if not recording.transcript or since > self._segmenter.inaudible:
            await self._recognise(recording)
        if words := recording.words:
            self._tell(Guess(words.text, words.language, firm=True))
        return words

    async def _deliver(
        self, recording: Recording, judged: bool, source: Source, continues: bool, earlier: set[asyncio.Task[None]]
    ) -> None:
        if earlier:
            await asyncio.wait(earlier)
        if not judged and recording.holds_speech:
            await recording.recognise()
        if not (transcript := recording.words):
            self._tell(NothingHeard())
        else:
            times = _utc(recording.started), _utc(recording.last_voiced)
            event = UtteranceReady(
                transcript.text, transcript.language, source, *times, self.device_number, self._keep(recording)
            )
            self._tell(Utterance(event, recording.started, recording.last_voiced, continues))
        if self._recording:
            self._tell(SpeechStarted(self._recording.started))

    def _keep(self, recording: Recording) -> str | None:
        try:
            return str(recording.save(self._keep_in)) if self._keep_in else None
        except (OSError, RuntimeError, SaysoError) as error:
            self._events.notify(f"This turn's audio was not kept: {error}")
            return None

    def _start(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        task.add_done_callback(self._report_failure)
        return task

    def _report_failure(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            self._let_go()
            self._tell(Unrecognised(f"Could not recognise that: {error}"))


def _cancel(task: asyncio.Task[None] | None) -> None:
    if task:
        task.cancel()


def _utc(moment: float) -> str:
    return (datetime.now(UTC) - timedelta(seconds=time.monotonic() - moment)).isoformat(timespec="milliseconds")

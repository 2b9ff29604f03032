"""How well and how fast sentences are routed.

Each sentence of ../shared/data/intents goes through `Router.route` with the default settings. F1 is micro-averaged over
get_time, timer and weather, against everything else; "unsure" counts as no tool. Time zones, holidays, reminders,
calendars and cancel are left out. A wrong instant answer is an instant tool call (undo too) that the label does not
ask for, or an instant control such as stop where it asks for a tool. Then the transcripts of read speech are routed,
which should all be chat. Name sets as arguments to measure only those.
"""

import json
import re
import statistics
import sys
import time
from pathlib import Path

from sayso.app.router import router
from sayso.config import Settings
from sayso.mind.router import CONTROLS, Chat, Decision, Instant, Router, UseTool

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SETS = ("clinc150-val", "slurp-devel", "home-assistant-en", "home-assistant-zh", "home-assistant-ru", "hwu-ru-train")
READ_SPEECH = ("speech-en/librispeech", "speech-en/accented", "speech-en/pauses", "speech-zh/news", "speech-ru/prompts")
LABELS = {
    "get_time": "time|date|datetime_query|HassGetCurrent.*",
    "timer": "timer|alarm|alarm_.*|Hass.*Timer.*",
    "weather": "weather|weather_query|HassGetWeather",
}
LEFT_OUT = "timezone|datetime_convert|next_holiday|reminder.*|calendar.*|cancel"


def lines(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def wanted(label: str) -> str | None:
    return next((tool for tool, labels in LABELS.items() if re.fullmatch(labels, label)), None)


def chosen(decision: Decision) -> str | None:
    match decision:
        case Instant(name) | UseTool(name):
            return name
    return None


def measure(routing: Router, name: str) -> str:
    rows = [row for row in lines(DATA / "intents" / f"{name}.jsonl") if not re.fullmatch(LEFT_OUT, row["intent"])]
    right = routed = asked = instant = wrong_instant = other = 0
    times = []
    for row in rows:
        started = time.perf_counter()
        decision = routing.route(row["text"])
        times.append((time.perf_counter() - started) * 1000)
        want, got = wanted(row["intent"]), chosen(decision)
        asked += want is not None
        routed += got in LABELS
        right += got in LABELS and got == want
        other += want is None and got not in LABELS and not isinstance(decision, Chat)
        if isinstance(decision, Instant):
            instant += got == want
            wrong_instant += got != want and (want is not None or got == "undo" or got not in CONTROLS)
    f1 = f"{2 * right / (routed + asked):.3f}" if asked else "    -"
    return (
        f"{name:18} {len(rows):5} sentences  F1 {f1} ({routed - right} false, {asked - right} missed of {asked})  "
        f"instant {instant}, wrong {wrong_instant / len(rows):.2%}  other intents or unsure {other / len(rows):.1%}  "
        f"median {statistics.median(times):.1f} ms, p99 {statistics.quantiles(times, n=100)[-1]:.1f} ms"
    )


def main() -> None:
    started = time.perf_counter()
    routing = router(Settings(language="en"))
    built = time.perf_counter()
    routing.warm_up()
    print(f"built in {built - started:.2f} s, model loaded and warm in {time.perf_counter() - built:.2f} s")
    for name in sys.argv[1:] or SETS:
        print(measure(routing, name))
    texts = [row["text"] for folder in READ_SPEECH for row in lines(DATA / folder / "manifest.jsonl")]
    print(f"read speech: {sum(isinstance(routing.route(text), Chat) for text in texts)} of {len(texts)} are chat")


if __name__ == "__main__":
    main()

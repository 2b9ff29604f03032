"""How well and how fast long-term memory recalls.

    python -m benchmarks.memory recall       Recall@10 on LoCoMo, and how often the prompt gets a memory
    python -m benchmarks.memory fit          ranking weights, and Recall@10 on conversations left out of the fit
    python -m benchmarks.memory load         turns a second through `sayso memory import`, start-up included
    python -m benchmarks.memory grow N HOME  a store of N turns, for `speed` and for `room.py reply`
    python -m benchmarks.memory speed HOME   time and resident memory of searching it

Each conversation has its own store. Recall@10 is the share of a question's evidence turns among ten hits of one
turn each, averaged over questions. Unrelated requests are CLINC150's. A grown store joins random halves of real turns,
over three years; a vector is the sum of its two turns' vectors, since embedding a million would take too long.
`for_prompt` is timed as in a conversation, where the router has just embedded the sentence.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import psutil

from sayso.config.memory import MemorySettings
from sayso.engines.embedder import as_heard, embedder
from sayso.memory import jsonl, ranking, recall
from sayso.memory.long_term import SEEDS, Memory
from sayso.memory.question import understand
from sayso.memory.turn import ASSISTANT, USER, Turn

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SETTINGS = MemorySettings()
CONVERSATIONS = sorted((DATA / "memory").glob("*.turns.jsonl"))

# One question: a row of signals for each candidate, which of them are evidence, and how much evidence there is.
Example = tuple[np.ndarray, np.ndarray, int]


def opened(home: str) -> Memory:
    os.environ["SAYSO_HOME"] = home
    return Memory(SETTINGS, "en", embedder(SETTINGS.model))


def records(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def turns_of(path: Path) -> list[Turn]:
    return jsonl.read(path.open("rb"), path.name)


def questions_of(path: Path) -> list[dict]:
    return records(path.with_name(path.name.replace("turns", "questions")))


def stores() -> Iterator[tuple[Memory, list[dict]]]:
    for path in CONVERSATIONS:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            memory = opened(home)
            memory.add(turns_of(path))
            while memory.meanings.index(500):
                pass
            yield memory, questions_of(path)


def measure_recall() -> None:
    unrelated = [record["text"] for record in records(DATA / "intents" / "clinc150-val.jsonl")[::10]]
    shares, reminded, helped, distracted = [], [], [], []
    for memory, questions in stores():
        lines = {turn.id: turn.line()[:100] for turn in memory.archive.everything()}
        for question in questions:
            hits, evidence = memory.search(question["question"], 10), set(question["evidence"])
            shares.append(len(evidence & {hit.stored.turn.id for hit in hits}) / len(evidence))
            prompt = memory.for_prompt(question["question"])
            reminded.append(bool(prompt))
            helped.append(any(lines[name] in prompt for name in evidence))
        distracted += [bool(memory.for_prompt(text)) for text in unrelated]
        print(f"{len(questions)} questions: Recall@10 {np.mean(shares[-len(questions) :]):.3f}")
    print(f"All: Recall@10 {np.mean(shares):.3f}")
    print(f"The prompt gets memories for {np.mean(reminded):.0%} of questions, and evidence for {np.mean(helped):.0%}")
    print(f"It gets memories for {np.mean(distracted):.1%} of {len(distracted)} unrelated requests")


def examples(memory: Memory, questions: list[dict]) -> Iterator[Example]:
    for record in questions:
        question = understand(record["question"], "en", date.today(), memory.archive, memory.meanings)
        candidates = recall.gather(question, SEEDS, memory.archive, memory.meanings)
        signals = ranking.match(question, candidates).signals
        is_evidence = np.array([stored.turn.id in record["evidence"] for stored in candidates.turns])
        yield np.stack([signals[name] for name in ranking.FITTED], 1), is_evidence, len(set(record["evidence"]))


def fitted(training: list[Example]) -> np.ndarray:
    """Newton's method on a softmax over each question's candidates, with a ridge."""
    weights = np.zeros(len(ranking.FITTED))
    for _ in range(30):
        slope, curvature = -0.5 * weights, 0.5 * np.eye(len(weights))
        for signals, is_evidence, _ in training:
            if is_evidence.any():
                chances = np.exp(signals @ weights)
                chances /= chances.sum()
                expected = chances @ signals
                slope += signals[is_evidence].mean(0) - expected
                curvature += (signals.T * chances) @ signals - np.outer(expected, expected)
        weights += 0.3 * np.linalg.solve(curvature, slope)
    return weights


def fit() -> None:
    sets = [list(examples(*store)) for store in stores()]
    shares = []
    for held_out in sets:
        weights = fitted([example for other in sets if other is not held_out for example in other])
        shares += [found[np.argsort(-signals @ weights)[:10]].sum() / count for signals, found, count in held_out]
        print(f"Held out: Recall@10 {np.mean(shares[-len(held_out) :]):.3f}")
    everything = [example for one in sets for example in one]
    reach = np.mean([found.sum() / count for _, found, count in everything])
    print(f"All held out: Recall@10 {np.mean(shares):.3f}; the candidates hold {reach:.3f}")
    print(dict(zip(ranking.FITTED, fitted(everything).round(1).tolist(), strict=True)))


def load() -> None:
    lines = b"".join(path.read_bytes() for path in CONVERSATIONS)
    with tempfile.TemporaryDirectory() as home:
        command, clock = [sys.executable, "-m", "sayso", "memory", "import", "-"], time.perf_counter()
        subprocess.run(command, input=lines, env=os.environ | {"SAYSO_HOME": home}, check=True)
        took = time.perf_counter() - clock
    print(f"{took:.1f} s: {len(lines.splitlines()) / took:.0f} turns a second")


def grow(size: str, home: str) -> None:
    memory, chance = opened(home), random.Random(size)
    real = [turn.text for path in CONVERSATIONS for turn in turns_of(path)]
    vectors = memory.meanings.embed(real)
    memory.add([Turn(USER, "Hello")])
    memory.meanings.index(1)
    began, storing = datetime.now() - timedelta(days=1095), 0.0
    for start in range(memory.archive.size(), int(size), 10_000):
        numbers = range(start, min(start + 10_000, int(size)))
        pairs = np.array([chance.sample(range(len(real)), 2) for _ in numbers])
        turns = [
            Turn(
                (USER, ASSISTANT)[number % 2],
                " ".join(first[: len(first) // 2] + second[len(second) // 2 :]),
                began + timedelta(days=1095) * (number // 20 * 20 / int(size)),
            )
            for number, (first, second) in zip(
                numbers, ((real[a].split(), real[b].split()) for a, b in pairs), strict=True
            )
        ]
        clock = time.perf_counter()
        memory.add(turns)
        storing += time.perf_counter() - clock
        memory.meanings._store("memory_turns", [number + 1 for number in numbers], vectors[pairs].sum(1), True)
    while memory.meanings.index(500):
        pass
    print(f"Stored in {storing:.1f} s; {(Path(home) / 'sayso.db').stat().st_size / 1e6:.0f} MB on disk")


def speed(home: str) -> None:
    memory, process = opened(home), psutil.Process()
    memory.meanings.embed([""])
    before, clock = process.memory_info().rss, time.perf_counter()
    memory.search("memory", 1)
    print(f"{memory.archive.size():,} turns: first search {time.perf_counter() - clock:.2f} s")
    questions = [record["question"] for path in CONVERSATIONS for record in questions_of(path)]
    requests = [record["text"] for record in records(DATA / "intents" / "clinc150-val.jsonl")[::10]]
    for name, texts, action in (
        ("search", questions, lambda text: memory.search(text, 10)),
        ("for_prompt", requests, memory.for_prompt),
        ("keep_exchange", requests[:50], lambda text: memory.keep_exchange(text, "Done.")),
    ):
        times = []
        for text in texts:
            if name == "for_prompt":
                memory.meanings.embed([as_heard(text)])
            clock = time.perf_counter()
            action(text)
            times.append(1000 * (time.perf_counter() - clock))
        print(f"{name}: median {np.median(times):.1f} ms, p95 {np.percentile(times, 95):.1f}, worst {max(times):.1f}")
    print(f"Resident memory beyond the model: {(process.memory_info().rss - before) / 1e6:.0f} MB")


if __name__ == "__main__":
    {"recall": measure_recall, "fit": fit, "load": load, "grow": grow, "speed": speed}[sys.argv[1]](*sys.argv[2:])

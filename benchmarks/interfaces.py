"""Every feature through every interface that offers it, on a usual input and on ten times that.

    python -m benchmarks interfaces [FEATURE...] [--through INTERFACE...] [--scales N...]

cli      A whole process, with --execute.
stdio    A call by the official MCP client to a running server, with approval by elicitation.
http     The same over HTTP.
page     From typing the request, or pressing its button, to the result on the WebSocket. Replies are not spoken.
browser  The same in headless Chromium, until the result is drawn.
voice    Piper speaks the request into a private sound server. From the end of the speech to the first sound, and to
         the start of the result, which waits for "On it" to be said. A question gets a typed answer at once.

A figure is the median of three runs, or of fewer once 1.5 s have passed. By voice it is one run, the first.
Every answer is checked for a word planted in the input, or the files are looked at. The models, the weather and the
search are mocks on loopback that answer at once; a search reads no pages, since Sayso fetches none from loopback. The
coding agent and REA are one-line scripts, and `listen` hears 0.5 s of quiet. The webcam is left out.
"""

import argparse
import asyncio
import re
import statistics
import sys
import time
from collections import defaultdict

from benchmarks._features import Computer, computer
from benchmarks._interfaces import INTERFACES, Answer, Failure, Use

RUNS, ENOUGH_S, PATIENCE_S = 3, 1.5, 20
FAILED = "failed"


async def measure(on: Computer, name: str, use: Use, runs: int) -> list[Answer]:
    feature, answers, deadline = on.features[name], [], time.monotonic() + ENOUGH_S
    on.trying = name
    while not answers or (len(answers) < runs and time.monotonic() < deadline):
        feature.prepare()
        async with asyncio.timeout(PATIENCE_S):
            answers.append(answer := await use(name, feature))
        if not (feature.proof() if callable(feature.proof) else re.search(feature.proof, answer.text)):
            raise Failure(answer.text)
    return answers


def in_ms(answer: Answer) -> str:
    return f"{1000 * answer.seconds:,.0f}" + (f" ({1000 * answer.first_sound_s:,.0f})" if answer.first_sound_s else "")


async def compare(wanted: list[str], interfaces: list[str], scales: list[int]) -> bool:
    """Prints a table in Markdown. Returns whether everything worked."""
    table = defaultdict[str, dict[str, list[str]]](lambda: defaultdict(list))
    for scale in scales:
        with computer(scale) as on:
            if unknown := set(wanted) - set(on.features):
                raise SystemExit(f"There is no {', '.join(unknown)}. The features are {', '.join(on.features)}.")
            names = [name for name in wanted or on.features if on.features[name].size or name not in table]
            for name in names:
                table[name]["input"].append(on.features[name].size)
            for interface in interfaces:
                if not (offered := [name for name in names if interface in on.features[name].through]):
                    continue
                async with INTERFACES[interface](on) as use:
                    for name in offered:
                        try:
                            answers = await measure(on, name, use, 1 if interface == "voice" else RUNS)
                            figure, note = in_ms(statistics.median_low(answers)), "; ".join(map(in_ms, answers))
                        except (Failure, TimeoutError) as error:
                            figure, note = FAILED, repr(error)[:400]
                        table[name][interface].append(figure)
                        print(f"{name} x{scale}, {interface}: {note}", file=sys.stderr)
    columns = ["input", *interfaces]
    rows = [["feature", *columns], ["---"] * (1 + len(columns))]
    rows += [[name, *(" / ".join(cells[column]) for column in columns)] for name, cells in table.items()]
    print("Milliseconds to the result, and in brackets to the first sound.\n")
    print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n")
    return not any(FAILED in cell for row in rows for cell in row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("features", nargs="*")
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--scales", nargs="+", type=int, default=[1, 10], help="multiples of the usual size")
    options = parser.parse_args()
    raise SystemExit(not asyncio.run(compare(options.features, options.through, options.scales)))


if __name__ == "__main__":
    main()

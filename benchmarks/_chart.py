"""The headline figures as a bar chart in SVG."""

from collections.abc import Mapping
from typing import Any

ROWS = {
    "reply": ("Reply", "End of speech to first sound"),
    "command": ("Command", "The same, for a timer or date"),
    "barge-in": ("Barge-in", "Your first word to its silence"),
}
WIDTH, LEFT, LONGEST, TOP, ROW, BAR = 760, 252, 410, 62, 76, 22
# The chart has its own card, so it can be read whether or not the page's theme is the system's.
STYLE = """
svg { --card: #fff; --edge: #d1d9e0; --ink: #1f2328; --faint: #59636e; --ours: #0969da; --theirs: #afb8c1 }
@media (prefers-color-scheme: dark) {
  svg { --card: #0d1117; --edge: #3d444d; --ink: #f0f6fc; --faint: #9198a1; --ours: #4493f8; --theirs: #59636e }
}
text { font: 13px system-ui, sans-serif; fill: var(--faint); dominant-baseline: central }
.card { fill: var(--card); stroke: var(--edge) }
.strong { font-weight: 600; fill: var(--ink) }
.title { font-size: 16px }
.ours { fill: var(--ours) }
.theirs { fill: var(--theirs) }
"""


def _text(x: float, y: float, words: str, kind: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{kind}">{words}</text>'


def _bar(x: float, y: float, width: float, height: float, kind: str) -> str:
    return f'<rect x="{x:.0f}" y="{y - height / 2:.0f}" width="{width:.0f}" height="{height}" rx="3" class="{kind}"/>'


def draw(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> str | None:
    """Each maps scenes to their figures. None if no scene has a time for both."""
    medians = {scene: [each.get(scene, {}).get("median_ms") for each in (ours, theirs)] for scene in ROWS}
    if not (rows := {scene: pair for scene, pair in medians.items() if all(pair)}):
        return None
    pixels, height = LONGEST / max(map(max, rows.values())), TOP + ROW * len(rows)
    said = "; ".join(f"{scene}: Sayso {mine} ms, Pipecat {other} ms" for scene, (mine, other) in rows.items())
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" viewBox="0 0 {WIDTH} {height}" role="img">',
        f"<title>Median waits. {said}.</title>",
        f"<style>{STYLE}</style>",
        f'<rect x=".5" y=".5" width="{WIDTH - 1}" height="{height - 1}" rx="8" class="card"/>',
        _text(24, 30, "Median wait. Shorter is better."),
    ]
    for x, name, kind in (LEFT, "Sayso", "ours"), (LEFT + 84, "Pipecat", "theirs"):
        parts += [_bar(x, 30, 12, 12, kind), _text(x + 18, 30, name, "strong")]
    for number, (scene, (mine, other)) in enumerate(rows.items()):
        upper = TOP + ROW * number + BAR / 2
        lower, (title, meaning) = upper + BAR + 4, ROWS[scene]
        ratio = f'<tspan dx="10" class="ours">{other / mine:.1f}× as fast</tspan>'
        parts += [_text(24, upper, title, "strong title"), _text(24, lower, meaning)]
        parts += [_bar(LEFT, upper, mine * pixels, BAR, "ours"), _bar(LEFT, lower, other * pixels, BAR, "theirs")]
        parts += [_text(LEFT + mine * pixels + 8, upper, f"{mine:,} ms{ratio}", "strong")]
        parts += [_text(LEFT + other * pixels + 8, lower, f"{other:,} ms")]
    return "\n".join([*parts, "</svg>\n"])

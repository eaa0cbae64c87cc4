"""Draw the manual's chart from the results of `python -m benchmarks.field --json`."""

import argparse
import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks.field.survey import SIZES, Result, format_factor

LABELS, CELL, GAP, LINE, TOP = 158, 57, 16, 27, 92
# Every colour that text stands on is drawn, so the chart reads the same on a light or a dark page.
PAPER, INK, FAINT, EVEN = "#ffffff", "#1f2328", "#59636e", (238, 240, 243)
FASTER, SLOWER = (9, 88, 178), (196, 68, 6)


def draw(results: Sequence[Result]) -> str:
    """A row per workload, and for each peer a column per size."""
    peers = list(dict.fromkeys(result.peer for result in results))
    workloads = list(dict.fromkeys(result.workload for result in results))
    found = {(result.peer, result.workload, result.size): result for result in results}
    panel = len(SIZES) * CELL + GAP
    width, bottom = max(LABELS + len(peers) * panel, 600), TOP + len(workloads) * LINE
    title = "How many times as fast as each peer Covey is, by the number of entities"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + 46}" '
        f'width="{width}" font-family="system-ui, Helvetica, Arial, sans-serif" font-size="13">',
        f"<title>{title}</title>",
        f'<rect width="100%" height="100%" rx="8" fill="{PAPER}"/>',
        _text(GAP, 28, title, anchor="start", style='font-size="16" font-weight="600"'),
    ]
    for row, workload in enumerate(workloads):
        parts.append(_text(GAP, TOP + row * LINE + 17, workload, anchor="start"))
    for index, peer in enumerate(peers):
        left = LABELS + index * panel
        parts.append(_text(left + (panel - GAP) / 2, TOP - 28, peer, style='font-weight="600"'))
        for column, size in enumerate(SIZES):
            x = left + column * CELL
            label = f"{size // 10**6}M" if size >= 10**6 else f"{size // 1000}k"
            parts.append(_text(x + CELL / 2, TOP - 8, label, FAINT))
            for row, workload in enumerate(workloads):
                if result := found.get((peer, workload, size)):
                    parts += _cell(x, TOP + row * LINE, result.speed_up)
                else:
                    parts.append(_text(x + CELL / 2, TOP + row * LINE + 17, "·", FAINT))
    for x, ratio, meaning in ((GAP, 4, "Covey is faster"), (GAP + 190, 0.25, "Covey is slower")):
        parts += _cell(x, bottom + 11, ratio)
        parts.append(_text(x + CELL + 6, bottom + 28, meaning, FAINT, "start"))
    parts.append(_text(GAP + 380, bottom + 28, "· not run", FAINT, "start"))
    return "\n".join([*parts, "</svg>\n"])


def _cell(x: float, y: float, ratio: float) -> Iterator[str]:
    """A win and a loss by the same factor are equally strong."""
    strength = min(1.0, abs(math.log10(ratio)) / 2) ** 0.6
    ends = zip(EVEN, FASTER if ratio >= 1 else SLOWER, strict=True)
    colour = "".join(f"{round(even + (full - even) * strength):02x}" for even, full in ends)
    yield (
        f'<rect x="{x + 1:g}" y="{y:g}" width="{CELL - 2}" height="{LINE - 2}" rx="3" '
        f'fill="#{colour}"/>'
    )
    label = format_factor(ratio) if ratio >= 1 else f"{ratio:.2f}x"
    yield _text(x + CELL / 2, y + 17, label, PAPER if strength > 0.7 else INK)


def _text(
    x: float, y: float, text: str, colour: str = INK, anchor: str = "middle", style: str = ""
) -> str:
    attributes = f'x="{x:g}" y="{y:g}" fill="{colour}" text-anchor="{anchor}" {style}'
    return f"<text {attributes.rstrip()}>{escape(text)}</text>"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.field.chart", description=__doc__)
    parser.add_argument("results", type=Path, help="the JSON file")
    parser.add_argument("chart", type=Path, help="the SVG file to write")
    arguments = parser.parse_args()
    results = [Result(**each) for each in json.loads(arguments.results.read_text())]
    arguments.chart.write_text(draw(results), encoding="utf-8")


if __name__ == "__main__":
    main()

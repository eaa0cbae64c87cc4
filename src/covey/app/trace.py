"""A recording as a Chrome trace, and as a table."""

import json
import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from covey.app.output_files import replacing
from covey.app.recording import Marker, ProfileRecording, SystemRun

_MOST_ROWS = 30


def write_trace(recording: ProfileRecording, path: str | os.PathLike[str]) -> None:
    text = json.dumps({"traceEvents": list(_events(recording)), "displayTimeUnit": "ms"})
    with replacing(Path(path)) as new:
        new.write_text(text, encoding="utf-8")


def _events(recording: ProfileRecording) -> Iterator[dict[str, Any]]:
    spans: list[tuple[str, Marker | SystemRun]] = [("frame", each) for each in recording.frames]
    spans += [("schedule", each.marker) for each in recording.schedules]
    spans += [(run.category, run) for each in recording.schedules for run in each.runs]
    spans += [("marker", each) for each in recording.markers]
    times = [span.start for _, span in spans] + [at for _, at, _ in recording.counters]
    origin = min(times, default=0)
    for thread in sorted({0, *(span.thread for _, span in spans)}):
        name = f"Worker {thread}" if thread else "Main"
        yield {"ph": "M", "name": "thread_name", "pid": 1, "tid": thread, "args": {"name": name}}
    for category, span in sorted(spans, key=lambda each: (each[1].start, -each[1].end)):
        where = {"pid": 1, "tid": span.thread, "ts": (span.start - origin) / 1000}
        yield {
            "ph": "X",
            "name": span.name,
            "cat": category,
            **where,
            "dur": (span.end - span.start) / 1000,
        }
    for name, at, value in recording.counters:
        if math.isfinite(value):  # JSON has no other numbers.
            yield {
                "ph": "C",
                "name": name,
                "pid": 1,
                "ts": (at - origin) / 1000,
                "args": {"value": value},
            }


def report(recording: ProfileRecording) -> str:
    if not recording.frames:
        return "No frame was recorded. Call start() on the profiler before update()."
    frames = len(recording.frames)
    rows: dict[tuple[str, str], list[Marker | SystemRun]] = defaultdict(list)
    for schedule in recording.schedules:
        for run in schedule.runs:
            rows[run.name, schedule.marker.name].append(run)
    for marker in recording.markers:
        rows[marker.name, "(marker)"].append(marker)
    table = [("System", "Schedule", "Runs", "ms a frame", "Longest ms", "Threads")]
    ranked = sorted(rows.items(), key=lambda row: -_total(_own(row[1])))
    for (name, where), spans in ranked[:_MOST_ROWS]:
        own = _own(spans)
        longest = max((_total([each]) for each in own), default=0.0)
        threads = ",".join(map(str, sorted({each.thread for each in spans})))
        table.append(
            (name, where, str(len(own)), f"{_total(own) / frames:.3f}", f"{longest:.3f}", threads)
        )
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = [f"{frames} frames, of {_total(recording.frames) / frames:.3f} ms on average.", ""]
    for row in table:
        cells = [
            cell.ljust(w) if at in (0, 1, 5) else cell.rjust(w)
            for at, (cell, w) in enumerate(zip(row, widths, strict=True))
        ]
        lines.append("  ".join(cells).rstrip())
    if len(ranked) > _MOST_ROWS:
        lines.append(f"... and {len(ranked) - _MOST_ROWS} quicker ones.")
    return "\n".join([*lines, *_chain_lines(recording)])


def _own(spans: list[Marker | SystemRun]) -> list[Marker | SystemRun]:
    """Other threads' shares of a loop lie within the system's own run."""
    return [each for each in spans if getattr(each, "category", None) != "share"]


def _total(spans: Sequence[Marker | SystemRun]) -> float:
    return sum(each.end - each.start for each in spans) / 1e6


def _chain_lines(recording: ProfileRecording) -> list[str]:
    """The chain that, over all the runs in which it was its schedule's longest, cost most."""
    costs: dict[tuple[str, ...], float] = defaultdict(float)
    counts: Counter[tuple[str, ...]] = Counter()
    for schedule in recording.schedules:
        if names := [run.name for run in schedule.longest_chain if run.category == "system"]:
            costs[schedule.marker.name, *names] += _total(schedule.longest_chain)
            counts[schedule.marker.name, *names] += 1
    if not costs:
        return []
    worst = max(costs, key=costs.__getitem__)
    heading = (
        f"Longest chain of waiting systems, in {worst[0]}: {costs[worst] / counts[worst]:.3f} ms"
    )
    return ["", heading, "  " + " -> ".join(worst[1:])]

"""Schedules as plain text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from covey.cli.outline import OutlineStep, ScheduleOutline, SystemPair


def as_text(outlines: Sequence[ScheduleOutline]) -> str:
    return "\n\n".join("\n".join(_lines(each)) for each in outlines) or "The app has no systems."


def _lines(outline: ScheduleOutline) -> Iterator[str]:
    edges_into: dict[int, list[SystemPair]] = defaultdict(list)
    for edge in outline.edges:
        edges_into[edge.later.number].append(edge)
    width = len(str(sum(map(len, outline.stages))))
    indent = " " * (width + 6)
    yield outline.title
    for stage in outline.stages:
        for step in stage:
            yield f"  {step.number:>{width}}. {step.name}"
            for condition in step.conditions:
                yield f"{indent}if {condition}"
            for edge in edges_into[step.number]:
                yield f"{indent}after {_mention(edge.earlier)}: {edge.reason}"
        if names := [step.name for step in stage if step.queues_commands]:
            yield f"  -- sync point: applies the commands of {', '.join(names)}"
    if outline.ambiguities:
        yield "  Ambiguous pairs, which need before, after or any_order_with:"
    for pair in outline.ambiguities:
        yield f"    {_mention(pair.earlier)} and {_mention(pair.later)}: {pair.reason}"


def _mention(step: OutlineStep) -> str:
    return f"{step.name} ({step.number})"

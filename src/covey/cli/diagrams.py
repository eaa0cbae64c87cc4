"""Schedules as diagrams, for Mermaid and for Graphviz."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from covey.cli.outline import ScheduleOutline

_LABEL_WIDTH = 36


@dataclass(frozen=True)
class _Node:
    key: str
    lines: list[str]
    is_sync_point: bool = False


@dataclass(frozen=True)
class _Arrow:
    start: str
    end: str
    kind: Literal["order", "ambiguous", "sync"]
    reason: str = ""

    @property
    def lines(self) -> list[str]:
        return textwrap.wrap(self.reason, _LABEL_WIDTH, break_long_words=False)


class _Diagram:
    """One schedule. Keys are made of numbers, so that no name can be mistaken for syntax."""

    def __init__(self, outline: ScheduleOutline, key: str) -> None:
        self.nodes: list[_Node] = []
        self.arrows: list[_Arrow] = []
        self._key = key
        ambiguous = {pair.numbers: pair for pair in outline.ambiguities}
        for edge in outline.edges:
            if edge.numbers not in ambiguous:
                start, end = map(self._step, edge.numbers)
                self.arrows.append(_Arrow(start, end, "order", edge.reason))
        for (first, second), pair in ambiguous.items():
            reason = f"ambiguous: {pair.reason}"
            self.arrows.append(_Arrow(self._step(first), self._step(second), "ambiguous", reason))
        self._add_stages(outline)

    def _add_stages(self, outline: ScheduleOutline) -> None:
        """A sync point joins the ends of one stage to the beginnings of the next."""
        sync_point = None
        for stage in outline.stages:
            own = {step.number for step in stage}
            inner = [edge.numbers for edge in outline.edges if own.issuperset(edge.numbers)]
            for step in stage:
                lines = [f"{step.number}: {step.name}", *(f"if {c}" for c in step.conditions)]
                self.nodes.append(_Node(self._step(step.number), lines))
            if sync_point is not None:
                for number in sorted(own - {later for _, later in inner}):
                    self.arrows.append(_Arrow(sync_point, self._step(number), "sync"))
            sync_point = None
            if any(step.queues_commands for step in stage):
                sync_point = f"{self._step(stage[-1].number)}_sync"
                self.nodes.append(_Node(sync_point, ["sync point"], is_sync_point=True))
                for number in sorted(own - {earlier for earlier, _ in inner}):
                    self.arrows.append(_Arrow(self._step(number), sync_point, "sync"))

    def _step(self, number: int) -> str:
        return f"{self._key}_{number}"


def as_mermaid(outlines: Sequence[ScheduleOutline]) -> str:
    shafts = {"order": "-->", "ambiguous": "<-.->", "sync": "-.->"}
    lines = ["flowchart TB"]
    for at, outline in enumerate(outlines):
        diagram = _Diagram(outline, f"s{at}")
        lines.append(f"  subgraph s{at} [{_for_mermaid([outline.title])}]")
        for node in diagram.nodes:
            opening, closing = ("{{", "}}") if node.is_sync_point else ("[", "]")
            lines.append(f"    {node.key}{opening}{_for_mermaid(node.lines)}{closing}")
        for arrow in diagram.arrows:
            label = f"|{_for_mermaid(arrow.lines)}|" if arrow.reason else ""
            lines.append(f"    {arrow.start} {shafts[arrow.kind]}{label} {arrow.end}")
        lines.append("  end")
    return "\n".join(lines)


def as_dot(outlines: Sequence[ScheduleOutline]) -> str:
    styles = {
        "order": "",
        "ambiguous": ", dir=both, style=dashed, color=red, fontcolor=red",
        "sync": ", style=dotted",
    }
    lines = [
        "digraph schedules {",
        "  graph [fontname=Helvetica];",
        "  node [fontname=Helvetica, shape=box];",
        "  edge [fontname=Helvetica, fontsize=10];",
    ]
    for at, outline in enumerate(outlines):
        diagram = _Diagram(outline, f"s{at}")
        lines += [f"  subgraph cluster_{at} {{", f"    label={_for_dot([outline.title])};"]
        for node in diagram.nodes:
            shape = ", shape=hexagon, style=filled" if node.is_sync_point else ""
            lines.append(f"    {node.key} [label={_for_dot(node.lines)}{shape}];")
        for arrow in diagram.arrows:
            look = f"label={_for_dot(arrow.lines)}{styles[arrow.kind]}"
            lines.append(f"    {arrow.start} -> {arrow.end} [{look}];")
        lines.append("  }")
    return "\n".join([*lines, "}"])


def _for_mermaid(lines: list[str]) -> str:
    """A label is read as Markdown and then as HTML, so most punctuation goes by its number."""
    special = r"[^\w ,.:()=/']|\b_+|_+\b"
    coded = (re.sub(special, lambda m: f"#{ord(m[0][0])};" * len(m[0]), line) for line in lines)
    return '"' + "<br>".join(coded) + '"'


def _for_dot(lines: list[str]) -> str:
    escapes = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n", "&": "&amp;"})
    return '"' + "\n".join(lines).translate(escapes) + '"'

"""The findings as text and as JSON. docs/tools/check.md fixes the shape of the JSON."""

import json
import linecache
import re
import textwrap
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from covey.diagnostics.check.finding import Finding, Severity, counted, listed

_ALLOW = re.compile(r"#\s*covey:\s*allow\[([^\]]*)\]")
_WIDTH = 100


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    """The gravest first, and then by place."""
    frames: int
    allowed: int = 0

    @classmethod
    def of(cls, found: Iterable[Finding], frames: int) -> Self:
        # A system that is added again, as by a scene, would repeat itself.
        distinct = {(f.code, f.place, re.sub(r"\d[\d,.]*", "", f.message)): f for f in found}
        kept = [finding for finding in distinct.values() if not _is_allowed(finding)]
        kept.sort(key=lambda f: (list(Severity).index(f.severity), f.place, f.code))
        return cls(kept, frames, len(distinct) - len(kept))

    @property
    def has_failed(self) -> bool:
        return any(finding.severity is not Severity.NOTE for finding in self.findings)

    def as_text(self) -> str:
        counts = Counter(finding.severity for finding in self.findings)
        outcome = listed([counted(n, kind) for kind, n in counts.items()] or ["nothing to report"])
        summary = f"Checked {counted(self.frames, 'frame')}: {outcome}."
        if self.allowed:
            summary += f" {counted(self.allowed, 'finding')} allowed by comment."
        if codes := [f.code for f in self.findings if f.severity is not Severity.ERROR]:
            summary += f"\nTo accept a finding, end its line with  # covey: allow[{codes[0]}]"
        return "\n\n".join([*map(_paragraph, self.findings), summary])

    def as_json(self) -> str:
        findings = [
            {
                "code": each.code,
                "severity": each.severity,
                "file": each.place.file,
                "line": each.place.line,
                "system": each.system,
                "message": each.message,
                "fix": each.fix,
                "example": each.example,
                "numbers": each.numbers,
            }
            for each in self.findings
        ]
        whole = {"version": 1, "frames": self.frames, "allowed": self.allowed, "findings": findings}
        return json.dumps(whole, indent=2)


def _is_allowed(finding: Finding) -> bool:
    file, line = finding.place.file, finding.place.line
    above = linecache.getline(file, line - 1).strip()
    text = linecache.getline(file, line) + (above if above.startswith("#") else "")
    codes = [code.strip() for given in _ALLOW.findall(text) for code in given.split(",")]
    return finding.code in codes and finding.severity is not Severity.ERROR


def _paragraph(finding: Finding) -> str:
    path, line = Path(finding.place.file), finding.place.line
    shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    source = linecache.getline(finding.place.file, line).strip()
    lines = [
        f"{shown}:{line}: {finding.severity}[{finding.code}]",
        textwrap.indent(source, "    | "),
        _filled(finding.message),
        _filled(f"Fix: {finding.fix}"),
        textwrap.indent(finding.example, "      "),
    ]
    return "\n".join(filter(None, lines))


def _filled(text: str) -> str:
    return "\n".join(
        textwrap.fill(
            line,
            _WIDTH,
            initial_indent="  ",
            subsequent_indent="  ",
            break_long_words=False,
            break_on_hyphens=False,
        )
        for line in text.splitlines()
    )

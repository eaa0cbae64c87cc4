"""An exception as a finding."""

import re
import traceback
from collections.abc import Iterable
from types import CodeType

from covey.diagnostics.check.finding import Finding, Severity, SourceLine
from covey.diagnostics.check.places import Sources, is_users
from covey.diagnostics.check.runnables import Runnable


def uncompilable_finding(error: Exception, name: str, code: CodeType, sources: Sources) -> Finding:
    sources.add(code.co_filename)
    return Finding(
        "exception",
        Severity.ERROR,
        sources.of_function(code),
        name,
        f"{name} will fail once it has enough work to be compiled. {type(error).__name__}: {error}",
        "Change what cannot be compiled, or take away @compiled(lazy=True).",
    )


def error_finding(
    error: Exception, when: str, game: str, sources: Sources, runnables: Iterable[Runnable] = ()
) -> Finding:
    """It lies at the game's innermost line; or else at the system that it names, or in the game."""
    notes = "\n".join(getattr(error, "__notes__", ()))
    blamed = re.search(r"^In the system (.*)\.$", notes, re.MULTILINE)
    system = getattr(error, "_system", None) or (blamed[1] if blamed else None)
    frames = traceback.extract_tb(error.__traceback__)
    places = [SourceLine(game, 1)]
    places += [sources.of_function(a.code) for a in runnables if a.is_users and a.name == system]
    places += [
        SourceLine(f.filename, f.lineno) for f in frames if f.lineno and is_users(f.filename)
    ]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append(SourceLine(error.filename, error.lineno))
    others = "".join(f" {note}" for note in notes.splitlines() if not blamed or note != blamed[0])
    return Finding(
        "exception",
        Severity.ERROR,
        places[-1],
        system,
        f"{system or 'The game'} failed {when}. {type(error).__name__}: {error}{others}",
        "Mend this first, since the check ended here. `covey run --headless` shows the traceback.",
    )

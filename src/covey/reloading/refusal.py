"""Why an edit cannot be taken up, though its code may be right."""

from covey import CoveyError


class ReloadError(CoveyError):
    pass


def needs_restart(cause: str) -> ReloadError:
    return ReloadError(f"{cause}, which a running game cannot follow. Undo that, or restart.")

"""What can go wrong with a recording."""

from covey import CoveyError


class ReplayError(CoveyError):
    """A recording cannot be written or read, or its replay differs from it."""

    def __init__(self, message: str, frame: int | None = None) -> None:
        super().__init__(message)
        self.frame = frame
        """The frame, from 1, in which a difference was found. None for any other cause."""

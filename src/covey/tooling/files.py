"""Gives tools the locking and safe replacing of output files. It is not public."""

from covey.app.output_files import (
    FileInUse,
    Replacement,
    check_replaceable,
    locked,
    write_atomically,
)

__all__ = ["FileInUse", "Replacement", "check_replaceable", "locked", "write_atomically"]

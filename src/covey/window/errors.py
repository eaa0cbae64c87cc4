"""The window's exception."""

from covey import CoveyError


class WindowError(CoveyError):
    """No window can be opened or drawn to. The app can still run without one."""

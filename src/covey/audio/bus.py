"""Buses: one volume for a group of voices."""

from collections.abc import Callable

from covey import external
from covey.audio.ranges import VOLUME

DEFAULT_BUS = "effects"


@external
class Bus:
    """Scales all the voices that play on it. Get one from `audio.bus(name)` or `audio.master`."""

    __slots__ = ("_master", "_muted", "_name", "_on_change", "_volume")

    def __init__(self, name: str, master: "Bus | None", on_change: Callable[[], None]) -> None:
        self._name = name
        self._master = master
        self._on_change = on_change
        self._volume = 1.0
        self._muted = False

    @property
    def volume(self) -> float:
        """The factor by which the bus scales its voices. At 1 they are unchanged."""
        return self._volume

    @volume.setter
    def volume(self, volume: float) -> None:
        self._volume = VOLUME.checked(volume)
        self._on_change()

    @property
    def muted(self) -> bool:
        """The voices of a muted bus run on unheard, and its volume is kept."""
        return self._muted

    @muted.setter
    def muted(self, muted: bool) -> None:
        self._muted = bool(muted)
        self._on_change()

    def __repr__(self) -> str:
        return f"<Bus {self._name!r} at volume {self._volume:g}{', muted' * self._muted}>"

    def _gain(self) -> float:
        above = 1.0 if self._master is None else self._master._gain()
        return 0.0 if self._muted else self._volume * above

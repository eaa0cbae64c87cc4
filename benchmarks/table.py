"""The rows of the table, and their targets."""

from dataclasses import astuple, dataclass

HEADER = "| Work | Covey | Peer | Measured | Target | Met |\n|---|---|---|---|---|---|"


@dataclass(frozen=True)
class Row:
    work: str
    covey: str
    peer: str
    measured: str
    target: str = ""
    met: str = ""

    def __str__(self) -> str:
        return f"| {' | '.join(astuple(self))} |"


def time_ratio(work: str, ours: float, peer: str, theirs: float, at_most: float | None) -> Row:
    """Covey's time as a multiple of the peer's. Times are nanoseconds per entity."""
    ratio = ours / theirs
    cells = (work, _time(ours), f"{peer}: {_time(theirs)}", f"{ratio:.2f}x the time")
    if at_most is None:
        return Row(*cells)
    return Row(*cells, f"at most {at_most:g}x", _verdict(ratio <= at_most))


def speed_up(work: str, ours: float, peer: str, theirs: float, at_least: float) -> Row:
    """How many times faster than the peer Covey is. Times are nanoseconds per entity."""
    ratio = theirs / ours
    cells = (work, _time(ours), f"{peer}: {_time(theirs)}", f"{ratio:.1f}x faster")
    return Row(*cells, f"at least {at_least:g}x", _verdict(ratio >= at_least))


def size(work: str, ours: float, peer: str, theirs: float, at_most: float) -> Row:
    """Sizes are bytes per entity."""
    cells = (work, f"{ours:.1f} bytes", f"{peer}: {theirs:.1f} bytes", f"{ours:.1f} bytes")
    return Row(*cells, f"at most {at_most:g} bytes", _verdict(ours <= at_most))


def _time(nanoseconds: float) -> str:
    return f"{nanoseconds:,.0f} ns" if nanoseconds >= 100 else f"{nanoseconds:.3g} ns"


def _verdict(is_met: bool) -> str:
    return "yes" if is_met else "**no**"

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
    """Covey's time as a multiple of the peer's. Times are nanoseconds."""
    ratio = ours / theirs
    cells = (work, format_time(ours), f"{peer}: {format_time(theirs)}", f"{ratio:.2f}x the time")
    if at_most is None:
        return Row(*cells)
    return Row(*cells, f"at most {at_most:g}x", _verdict(ratio <= at_most))


def speed_up(work: str, ours: float, peer: str, theirs: float, at_least: float | None) -> Row:
    """How many times faster than the peer Covey is. Times are nanoseconds."""
    ratio = theirs / ours
    digits = 2 if ratio < 2 else 1
    cells = (
        work,
        format_time(ours),
        f"{peer}: {format_time(theirs)}",
        f"{ratio:.{digits}f}x faster",
    )
    if at_least is None:
        return Row(*cells)
    return Row(*cells, f"at least {at_least:g}x", _verdict(ratio >= at_least))


def share(work: str, ours: float, peer: str, theirs: float, at_most: float) -> Row:
    """Covey's time as a percentage of the peer's. Times are nanoseconds."""
    ratio = ours / theirs
    cells = (work, format_time(ours), f"{peer}: {format_time(theirs)}", f"{ratio:.2%} of the time")
    return Row(*cells, f"at most {at_most:.0%}", _verdict(ratio <= at_most))


def duration(
    work: str, ours: float, peer: str, theirs: float, nominal: float, ideal: float, within: float
) -> Row:
    """Covey's milliseconds on a clock by which the peer takes `nominal`, which cancels drift."""
    scaled = ours / theirs * nominal
    cells = (
        work,
        format_time(ours),
        f"{peer}: {format_time(theirs)}",
        f"{scaled:.2f} ms of {nominal:g}",
    )
    is_met = abs(scaled - ideal) <= within * ideal
    return Row(*cells, f"within {within:.0%} of {ideal:g} ms", _verdict(is_met))


def growth(work: str, ours: float, smaller: str, before: float, c_growth: float) -> Row:
    """Time per entity against that at a smaller size. It may grow as much as the C loop's does."""
    cells = astuple(time_ratio(work, ours, smaller, before, at_most=None))[:4]
    return Row(*cells, f"at most C's {c_growth:.2f}x", _verdict(ours / before <= c_growth))


def size(work: str, ours: float, peer: str, theirs: float, at_most: float) -> Row:
    """Sizes are bytes per entity."""
    cells = (work, f"{ours:.1f} bytes", f"{peer}: {theirs:.1f} bytes", f"{ours:.1f} bytes")
    return Row(*cells, f"at most {at_most:g} bytes", _verdict(ours <= at_most))


def absent(work: str, reason: str) -> Row:
    return Row(work, "", "absent", reason)


def format_time(nanoseconds: float) -> str:
    if nanoseconds >= 100_000:
        return f"{nanoseconds / 1e6:,.3f} ms"
    return f"{nanoseconds:,.0f} ns" if nanoseconds >= 100 else f"{nanoseconds:.3g} ns"


def _verdict(is_met: bool) -> str:
    return "yes" if is_met else "**no**"

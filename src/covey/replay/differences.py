"""Saying where a replay differs, and no more than is known."""

from covey.replay.environment import current_environment
from covey.replay.fingerprints import ABSENT, changes
from covey.replay.start import RunStart, hash_seed

_MOST_NAMES = 12


def place(frame: int, last_match: int) -> str:
    if last_match >= frame - 1:
        return f"Frame {frame} is the first that differs from the recording."
    known = (
        f"The last checksum to match was in frame {last_match}" if last_match else "None matched"
    )
    return (
        f"Frame {frame} differs from the recording. {known}, so "
        f"the difference began in one of the frames {last_match + 1} to {frame}. To name the very "
        "frame, record with --checksum-every 1."
    )


def types(recorded: dict[str, int], replayed: dict[str, int]) -> list[str]:
    differing = changes(recorded, replayed)
    lines = [] if differing.pop("", None) is None else ["The set of living entities differs."]
    lost = [name for name, digest in differing.items() if digest == ABSENT]
    new = [name for name in differing if recorded.get(name, ABSENT) == ABSENT]
    groups = {
        "Values differ in": [name for name in differing if name not in lost and name not in new],
        "Only the recording has": lost,
        "Only the replay has": new,
    }
    return lines + [f"{title}: {listed(names)}" for title, names in groups.items() if names]


def interrupts(frames: list[int]) -> list[str]:
    if not frames:
        return []
    return [
        f"Ctrl-C cut frame {frames[-1]} of the recorded run short, and a replay runs every frame "
        "whole. Stop the replay before that frame, or play on with --keep-going or check=False."
    ]


def suspects(start: RunStart, systems: list[str]) -> list[str]:
    lines = []
    if gone := sorted(set(start.systems) - set(systems)):
        lines.append(f"The recorded game had systems that this one lacks: {listed(gone)}")
    if new := sorted(set(systems) - set(start.systems)):
        lines.append(f"This game has systems that the recorded one lacked: {listed(new)}")
    elsewhere = environments(start)
    if lines:
        return lines + elsewhere
    lines = elsewhere or [
        "Either the game or its files have changed, or it reads something that is not recorded, "
        "such as the real clock, the random module or a file. See covey.replay.recorded."
    ]
    if start.hash_seed is not None and start.hash_seed != hash_seed():
        lines.append(
            f"If it loops over a set of strings, replay with PYTHONHASHSEED={start.hash_seed}."
        )
    return lines


def environments(start: RunStart) -> list[str]:
    """Say how the recorded run's versions and platform differ from this one's, if they do."""
    then, now = start.environment, current_environment()
    if then is None:
        lines = ["The recording is from an earlier version of Covey."]
    else:
        pairs = {
            "version of Covey": (then.covey, now.covey),
            "platform": (then.platform, now.platform),
            "version of Python": (then.python, now.python),
        }
        lines = [
            f"The recording is from another {what}: {printable(old)}, and this is {new}."
            for what, (old, new) in pairs.items()
            if old != new
        ]
    advice = (
        "That alone can make a replay differ. Replay it where it was recorded, record it again "
        "here, or play on with --keep-going or check=False."
    )
    return [*lines, advice] if lines else []


def listed(names: list[str]) -> str:
    more = f", and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(map(printable, names[:_MOST_NAMES])) + more


def printable(name: str) -> str:
    """A name from a file, made fit for a terminal."""
    return name[:100] if name.isprintable() else ascii(name[:100])

"""Calls that make the frame wait."""

from collections.abc import Iterator

from covey.diagnostics.check.calls import Kind
from covey.diagnostics.check.finding import Finding, counted, warning_if
from covey.diagnostics.check.inspection import Inspection

_IN_BACKGROUND = (
    "Do it on a thread of its own, and look for the result in later frames.",
    "job = pool.submit(work)  # a concurrent.futures.ThreadPoolExecutor\nif job.done(): ...",
)
_ADVICE: dict[Kind, tuple[str, str, str]] = {
    "sleep": (
        "sleeps",
        "Let the frames go on meanwhile: use a Timer, run_if=on_timer(...), or a coroutine.",
        "await wait_seconds(...)  # in a coroutine, from coroutines.start(...)",
    ),
    "file": (
        "uses a file",
        "Read it once, at Startup or through the AssetServer. Write seldom, or at the end.",
        "app.add_systems(Startup, load_once)",
    ),
    "socket": ("waits for the network", *_IN_BACKGROUND),
    "process": ("waits for another program", *_IN_BACKGROUND),
}


class BlockingCalls(Inspection):
    """Only those that recur or are long. It speaks for the sub-apps too."""

    code = "blocking-call"

    def findings(self) -> Iterator[Finding]:
        often = max(self.limits.recurring_frames, self.watch.frames // 10)
        sites = self.watch.spy.sites
        for (place, kind), site in sites.items():
            frames = len(site.frames)
            is_part = kind != "process" and (place, "process") in sites
            if is_part or (frames < often and site.longest < self.limits.long_block):
                continue
            action, fix, example = _ADVICE[kind]
            yield self.finding(
                warning_if(
                    frames >= often or kind != "file"
                ),  # A busy disk is not the game's fault.
                place,
                site.system,
                f"{site.system} {action} here ({site.call}), in {frames:,} of "
                f"{counted(self.watch.frames, 'frame')} and for up to "
                f"{site.longest * 1000:.2f} ms at a time. The whole game stands still meanwhile.",
                fix,
                example,
                frames=frames,
                seconds=site.seconds,
            )

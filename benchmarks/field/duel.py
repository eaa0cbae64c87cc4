"""The workloads, and racing Covey against one peer in one of them."""

import contextlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from benchmarks.field import covey_battle, covey_commands, covey_usual, rules
from benchmarks.race import Contender, race


class Engine(Protocol):
    name: str
    version: str

    def contender(
        self, workload: str, count: int, frames: int
    ) -> AbstractContextManager[Contender]: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Workload:
    title: str
    covey: Callable[[int, int | None], rules.Simulation]
    """Its name is that of the class in every other engine."""
    visits: int = 0
    """A round has enough frames to visit this many entities, and at least one."""
    drift: float = 0.0
    """How far rounding may take engines apart in a frame."""

    @property
    def name(self) -> str:
        return self.covey.__name__

    def frames(self, count: int) -> int:
        # An odd number, or swapping and inverting would be undone when results are compared.
        return self.visits // count | 1


USUAL = (
    Workload("Simple insert", covey_usual.SimpleInsert),
    Workload("Simple iteration", covey_usual.SimpleIteration, 100_000, drift=2e-7),
    Workload("Fragmented iteration", covey_usual.FragmentedIteration, 100_000, drift=2e-7),
    Workload("Heavy compute", covey_usual.HeavyCompute, 5_000, drift=1e-5),
    Workload("Three systems", covey_usual.Schedule, 100_000),
    Workload("Add and remove", covey_commands.AddRemove),
    Workload("Serialisation", covey_usual.Serialisation),
)
BULLET_HELL = Workload("Bullet-hell frame", covey_battle.BulletHell, 10_000)
COMMANDS = (
    Workload("Spawn", covey_commands.Spawn),
    Workload("Despawn", covey_commands.Despawn),
    Workload("Insert, sparse", covey_commands.Insert),
    Workload("Remove, sparse", covey_commands.Remove),
)


@contextlib.contextmanager
def covey_contender(
    workload: Workload, count: int, frames: int, threads: int | None
) -> Iterator[Contender]:
    with contextlib.closing(workload.covey(count, threads)) as simulation:
        frame = simulation.frame

        def run() -> None:
            for _ in range(frames):
                frame()

        yield Contender(
            "Covey", run, lambda: rules.in_order(simulation.result()), simulation.prepare
        )


def duel(
    workload: Workload,
    count: int,
    peer: Engine,
    rounds: int,
    seconds: float,
    threads: tuple[int | None, ...] = (1,),
    frames: int | None = None,
) -> list[float]:
    """The nanoseconds of a frame: Covey's on each number of threads, and then the peer's."""
    frames = frames or workload.frames(count)
    with contextlib.ExitStack() as stack:
        entries = [covey_contender(workload, count, frames, each) for each in threads]
        entries.append(peer.contender(workload.name, count, frames))
        contenders = [stack.enter_context(entry) for entry in entries]
        times = race(contenders, rounds, workload.drift * frames, seconds=seconds)
    return [time / frames for time in times]

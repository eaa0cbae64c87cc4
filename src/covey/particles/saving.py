"""Particles in saves."""

from typing import Any, TypeAlias

import numpy as np

from covey import Entity, World
from covey.particles.emitter import MOST_PARTICLES, ParticleEmitter
from covey.particles.pool import COLUMNS, DIES, EmitterState, ParticlePool, Placement
from covey.particles.simulation import EmitterChecks
from covey.plugin import Rewindable

_Saved: TypeAlias = tuple[tuple[float, float, float, float], Placement, int, bool, bool, bytes]


class Particles(Rewindable):
    """Puts the ParticlePool into saves. Snapshots have it as they have any resource."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.rewind(None)

    def capture(self) -> bool:
        return True

    def rewind(self, captured: bool | None) -> None:
        if captured is None:
            self._world.insert_resource(ParticlePool())
            self._world.insert_resource(EmitterChecks())

    def to_save(self) -> list[tuple[int, _Saved]] | None:
        pool = self._world.resource(ParticlePool)
        return [(entity, _saved(pool, state)) for entity, state in pool.states.items()] or None

    def from_save(self, state: Any) -> None:
        import msgspec  # It is slow to import, and only loading needs it.

        pool = self._world.resource(ParticlePool)
        for entity, saved in msgspec.convert(state, list[tuple[int, _Saved]]):
            if self._world.try_get(Entity(entity), ParticleEmitter) is not None:
                _load(pool, entity, saved)
        pool.list_spans()


def _saved(pool: ParticlePool, state: EmitterState) -> _Saved:
    numbers = state.now, state.time, state.remaining, state.owed
    rows = pool.columns_of(state).astype("<f4").tobytes()
    rows += pool.seeds_of(state).astype("<u4").tobytes()
    return numbers, state.placement, state.asked, state.is_previewed, state.is_local, rows


def _load(pool: ParticlePool, entity: int, saved: _Saved) -> None:
    """Raise ValueError if no emitter can have this state."""
    numbers, placement, asked, is_previewed, is_local, rows = saved
    if not all(0 <= each < 1e15 for each in (*numbers, asked)):
        raise ValueError("A time or a count of particles is out of range.")
    columns = np.frombuffer(rows, "<f4").reshape(COLUMNS + 1, -1)
    count = int(np.count_nonzero(columns[DIES] > np.float32(numbers[0])))
    if count > MOST_PARTICLES:
        raise ValueError("An emitter has too many particles.")
    pool.states[entity] = EmitterState(placement, is_local, is_previewed, count=count, asked=asked)
    state = pool.states[entity]
    state.now, state.time, state.remaining, state.owed = numbers
    pool.reserve(state, columns.shape[1])
    state.rows = columns.shape[1]
    pool.columns_of(state)[:] = columns[:COLUMNS]
    pool.seeds_of(state)[:] = columns[COLUMNS].view("<u4")

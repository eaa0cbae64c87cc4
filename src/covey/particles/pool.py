"""Where particles are kept."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from covey import Array, Resource, f32, field, u32

X, Y, VELOCITY_X, VELOCITY_Y, BORN, DIES, COLUMNS = range(7)
_BLOCK = 512  # rows. Young particles are all alive, so most blocks move as a whole.
Placement: TypeAlias = tuple[float, float, float, float, float, float]
"""A GlobalTransform in the plane: x, y, and then its two axes."""


@dataclass
class EmitterState:
    """What one emitter has done so far, and which rows of the pool have its particles.

    They are in the order of their birth. The dead keep their rows until they are many, so that
    most frames move no row.
    """

    placement: Placement
    is_local: bool
    is_previewed: bool = False
    start: int = 0
    rows: int = 0
    capacity: int = 0
    count: int = 0  # of the living
    now: float = 0.0  # on the clock of BORN and DIES, which is set back now and then
    time: float = 0.0  # for which it has emitted
    remaining: float = 0.0  # until the last particle must have died
    owed: float = 0.0  # how many particles `rate` has asked for
    asked: int = 0  # how many `emit` has
    has_overflowed: bool = False


class ParticlePool(Resource, transient=True):
    """The particles of all emitters, in columns that they share."""

    columns: Array[f32] = field(default_factory=lambda: np.zeros((COLUMNS, 0), np.float32))
    seeds: Array[u32] = field(default_factory=lambda: np.zeros(0, np.uint32))
    """For each particle, the random bits that only drawing needs."""
    end: int = 0  # of the rows that have been given out
    states: dict[int, EmitterState] = field(default_factory=dict)

    # What drawing needs of the states, which a compiled function takes without a copy.
    spans: Array[int] = field(default_factory=lambda: np.zeros((0, 4), np.int64))
    """For each state its entity, `start`, `rows` and `is_local`."""
    clocks: Array[f32] = field(default_factory=lambda: np.zeros(0, np.float32))

    def columns_of(self, state: EmitterState) -> NDArray[np.float32]:
        return self.columns[:, state.start : state.start + state.rows]

    def seeds_of(self, state: EmitterState) -> NDArray[np.uint32]:
        return self.seeds[state.start : state.start + state.rows]

    def living(self, entity: int) -> NDArray[np.float32]:
        """Return a row for each particle: x, y, its velocity's two parts, its age and its life."""
        state = self.states[entity]
        found, now = self.columns_of(state).T, np.float32(state.now)
        found = found[found[:, DIES] > now]
        found[:, DIES] -= found[:, BORN]
        found[:, BORN] = now - found[:, BORN]
        return found

    def reserve(self, state: EmitterState, rows: int) -> None:
        """Make room for an emitter to have so many rows."""
        if rows > state.capacity:
            state.capacity = rows * 3 // 2 + 16
            if self.end + state.capacity <= len(self.seeds):
                self._move(state, self.columns, self.seeds)
            else:
                self.repack(self.reserved() * 5 // 4)

    def reserved(self) -> int:
        return sum(state.capacity for state in self.states.values())

    def repack(self, size: int) -> None:
        """Move all particles to new columns of this size, with no gaps between emitters."""
        columns, seeds = np.zeros((COLUMNS, size), np.float32), np.zeros(size, np.uint32)
        self.end = 0
        for state in self.states.values():
            self._move(state, columns, seeds)
        self.columns, self.seeds = columns, seeds

    def _move(
        self, state: EmitterState, columns: NDArray[np.float32], seeds: NDArray[np.uint32]
    ) -> None:
        start, stop = self.end, self.end + state.rows
        columns[:, start:stop], seeds[start:stop] = self.columns_of(state), self.seeds_of(state)
        state.start, self.end = start, start + state.capacity

    def drop_dead(self, state: EmitterState) -> None:
        """Keep the order of the living, or overlapping particles would flicker."""
        columns, seeds = self.columns_of(state), self.seeds_of(state)
        now, kept = np.float32(state.now), 0
        for start in range(0, state.rows, _BLOCK):
            block, own_seeds = columns[:, start : start + _BLOCK], seeds[start : start + _BLOCK]
            count = 0
            for dies in block[DIES]:
                count += bool(dies > now)
            if count == len(own_seeds):
                columns[:, kept : kept + count], seeds[kept : kept + count] = block, own_seeds
                kept += count
                continue
            for row in range(block.shape[1]):
                for column in range(COLUMNS):
                    columns[column, kept] = block[column, row]
                seeds[kept] = own_seeds[row]
                kept += bool(block[DIES, row] > now)  # Otherwise the next one overwrites it.
        state.rows = kept

    def list_spans(self) -> None:
        """Bring `spans` and `clocks` up to date."""
        if len(self.clocks) != len(self.states):
            self.spans = np.zeros((len(self.states), 4), np.int64)
            self.clocks = np.zeros(len(self.states), np.float32)
        spans, clocks = self.spans, self.clocks
        for at, (entity, state) in enumerate(self.states.items()):
            spans[at, 0], spans[at, 1], spans[at, 2] = entity, state.start, state.rows
            spans[at, 3], clocks[at] = state.is_local, state.now

"""Keeping a swarm for each emitter."""

import cython
from cython import cast, double, p_char, p_double, p_float, p_void, pointer, size_t
from cython.cimports.covey.ecs.core.layout import Columns, Matches, Rows
from cython.cimports.covey.particles.core.particles import Place
from cython.cimports.libc.math import isfinite
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t

if not cython.compiled:
    from .swarm import Swarm

# The private fields of one ParticleEmitter, in their order. Writing them stamps no change, since
# the simulation and drawing both read an emitter again when it has one.
State = cython.struct(
    time=p_double,
    remaining=p_double,
    asked=pointer[int32_t],
    count=pointer[int32_t],
    has_started=p_char,
)


@cython.final
@cython.cclass
class Swarms:
    by_entity = cython.declare(dict, visibility="readonly")
    """It has None for an emitter whose values are wrong."""
    state_leaf: cython.int
    most: int64_t
    # For the length of a frame:
    delta: double
    is_playing: cython.bint

    def __cinit__(self, state_leaf: cython.int, most: int64_t):
        self.by_entity, self.state_leaf, self.most = {}, state_leaf, most

    def copy(self) -> object:
        other: Swarms = Swarms(self.state_leaf, self.most)
        swarm: Swarm
        for entity, swarm in self.by_entity.items():
            other.by_entity[entity] = None if swarm is None else swarm.copy()
        return other

    def advance(
        self,
        matches: size_t,
        since: uint32_t,
        delta: double,
        is_playing: cython.bint,
        settings_of: object,
        complain: object,
    ) -> list:
        """Take the Matches of (ParticleEmitter, GlobalTransform). Returns what is to be despawned.

        `settings_of` gives an entity's Settings, or None.
        """
        self.delta, self.is_playing = delta, is_playing
        tables: pointer[Matches] = cast(pointer[Matches], matches)
        present: dict = {}
        finished: list = []
        number: int64_t
        row: int64_t
        for number in range(tables.count):
            match: pointer[p_void] = tables.pointers + number * tables.stride
            rows: pointer[Rows] = cast(pointer[Rows], match[0])
            own: pointer[Columns] = cast(pointer[Columns], match[1])
            for row in range(rows.count):
                entity: object = rows.entities[row]
                state: State = state_in(own, self.state_leaf, row)
                place: Place = place_in(cast(pointer[Columns], match[2]), row)
                if not isfinite(place.x + place.y + place.a + place.b + place.c + place.d):
                    complain(entity, "Its position, rotation and scale must be finite.")
                    state.count[0] = 0
                    continue
                swarm: Swarm = self.by_entity.get(entity)
                is_new: cython.bint = entity not in self.by_entity or not state.has_started[0]
                is_new |= swarm is not None and is_playing and swarm.is_previewed
                if is_new or own.changed[row] > since:
                    swarm = self.set_up(
                        None if is_new else swarm, settings_of(entity), state, place
                    )
                    self.by_entity[entity] = swarm  # Ctrl-C may come before the loop ends.
                present[entity] = swarm
                if swarm is None:
                    continue
                if self.step(swarm, state, place):
                    finished.append(entity)
                if swarm.has_overflowed:
                    swarm.has_overflowed = False
                    complain(entity, f"It has {self.most:,} particles, and waits for some to die.")
        self.by_entity = present
        return finished

    @cython.cfunc
    def set_up(self, swarm: Swarm | None, settings: object, state: State, place: Place) -> Swarm:
        """A new swarm runs up to the emitter's time, as if the emitter had always stood here."""
        state.has_started[0] = True
        if settings is None:
            state.count[0] = state.asked[0] = 0
            return None
        if swarm is not None and swarm.settings.local == settings["local"]:
            swarm.settings = settings
            return swarm
        swarm = Swarm()
        swarm.settings, swarm.most, swarm.after = settings, self.most, place
        if 0 < state.time[0] < 1e9:
            swarm.step(state.time[0], place, 0)
            swarm.time, swarm.remaining = state.time[0], state.remaining[0]
        else:
            swarm.step(swarm.settings.prewarm, place, 0)
            swarm.remaining = max(swarm.remaining, state.remaining[0])
        return swarm

    @cython.cfunc
    def step(self, swarm: Swarm, state: State, place: Place) -> cython.bint:
        """Returns whether to despawn the emitter. A preview plays such an effect again instead."""
        swarm.step(self.delta, place, state.asked[0])
        state.asked[0], state.count[0] = 0, swarm.count
        is_done: cython.bint = swarm.settings.despawn and swarm.is_over()
        if self.is_playing:
            state.time[0], state.remaining[0] = swarm.time, swarm.remaining
            return is_done
        swarm.is_previewed = True
        if is_done:
            swarm.time = swarm.owed = 0
        return False


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def state_in(own: pointer[Columns], first: cython.int, row: int64_t) -> State:
    return State(
        cast(p_double, own.leaves[first]) + row,
        cast(p_double, own.leaves[first + 1]) + row,
        cast(pointer[int32_t], own.leaves[first + 2]) + row,
        cast(pointer[int32_t], own.leaves[first + 3]) + row,
        own.leaves[first + 4] + row,
    )


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def place_in(placed: pointer[Columns], row: int64_t) -> Place:
    leaves: pointer[p_float] = cast(pointer[p_float], placed.leaves)
    return Place(
        leaves[0][row],
        leaves[1][row],
        leaves[3][row],
        leaves[4][row],
        leaves[6][row],
        leaves[7][row],
    )

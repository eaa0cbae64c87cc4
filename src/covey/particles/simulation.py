"""The systems that check emitters and play them."""

import math

from covey import (
    Changed,
    Commands,
    Entity,
    Mode,
    Mut,
    Query,
    Res,
    ResMut,
    Resource,
    Time,
    World,
    compiled,
    external,
    field,
    is_changed,
)
from covey.particles.checks import can_simulate, check, most_at_once
from covey.particles.emitter import MOST_PARTICLES, ParticleEmitter
from covey.particles.pool import EmitterState, ParticlePool
from covey.particles.stepping import is_over, step
from covey.plugin import set_untracked
from covey.render.drawing import ErrorReporter
from covey.transform import GlobalTransform

_NOT_FINITE = "Its position, rotation and scale must be finite."
_FULL = f"It has {MOST_PARTICLES:,} particles, and waits for some to die."


@external
class ParticleLog:
    """Logs each rule that an emitter breaks once, however often the world is rewound."""

    def __init__(self) -> None:
        self.errors = ErrorReporter()

    def report(self, entity: int, problem: str) -> None:
        rule = problem.partition(", but")[0]  # A wrong value may differ in every frame.
        self.errors.report(f"The ParticleEmitter of {Entity(entity)} is stopped. {problem}", rule)


class EmitterChecks(Resource, transient=True):
    """What has been found wrong with emitters."""

    has_begun: bool = False
    most_expected: int = 0  # particles, of the emitters that changed in one frame
    rejected: set[int] = field(default_factory=set)
    unreported: list[tuple[int, str]] = field(default_factory=list)


def check_emitters(
    emitters: Query[tuple[Entity, ParticleEmitter]],
    changed: Query[tuple[Entity, ParticleEmitter], Changed[ParticleEmitter]],
    checks: ResMut[EmitterChecks],
    pool: ResMut[ParticlePool],
    log: ResMut[ParticleLog],
) -> None:
    """Log the mistakes in changed emitters. Compiled code cannot read their object fields."""
    if checks.has_begun and not len(changed):
        return
    expected = 0
    for entity, emitter in changed if checks.has_begun else emitters:
        try:
            check(emitter)
        except ValueError as error:
            checks.rejected.add(entity)
            log.report(entity, str(error))
        else:
            checks.rejected.discard(entity)
            expected += int(most_at_once(emitter)) + emitter._asked
    checks.has_begun = True
    if checks.rejected:
        checks.rejected = {each for each in checks.rejected if Entity(each) in emitters}
    # A large pool has simulate_particles compiled before all those particles are born.
    if min(expected, MOST_PARTICLES) > max(checks.most_expected, len(pool.seeds)):
        checks.most_expected = min(expected, MOST_PARTICLES)
        pool.repack(checks.most_expected)


def has_particles(emitters: Query[ParticleEmitter], pool: Res[ParticlePool]) -> bool:
    return len(emitters) > 0 or len(pool.clocks) > 0


@compiled(lazy=True)
def simulate_particles(
    emitters: Query[tuple[Entity, Mut[ParticleEmitter], GlobalTransform]],
    pool: ResMut[ParticlePool],
    checks: ResMut[EmitterChecks],
    time: Res[Time],
    mode: Res[Mode],
    commands: Commands,
) -> None:
    """In PostUpdate: move particles, emit new ones, and despawn the effects that are over."""
    is_playing, states, playing = mode is Mode.PLAY, pool.states, 0
    for entity, emitter, placed in emitters:
        x_axis, y_axis = placed.x_axis, placed.y_axis
        placement = placed.x, placed.y, x_axis.x, x_axis.y, y_axis.x, y_axis.y
        state, seed = states.get(entity), emitter.seed or int(entity)
        is_placed = math.isfinite(sum(placement))
        may_differ = state is None or is_changed(emitter)
        if not is_placed or entity in checks.rejected or (may_differ and not can_simulate(emitter)):
            set_untracked(emitter, _count=0)
            if is_placed:
                set_untracked(emitter, _asked=0, _has_started=True)
            else:
                checks.unreported.append((entity, _NOT_FINITE))
            states.pop(entity, None)
            continue
        if (
            state is None
            or not emitter._has_started
            or state.is_local != emitter.local
            or (is_playing and state.is_previewed)
        ):
            # It runs up to the emitter's time, as if the emitter had always stood here.
            states[entity] = EmitterState(placement, emitter.local)
            state, resumes = states[entity], 0 < emitter._time < 1e9
            seconds = emitter._time if resumes else emitter.prewarm
            step(pool, state, emitter, seed, placement, seconds, 0)
            if resumes:
                state.time, state.remaining = emitter._time, emitter._remaining
            else:
                state.remaining = max(state.remaining, emitter._remaining)

        step(pool, state, emitter, seed, placement, time.delta, emitter._asked)
        set_untracked(emitter, _count=state.count, _asked=0, _has_started=True)
        playing += 1
        if state.has_overflowed:
            state.has_overflowed = False
            checks.unreported.append((entity, _FULL))
        is_done = emitter.despawn and is_over(state, emitter)
        if is_playing:
            set_untracked(emitter, _time=state.time, _remaining=state.remaining)
            if is_done:
                commands.despawn(entity)
        else:
            state.is_previewed = True
            if is_done:  # A preview plays the effect again.
                state.time = state.owed = 0.0

    if playing < len(states):
        for gone in [each for each in states if Entity(each) not in emitters]:
            del states[gone]
        if pool.reserved() < len(pool.seeds) // 4:
            pool.repack(pool.reserved() * 2)
    pool.list_spans()
    if checks.unreported:
        commands.run(_report)


def _report(world: World) -> None:
    unreported = world.resource(EmitterChecks).unreported
    for entity, problem in unreported:
        world.resource(ParticleLog).report(entity, problem)
    unreported.clear()

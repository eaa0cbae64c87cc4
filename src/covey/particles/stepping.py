"""One step of one emitter: its particles age and move, and new ones are born."""

import math

import numpy as np

from covey.particles.emitter import MOST_PARTICLES, EmitterShape, ParticleEmitter
from covey.particles.motion import direction, flight, split_mix, uniform
from covey.particles.pool import BORN, DIES, EmitterState, ParticlePool, Placement

# Sixty deltas of 1/60 must emit a second's particles, whichever way their sum rounds.
_ALLOWANCE = 1e-7
_LATEST = 64  # Later times would be too coarse as float32.
_BY_RATE, _BY_BURST, _BY_EMIT = range(3)
_F = np.float32


def step(
    pool: ParticlePool,
    state: EmitterState,
    emitter: ParticleEmitter,
    seed: int,
    placement: Placement,
    delta: float,
    asked: int,
) -> None:
    """Let time pass, in which the emitter moves to `placement`. Then emit `asked` more."""
    state.remaining = max(state.remaining - delta, 0.0)
    _age(pool, state, emitter, delta)
    longest = emitter.life * (1 + emitter.life_variation)

    def emit(series: int, first: int, last: int, age: float, gap: float) -> None:
        key = split_mix(split_mix(seed, 1), series)
        _emit(pool, state, emitter, placement, delta, key, first, last, age, gap)

    if emitter.emitting and delta > 0:
        start, rate, interval = state.time, emitter.rate, emitter.burst_interval
        time = state.time = start + delta
        stop = min(time, emitter.duration) if emitter.duration else time
        earliest = max(start, time - longest)  # Older ones are dead, so a long step is no slower.
        if rate > 0 and stop > start:
            first = math.ceil(state.owed + (earliest - start) * rate - _ALLOWANCE)
            age = delta - (first - state.owed) / rate
            state.owed += (stop - start) * rate
            emit(_BY_RATE, first, math.ceil(state.owed - _ALLOWANCE), age, 1 / rate)
            state.remaining = max(state.remaining, longest - (time - stop))
        if emitter.burst > 0:
            first, last = 0, int(earliest == 0)
            if interval > 0:
                first = math.ceil(earliest / interval - _ALLOWANCE)
                last = math.ceil(stop / interval - _ALLOWANCE)
            for number in range(first, last):
                age = time - number * interval
                emit(_BY_BURST, number * emitter.burst, (number + 1) * emitter.burst, age, 0.0)
                state.remaining = max(state.remaining, longest - age)
    if asked > 0:
        emit(_BY_EMIT, state.asked, state.asked + asked, 0.0, 0.0)
        state.asked += asked
        state.remaining = max(state.remaining, longest)
    state.placement = placement


def is_over(state: EmitterState, emitter: ParticleEmitter) -> bool:
    """Return whether the emitter has nothing more to emit, and all its particles must be dead."""
    has_burst = emitter.burst > 0 and (emitter.burst_interval > 0 or state.time == 0)
    has_time = emitter.duration == 0 or state.time < emitter.duration
    goes_on = emitter.emitting and (emitter.rate > 0 or has_burst) and has_time
    return state.remaining <= _ALLOWANCE and not goes_on


def _age(pool: ParticlePool, state: EmitterState, emitter: ParticleEmitter, delta: float) -> None:
    columns = pool.columns_of(state)
    state.now += delta
    if state.now > _LATEST:
        columns[BORN] -= _F(state.now)
        columns[DIES] -= _F(state.now)
        state.now = 0.0
    kept, gained, fallen = flight(emitter.drag, delta)
    fall_x, fall_y = fallen * emitter.gravity.x, fallen * emitter.gravity.y
    gain_x, gain_y = gained * emitter.gravity.x, gained * emitter.gravity.y
    xs, ys, velocities_x, velocities_y, _, deaths = columns
    now, count = _F(state.now), 0
    for row in range(len(xs)):
        across, along = velocities_x[row], velocities_y[row]
        xs[row] += across * gained + fall_x
        ys[row] += along * gained + fall_y
        velocities_x[row], velocities_y[row] = across * kept + gain_x, along * kept + gain_y
        count += bool(deaths[row] > now)
    state.count = count
    if state.rows - state.count > state.count // 4:
        pool.drop_dead(state)


def _emit(
    pool: ParticlePool,
    state: EmitterState,
    emitter: ParticleEmitter,
    placement: Placement,
    delta: float,
    key: int,
    first: int,
    last: int,
    oldest: float,
    gap: float,
) -> None:
    """Add the particles with these numbers. Each is `gap` younger than the one before it.

    A particle's random numbers depend only on the key and its number.
    """
    if state.count + last - first > MOST_PARTICLES:
        last, state.has_overflowed = first + MOST_PARTICLES - state.count, True
    pool.reserve(state, state.rows + last - first)
    columns, seeds, row = pool.columns, pool.seeds, state.start + state.rows
    now, before, share = state.now, state.placement, 1 / delta if delta > 0 else 0.0
    life, gravity = _F(emitter.life), emitter.gravity
    for number in range(first, last):
        bits, more = split_mix(key, 2 * number), split_mix(key, 2 * number + 1)
        age = max(oldest - (number - first) * gap, 0.0)
        born = _F(now - age)
        dies = born + life + life * emitter.life_variation * uniform(bits, 0)
        if not dies > _F(now):
            continue
        x, y, across, along = _launch(emitter, bits, more)
        if not emitter.local:  # It starts from where the emitter was at its birth.
            at_x, at_y, a, b, c, d = _between(placement, before, _F(age * share))
            x, y = at_x + a * x + c * y, at_y + b * x + d * y
            across, along = a * across + c * along, b * across + d * along
        kept, gained, fallen = flight(emitter.drag, age)
        particle = (
            x + across * gained + fallen * gravity.x,
            y + along * gained + fallen * gravity.y,
            across * kept + gained * gravity.x,
            along * kept + gained * gravity.y,
            born,
            dies,
        )
        for column, value in enumerate(particle):
            columns[column, row] = value
        seeds[row] = more >> 32
        row += 1
    added = row - state.start - state.rows
    state.rows += added
    state.count += added


def _launch(
    emitter: ParticleEmitter, bits: int, more: int
) -> tuple[_F, _F, np.float64, np.float64]:
    """Return a new particle's position and velocity, in the emitter's space."""
    x, y, (width, height) = uniform(more, 0), uniform(more, 1), emitter.area
    if emitter.shape is not EmitterShape.BOX:
        is_ring = emitter.shape is EmitterShape.RING
        radius = _F(1.0 if is_ring else math.sqrt((y + 1) / 2))
        cos, sin = direction(float(x * math.pi))
        x, y = radius * cos, radius * sin
    x, y, angle = x * width, y * height, _F(emitter.direction)
    if emitter.outward:
        angle = _F(math.atan2(y, x)) if width or height else uniform(bits, 3) * math.pi
    angle += uniform(bits, 1) * emitter.spread / 2
    speed = _F(emitter.speed)
    speed += speed * emitter.speed_variation * uniform(bits, 2)
    cos, sin = direction(float(angle))
    return x / 2, y / 2, np.float64(speed * cos), np.float64(speed * sin)


def _between(one: Placement, other: Placement, share: _F) -> tuple[_F, _F, _F, _F, _F, _F]:
    def mix(part: int) -> _F:
        return one[part] + (_F(other[part]) - one[part]) * share

    return mix(0), mix(1), mix(2), mix(3), mix(4), mix(5)

"""The particles of one emitter, in columns and in the order of their birth."""

import cython
import numpy as np
from cython import address, cast, double, p_float, pointer, size_t
from cython.cimports.covey.particles.core.particles import Column, Flight, Place, Settings, Shape
from cython.cimports.libc.math import atan2f, ceil, cosf, sinf, sqrtf
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t, uint64_t
from cython.cimports.libc.string import memmove

if not cython.compiled:
    from .motion import between, flight_of, fly, mixed, swing

# Sixty deltas of 1/60 must give off a second's particles, whichever way their sum rounds.
ALLOWANCE = cython.declare(double, 1e-7)
LATEST = cython.declare(double, 64)  # Later times would be too coarse as f32.
PI = cython.declare(cython.float, 3.14159265358979)


@cython.final
@cython.cclass
class Swarm:
    """The dead keep their rows until they are many, so that most frames move no row."""

    count = cython.declare(int64_t, visibility="readonly")
    rows: int64_t
    capacity: int64_t
    array: object
    data: p_float
    settings: Settings
    most: int64_t
    has_overflowed: cython.bint
    is_previewed: cython.bint
    now: double  # on the clock of BORN and DIES
    time: double  # for which it has emitted
    remaining: double  # until the last particle must have died
    owed: double  # how many particles `rate` has asked for
    asked: int64_t  # how many `emit` has
    before: Place  # of the emitter, as this step began
    after: Place

    def living(self) -> object:
        """A row for each particle: x, y, its velocity's two parts, its age and its life."""
        if self.rows == 0:
            return np.zeros((0, 6), np.float32)
        now = np.float32(self.now)
        found = self.array[: Column.LUCK, : self.rows].T
        found = found[found[:, Column.DIES] > now]
        found[:, Column.DIES] -= found[:, Column.BORN]
        found[:, Column.BORN] = now - found[:, Column.BORN]
        return found

    def state(self) -> tuple:
        """What `of_state` takes. Of the settings, it has only the space of the particles."""
        numbers = self.now, self.time, self.remaining, self.owed
        place = self.after.x, self.after.y, self.after.a, self.after.b, self.after.c, self.after.d
        rows = self.array[:, : self.rows].astype("<f4").tobytes() if self.rows else b""
        return numbers, place, self.asked, self.is_previewed, self.settings.local, rows

    @staticmethod
    def of_state(state: tuple, settings: dict, most: int64_t) -> object:
        """Raises ValueError if the state is not one that a swarm can have."""
        numbers, place, asked, is_previewed, is_local, rows = state
        if not (np.min((*numbers, asked)) >= 0 and np.max((*numbers, asked)) < 1e15):
            raise ValueError("A time or a count of particles is out of range.")
        swarm: Swarm = Swarm()
        swarm.now, swarm.time, swarm.remaining, swarm.owed = numbers
        swarm.after = Place(place[0], place[1], place[2], place[3], place[4], place[5])
        swarm.settings, swarm.most = settings | {"local": is_local}, most
        swarm.asked, swarm.is_previewed = asked, is_previewed
        swarm.array = np.frombuffer(rows, "<f4").reshape(Column.COLUMN_COUNT, -1)
        swarm.rows = swarm.array.shape[1]
        swarm.resize(swarm.rows)
        swarm.count = np.count_nonzero(swarm.array[Column.DIES] > np.float32(swarm.now))
        if swarm.count > most:
            raise ValueError("An emitter has too many particles.")
        return swarm

    @cython.cfunc
    def copy(self) -> object:
        other: Swarm = Swarm()
        other.count, other.rows, other.array = self.count, self.rows, self.array
        other.settings, other.most, other.after = self.settings, self.most, self.after
        other.now, other.time, other.remaining = self.now, self.time, self.remaining
        other.owed, other.asked, other.is_previewed = self.owed, self.asked, self.is_previewed
        other.resize(self.rows)
        return other

    @cython.cfunc
    def resize(self, capacity: int64_t) -> cython.int:
        array = np.empty((Column.COLUMN_COUNT, capacity), np.float32)
        if self.rows:
            array[:, : self.rows] = self.array[:, : self.rows]
        self.array, self.capacity = array, capacity
        self.data = cast(p_float, cast(size_t, array.ctypes.data))
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def column(self, which: cython.int) -> p_float:
        return self.data + which * self.capacity

    @cython.cfunc
    @cython.exceptval(check=False)
    def is_over(self) -> cython.bint:
        own: pointer[Settings] = address(self.settings)
        goes_on: cython.bint = own.rate > 0 or (
            own.burst > 0 and (own.burst_interval > 0 or self.time == 0)
        )
        has_time: cython.bint = own.duration == 0 or self.time < own.duration
        return self.remaining <= ALLOWANCE and not (own.emitting and goes_on and has_time)

    @cython.cfunc
    def step(self, delta: double, place: Place, asked: int64_t) -> cython.int:
        own: pointer[Settings] = address(self.settings)
        self.before, self.after = self.after, place
        self.remaining = max(self.remaining - delta, 0)
        self.age(delta)
        if own.emitting and delta > 0:
            self.give_off(delta)
        if asked > 0:
            self.bear(2, self.asked, self.asked + asked, 0, 0, 0)
            self.asked += asked
            self.remaining = max(self.remaining, own.life * (1.0 + own.life_variation))
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def age(self, delta: double) -> cython.void:
        own: pointer[Settings] = address(self.settings)
        born, dies = self.column(Column.BORN), self.column(Column.DIES)
        rows: int64_t = self.rows
        at: int64_t
        self.now += delta
        now: cython.float = self.now
        if self.now > LATEST:
            for at in range(rows):
                born[at] -= now
                dies[at] -= now
            self.now = now = 0
        count: int32_t = 0
        for at in range(rows):
            count += dies[at] > now
        self.count = count
        if rows - count > count // 4:
            self.drop_dead(now)
        flight: Flight = flight_of(own.drag, delta)
        fly(self.column(Column.X), self.column(Column.VELOCITY_X), self.rows, flight, own.gravity_x)
        fly(self.column(Column.Y), self.column(Column.VELOCITY_Y), self.rows, flight, own.gravity_y)

    @cython.cfunc
    @cython.exceptval(check=False)
    def drop_dead(self, now: cython.float) -> cython.void:
        """It keeps their order, or overlapping particles would flicker."""
        alive = cython.declare(int32_t[1024])
        dies: p_float = self.column(Column.DIES)
        kept: int64_t = 0
        start: int64_t
        at: int64_t
        which: cython.int
        for start in range(0, self.rows, 1024):
            count: int64_t = 0
            rows: int64_t = min(self.rows - start, 1024)
            for at in range(rows):
                alive[count] = at
                count += dies[start + at] > now
            for which in range(cast(cython.int, Column.COLUMN_COUNT)):
                words: pointer[uint32_t] = cast(pointer[uint32_t], self.column(which))
                if count == rows:
                    memmove(words + kept, words + start, 4 * count)
                else:
                    for at in range(count):
                        words[kept + at] = words[start + alive[at]]
            kept += count
        self.rows = kept

    @cython.cfunc
    def give_off(self, delta: double) -> cython.int:
        """Those that would be dead already are passed over, so a long step is no slower."""
        own: pointer[Settings] = address(self.settings)
        start: double = self.time
        self.time += delta
        stop: double = self.time if own.duration == 0 else min(self.time, own.duration)
        longest: double = own.life * (1.0 + own.life_variation)
        earliest: double = max(start, self.time - longest)
        first: int64_t
        last: int64_t
        if own.rate > 0 and stop > start:
            first = cast(int64_t, ceil(self.owed + (earliest - start) * own.rate - ALLOWANCE))
            age: double = delta - (first - self.owed) / own.rate
            self.owed += (stop - start) * own.rate
            last = cast(int64_t, ceil(self.owed - ALLOWANCE))
            self.bear(0, first, last, age, 1 / own.rate, delta)
            self.remaining = max(self.remaining, longest - (self.time - stop))
        if own.burst > 0:
            first, last = 0, earliest == 0
            if own.burst_interval > 0:
                first = cast(int64_t, ceil(earliest / own.burst_interval - ALLOWANCE))
                last = cast(int64_t, ceil(stop / own.burst_interval - ALLOWANCE))
            number: int64_t
            for number in range(first, last):
                age = self.time - number * own.burst_interval
                self.bear(1, number * own.burst, (number + 1) * own.burst, age, 0, delta)
                self.remaining = max(self.remaining, longest - age)
        return 0

    @cython.cfunc
    def bear(
        self,
        series: int64_t,
        first: int64_t,
        last: int64_t,
        age: double,
        gap: double,
        delta: double,
    ) -> cython.int:
        """Add the particles with these numbers. Each is `gap` younger than the one before it.

        A particle's random numbers depend only on the seed, its series and its number.
        """
        if self.count + last - first > self.most:
            last, self.has_overflowed = first + self.most - self.count, True
        if self.rows + last - first > self.capacity:
            self.resize((self.rows + last - first) * 3 // 2 + 16)
        key: uint64_t = mixed(mixed(self.settings.seed, 1), series)
        share: double = 1 / delta if delta > 0 else 0
        number: int64_t
        for number in range(first, last):
            own_age: double = max(age - (number - first) * gap, 0)
            self.add(mixed(key, 2 * number), mixed(key, 2 * number + 1), own_age, own_age * share)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def add(self, bits: uint64_t, more: uint64_t, age: double, back: cython.float) -> cython.void:
        """It is born where the emitter was, `back` of the way through the step from its end."""
        own: pointer[Settings] = address(self.settings)
        born: cython.float = self.now - age
        dies: cython.float = born + own.life + own.life * own.life_variation * swing(bits, 0)
        if not dies > cast(cython.float, self.now):
            return
        x: cython.float = swing(more, 0)
        y: cython.float = swing(more, 1)
        if own.shape != Shape.IN_BOX:
            radius: cython.float = 1 if own.shape == Shape.ON_RING else sqrtf((y + 1) / 2)
            x, y = radius * cosf(PI * x), radius * sinf(PI * x)
        angle: cython.float = own.direction
        if own.outward:
            is_point: cython.bint = own.width == 0 and own.height == 0
            angle = PI * swing(bits, 3) if is_point else atan2f(y * own.height, x * own.width)
        x, y = x * own.width / 2, y * own.height / 2
        angle += own.spread * swing(bits, 1) / 2
        speed: cython.float = own.speed + own.speed * own.speed_variation * swing(bits, 2)
        across, along = speed * cosf(angle), speed * sinf(angle)
        if not own.local:
            at: Place = between(address(self.after), address(self.before), back)
            x, y = at.x + at.a * x + at.c * y, at.y + at.b * x + at.d * y
            across, along = at.a * across + at.c * along, at.b * across + at.d * along
        flight: Flight = flight_of(own.drag, age)
        row: int64_t = self.rows
        self.column(Column.X)[row] = x + across * flight.gained + own.gravity_x * flight.fallen
        self.column(Column.Y)[row] = y + along * flight.gained + own.gravity_y * flight.fallen
        self.column(Column.VELOCITY_X)[row] = across * flight.kept + own.gravity_x * flight.gained
        self.column(Column.VELOCITY_Y)[row] = along * flight.kept + own.gravity_y * flight.gained
        self.column(Column.BORN)[row], self.column(Column.DIES)[row] = born, dies
        cast(pointer[uint32_t], self.column(Column.LUCK))[row] = more >> 32
        self.rows, self.count = row + 1, self.count + 1

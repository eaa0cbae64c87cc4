"""How particles fly, and their random numbers."""

import cython
from cython import cast, double, p_float, pointer
from cython.cimports.covey.particles.core.particles import Flight, Place
from cython.cimports.libc.math import expm1
from cython.cimports.libc.stdint import int32_t, int64_t, uint64_t


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def flight_of(drag: double, seconds: double) -> Flight:
    """It is the exact solution, so that a path does not depend on the frame rate."""
    z: double = drag * seconds
    second: double  # (exp(-z) - 1 + z) / z**2, whose terms cancel where z is small
    if z < 0.2:
        second = 1.0 / 2 - z * (1.0 / 6 - z * (1.0 / 24 - z * (1.0 / 120 - z * (1.0 / 720))))
        first: double = 1 - z * second
    else:
        first = -expm1(-z) / z
        second = (1 - first) / z
    return Flight(1 - z * first, seconds * first, seconds * seconds * second)


@cython.cfunc
@cython.exceptval(check=False)
def fly(
    positions: p_float, velocities: p_float, count: int64_t, flight: Flight, gravity: cython.float
) -> cython.void:
    """Along one axis."""
    kept, gained = flight.kept, flight.gained
    fall: cython.float = flight.fallen * gravity
    gain: cython.float = flight.gained * gravity
    at: int64_t
    for at in range(count):
        velocity: cython.float = velocities[at]
        positions[at] += velocity * gained + fall
        velocities[at] = velocity * kept + gain


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def mixed(key: uint64_t, number: uint64_t) -> uint64_t:
    """The output of SplitMix64 that has this number."""
    bits: uint64_t = key + number * cast(uint64_t, 0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> 30) * cast(uint64_t, 0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> 27) * cast(uint64_t, 0x94D049BB133111EB)
    return bits ^ bits >> 31


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def swing(bits: uint64_t, which: cython.int) -> cython.float:
    """One of the four numbers between -1 and 1 that the bits hold."""
    whole: cython.float = 2 * cast(int32_t, bits >> 16 * which & 0xFFFF) - 0xFFFF
    return whole * cast(cython.float, 1.0 / 0x10000)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def between(one: pointer[Place], other: pointer[Place], share: cython.float) -> Place:
    return Place(
        one.x + (other.x - one.x) * share,
        one.y + (other.y - one.y) * share,
        one.a + (other.a - one.a) * share,
        one.b + (other.b - one.b) * share,
        one.c + (other.c - one.c) * share,
        one.d + (other.d - one.d) * share,
    )

"""Distances and sweeps between hulls, which queries and characters share."""

import cython
from cython import address, double, pointer
from cython.cimports.covey.physics.core.chipmunk import Bounds, Vec
from cython.cimports.covey.physics.core.layout import Gap, Hull
from cython.cimports.libc.math import INFINITY, sqrt


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def vec(x: double, y: double) -> Vec:
    made = cython.declare(Vec)
    made.x, made.y = x, y
    return made


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def along(start: Vec, direction: Vec, amount: double) -> Vec:
    return vec(start.x + direction.x * amount, start.y + direction.y * amount)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def minus(a: Vec, b: Vec) -> Vec:
    return vec(a.x - b.x, a.y - b.y)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def dot(a: Vec, b: Vec) -> double:
    return a.x * b.x + a.y * b.y


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def velocity_at(arm: Vec, velocity: Vec, spin: double) -> Vec:
    """Of the point that is `arm` from a body's centre of mass."""
    return along(velocity, vec(-arm.y, arm.x), spin)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_same(a: Vec, b: Vec) -> cython.bint:
    return a.x == b.x and a.y == b.y


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def cross(a: Vec, b: Vec) -> double:
    return a.x * b.y - a.y * b.x


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def scaled(a: Vec, factor: double) -> Vec:
    return vec(a.x * factor, a.y * factor)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def length_of(a: Vec) -> double:
    return sqrt(dot(a, a))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def turned(a: Vec, turn: Vec) -> Vec:
    """`turn` is the cosine and the sine of an angle."""
    return vec(a.x * turn.x - a.y * turn.y, a.x * turn.y + a.y * turn.x)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def turned_back(a: Vec, turn: Vec) -> Vec:
    return turned(a, vec(turn.x, -turn.y))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def meet(a: Bounds, b: Bounds) -> cython.bint:
    return (a.left <= b.right) & (b.left <= a.right) & (a.bottom <= b.top) & (b.bottom <= a.top)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def include(
    bounds: pointer[Bounds], hull: pointer[Hull], shift: Vec, margin: double
) -> cython.void:
    margin += hull.radius
    for at in range(hull.count):
        point: Vec = along(hull.points[at], shift, 1)
        bounds.left = min(bounds.left, point.x - margin)
        bounds.bottom = min(bounds.bottom, point.y - margin)
        bounds.right = max(bounds.right, point.x + margin)
        bounds.top = max(bounds.top, point.y + margin)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def no_bounds() -> Bounds:
    return Bounds(INFINITY, INFINITY, -INFINITY, -INFINITY)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def face_normal(hull: pointer[Hull], at: cython.int) -> Vec:
    edge: Vec = minus(hull.points[(at + 1) % hull.count], hull.points[at])
    length: double = sqrt(dot(edge, edge))
    return vec(edge.y / length, -edge.x / length)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def nearest_face_normal(hull: pointer[Hull], normal: Vec) -> Vec:
    best: Vec = face_normal(hull, 0)
    at: cython.int
    for at in range(1, hull.count):
        if dot(face_normal(hull, at), normal) > dot(best, normal):
            best = face_normal(hull, at)
    return best


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def middle_of(hull: pointer[Hull]) -> Vec:
    middle: Vec = vec(0, 0)
    for at in range(hull.count):
        middle = along(middle, hull.points[at], 1.0 / hull.count)
    return middle


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def inradius_of(hull: pointer[Hull]) -> double:
    """Of a circle about its middle that fits inside."""
    middle: Vec = middle_of(hull)
    least: double = INFINITY if hull.count > 2 else 0
    at: cython.int
    for at in range(hull.count if hull.count > 2 else 0):
        least = min(least, dot(minus(hull.points[at], middle), face_normal(hull, at)))
    return least + hull.radius


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def distance_to(point: Vec, obstacle: pointer[Hull]) -> double:
    probe: Hull = Hull(address(point), 1, 0)
    return gap_between(address(probe), vec(0, 0), obstacle).distance


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def try_faces(
    gap: pointer[Gap], hull: pointer[Hull], other: pointer[Hull], shift: Vec, sign: double
) -> cython.void:
    """Keep the face of `hull` that the shifted `other` is furthest out from."""
    faces: cython.int = 0 if hull.count == 1 else 4 if hull.count == 2 else hull.count
    face: cython.int
    for face in range(faces):
        at: cython.int = face % hull.count
        normal: Vec = face_normal(hull, at)
        if face >= hull.count:  # The ends of a segment.
            normal = vec(normal.y, -normal.x)
        base: Vec = minus(hull.points[at], shift)
        least: double = INFINITY
        for point in range(other.count):
            least = min(least, dot(minus(other.points[point], base), normal))
        if least > gap.distance:
            gap.distance, gap.normal = least, vec(normal.x * sign, normal.y * sign)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def nearest_on(hull: pointer[Hull], point: Vec) -> Gap:
    """The nearest point of the outline, without the radius. The distance is squared."""
    best = cython.declare(Gap)
    best.distance, best.point, best.corner = INFINITY, point, -1
    at: cython.int
    for at in range(hull.count):
        after: cython.int = (at + 1) % hull.count
        edge: Vec = minus(hull.points[after], hull.points[at])
        reach: double = dot(minus(point, hull.points[at]), edge)
        corner: cython.int = at if reach <= 0 else after if reach >= dot(edge, edge) else -1
        on: Vec = (
            along(hull.points[at], edge, reach / dot(edge, edge))
            if corner < 0
            else (hull.points[corner])
        )
        away: Vec = minus(point, on)
        if dot(away, away) < best.distance:
            best.distance, best.point, best.corner = dot(away, away), on, corner
    best.normal = minus(point, best.point)
    return best


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def gap_between(hull: pointer[Hull], shift: Vec, obstacle: pointer[Hull]) -> Gap:
    """The distance is negative for an overlap, which the normal is the shortest way out of."""
    gap = cython.declare(Gap)
    gap.distance, gap.normal = -INFINITY, vec(0, 1)
    try_faces(address(gap), obstacle, hull, shift, 1)
    try_faces(address(gap), hull, obstacle, vec(-shift.x, -shift.y), -1)
    near: Gap = nearest_on(obstacle, along(hull.points[0], shift, 1))
    other: Gap
    at: cython.int
    for at in range(1, hull.count):
        other = nearest_on(obstacle, along(hull.points[at], shift, 1))
        if other.distance < near.distance:
            near = other
    for at in range(obstacle.count if hull.count > 1 else 0):
        other = nearest_on(hull, minus(obstacle.points[at], shift))
        if other.distance < near.distance:
            near.distance, near.point, near.corner = other.distance, obstacle.points[at], at
            near.normal = vec(-other.normal.x, -other.normal.y)
    if gap.distance > 0 or gap.distance == -INFINITY:
        distance: double = sqrt(near.distance)
        if distance > 0 and distance > gap.distance + 1e-9:  # From corner to corner.
            gap.normal = vec(near.normal.x / distance, near.normal.y / distance)
        gap.distance = distance
    gap.distance -= hull.radius + obstacle.radius
    gap.point, gap.corner = along(near.point, gap.normal, obstacle.radius), near.corner
    return gap


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def sweep(
    hull: pointer[Hull],
    shift: Vec,
    motion: Vec,
    obstacle: pointer[Hull],
    keep: double,
    gap: pointer[Gap],
) -> double:
    """The share of the motion after which the distance is down to `keep`, or infinity.

    `gap` comes as that at the start, and leaves as that at the hit. The distance is a convex
    function of the share, so Newton's method never passes the hit.
    """
    parallel: double = 1e-9 * sqrt(dot(motion, motion))
    fraction: double = 0
    if -dot(motion, gap.normal) <= parallel:
        return INFINITY
    for _ in range(64):
        if gap.distance <= keep + 1e-7:
            return fraction
        approach: double = -dot(motion, gap.normal)
        if approach <= parallel:
            break
        fraction += (gap.distance - keep) / approach
        if fraction > 1:
            break
        before: Vec = gap.normal
        gap[0] = gap_between(hull, along(shift, motion, fraction), obstacle)
        if gap.distance <= keep + 1e-7 and -dot(motion, gap.normal) <= parallel:
            gap.normal = before  # Right on a corner, the face that it came to is the one.
    return INFINITY

"""Contacts with the corners and faces that a neighbouring piece hides.

The library meets each convex piece alone, so a floor of boxes has a corner at every seam. Such a
contact is made again against the piece's open faces, as if the floor were whole. Dropping it would
not do: a corner that lands right on a seam has no other contact.
"""

import cython
from cython import address, double, pointer
from cython.cimports.covey.physics.core.chipmunk import Arbiter, Bounds, ContactPoint, Vec
from cython.cimports.covey.physics.core.layout import (
    CHARACTER,
    DYNAMIC,
    Engine,
    Hull,
    Piece,
)
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.string import memset

if not cython.compiled:
    from .contacts import SHALLOW
    from .geometry import (
        along,
        distance_to,
        dot,
        face_normal,
        length_of,
        middle_of,
        minus,
        nearest_face_normal,
        scaled,
        vec,
    )
    from .index import find_pieces, found_at
    from .nodes import SKIN, can_meet, hull_of

WIDEST_SEAM = cython.declare(double, 0.05)
ROUNDING = cython.declare(double, 0.005)

# Where a piece has sunk into a face. The points are the ends of the stretch of the face that it
# covers, the deeper first. The second counts as a contact only if it is sunk there too.
Manifold = cython.struct(count=cython.int, normal=Vec, points=Vec[2], depths=double[2])


@cython.cfunc
@cython.exceptval(check=False)
def is_hidden(
    engine: pointer[Engine],
    piece: pointer[Piece],
    mover: pointer[Piece],
    point: Vec,
    normal: Vec,
    is_on_face: cython.bint,
) -> cython.bint:
    """Whether a neighbour covers this point of a face, or stands out past it along the normal."""
    near: double = ROUNDING if is_on_face else WIDEST_SEAM
    probe: Vec = along(point, normal, WIDEST_SEAM if is_on_face else 0)
    around: Bounds = Bounds(probe.x - near, probe.y - near, probe.x + near, probe.y + near)
    is_loose: cython.bint = piece.node.kind == DYNAMIC
    find_pieces(engine, around, is_loose or engine.has_kinematic)
    for each in range(engine.found.count):
        other: pointer[Piece] = found_at(engine, each)
        if other.node != piece.node and (is_loose or other.node.kind == DYNAMIC):
            continue
        if other == piece or other.node.role == CHARACTER or not can_meet(mover, other):
            continue
        if other.is_sensor or other.is_one_way > piece.is_one_way:
            continue
        hull: pointer[Hull] = hull_of(other)
        if distance_to(probe, hull) < near:
            for at in range(hull.count):
                if (
                    is_on_face
                    or dot(minus(hull.points[at], point), normal) + hull.radius > ROUNDING
                ):
                    return True
    return False


@cython.cfunc
@cython.exceptval(check=False)
def is_ghost(
    engine: pointer[Engine],
    arbiter: pointer[Arbiter],
    piece: pointer[Piece],
    mover: pointer[Piece],
) -> cython.bint:
    """A contact with a face needs one open point. With a corner, all must be open."""
    is_first: cython.bint = arbiter.first_shape == piece.shape
    normal: Vec = scaled(arbiter.normal, 1 if is_first else -1)
    is_on_face: cython.bint = dot(nearest_face_normal(hull_of(piece), normal), normal) > 1 - 1e-9
    for at in range(arbiter.count):
        arm: Vec = arbiter.points[at].first if is_first else arbiter.points[at].second
        point: Vec = along(piece.node.body.centre, arm, 1)
        if is_hidden(engine, piece, mover, point, normal, is_on_face) != is_on_face:
            return not is_on_face
    return is_on_face


@cython.cfunc
@cython.exceptval(check=False)
def sunk_into(
    hull: pointer[Hull], face: cython.int, mover: pointer[Hull], skin: double
) -> Manifold:
    """Clip the mover's edge that lies most against the face to the face's length."""
    found = cython.declare(Manifold)
    normal: Vec = face_normal(hull, face)
    memset(address(found), 0, cython.sizeof(Manifold))
    found.normal = normal
    tangent: Vec = vec(-normal.y, normal.x)
    base: Vec = along(hull.points[face], normal, hull.radius)
    length: double = length_of(minus(hull.points[(face + 1) % hull.count], hull.points[face]))
    edge: cython.int = 0
    at: cython.int
    for at in range(1, mover.count):
        if dot(face_normal(mover, at), normal) < dot(face_normal(mover, edge), normal):
            edge = at
    ends = cython.declare(Vec[2])  # How far along the face, and how deep.
    for at in range(2):
        offset: Vec = minus(mover.points[(edge + at) % mover.count], base)
        ends[at] = vec(dot(offset, tangent), mover.radius + skin - dot(offset, normal))
    if max(ends[0].x, ends[1].x) < 0 or min(ends[0].x, ends[1].x) > length:
        return found
    whole: Vec = minus(ends[1], ends[0])
    for at in range(2):
        x: double = min(max(ends[at].x, 0), length)
        if x != ends[at].x:
            ends[at] = along(ends[at], whole, (x - ends[at].x) / whole.x)
    if ends[1].y > ends[0].y:
        ends[0], ends[1] = ends[1], ends[0]
    found.count = min((ends[0].y >= 0) + (ends[1].y >= 0), mover.count)
    if ends[1].y < 0 <= ends[0].y:
        ends[1] = along(ends[1], whole, -ends[1].y / whole.y)
    # Off the very ends of the face, where a neighbour's height is a matter of rounding.
    margin: double = min(WIDEST_SEAM, length / 2) if mover.count > 1 else 0
    for at in range(2):
        found.points[at] = along(base, tangent, min(max(ends[at].x, margin), length - margin))
        found.depths[at] = ends[at].y
    return found


@cython.cfunc
@cython.exceptval(check=False)
def meet_open_face(
    engine: pointer[Engine],
    arbiter: pointer[Arbiter],
    piece: pointer[Piece],
    mover: pointer[Piece],
) -> cython.bint:
    """Make the contact that of the open face with the least overlap. False if it is no contact."""
    hull: pointer[Hull] = hull_of(piece)
    middle: Vec = middle_of(hull_of(mover))
    is_inside: cython.bint = distance_to(middle, hull) < 0
    skin: double = 2 * SKIN if mover.node.role == CHARACTER else 0
    best = cython.declare(Manifold)
    best.count, best.depths[0] = 0, INFINITY if is_inside else max(SHALLOW, mover.inradius)
    face: cython.int
    for face in range(hull.count):
        found: Manifold = sunk_into(hull, face, hull_of(mover), skin)
        if not found.count or found.depths[0] >= best.depths[0]:
            continue
        if is_inside or dot(minus(middle, found.points[0]), found.normal) >= 0:
            for at in range(2):
                if not is_hidden(engine, piece, mover, found.points[at], found.normal, True):
                    best = found
                    break
    if not best.count:
        return is_inside  # Deep in a wall, any way out is better than none.
    is_first: cython.bint = arbiter.first_shape == piece.shape
    arbiter.normal = scaled(best.normal, 1 if is_first else -1)
    arbiter.count = min(arbiter.count, best.count)  # The library has made room for no more.
    for at in range(arbiter.count):
        own: Vec = minus(best.points[at], piece.node.body.centre)
        sunk: Vec = along(best.points[at], best.normal, -best.depths[at])
        other: Vec = minus(sunk, mover.node.body.centre)
        point: pointer[ContactPoint] = arbiter.points + at
        point.first, point.second = own if is_first else other, other if is_first else own
        point.features = at + 1
    return True


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def has_seams(piece: pointer[Piece]) -> cython.bint:
    """The pieces of a dynamic body have no neighbours but each other."""
    if piece.node.kind == DYNAMIC and piece.node.piece_count == 1:
        return False
    return piece.hull.count > 1 and piece.node.role != CHARACTER


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def survives_seams(
    engine: pointer[Engine], arbiter: pointer[Arbiter], a: pointer[Piece], b: pointer[Piece]
) -> cython.bint:
    """Mend the contact if it is with a seam of either piece. False if it is no contact at all."""
    if has_seams(b) and is_ghost(engine, arbiter, b, a):
        return meet_open_face(engine, arbiter, b, a)
    if has_seams(a) and is_ghost(engine, arbiter, a, b):
        return meet_open_face(engine, arbiter, a, b)
    return True

"""When two pieces that move and turn during a step first meet."""

import cython
from cython import address, cast, double, pointer, sizeof
from cython.cimports.covey.physics.core.chipmunk import Body, Bounds, Vec
from cython.cimports.covey.physics.core.layout import Engine, Gap, Hull, Node, Path, Piece
from cython.cimports.libc.math import INFINITY, cos, fabs, sin, sqrt

if not cython.compiled:
    from .geometry import (
        along,
        cross,
        dot,
        gap_between,
        length_of,
        minus,
        turned,
        turned_back,
        vec,
    )
    from .lists import make_room
    from .nodes import local_hull

# Two pieces on their paths. `gap` is in the space of the obstacle's body, as of the last look.
Encounter = cython.struct(
    engine=pointer[Engine],
    mover=pointer[Piece],
    obstacle=pointer[Piece],
    path=Path,
    obstacle_path=Path,
    gap=Gap,
)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def path_of(node: pointer[Node]) -> Path:
    body: pointer[Body] = node.body
    return node.path if node.is_stepped else Path(body.centre, body.x_axis, vec(0, 0), 0)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def goes_anywhere(path: pointer[Path]) -> cython.bint:
    return path.shift.x != 0 or path.shift.y != 0 or path.angle != 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def turn_along(path: pointer[Path], share: double) -> Vec:
    angle: double = path.angle * share
    return turned(path.turn, vec(cos(angle), sin(angle))) if angle else path.turn


@cython.cfunc
@cython.exceptval(check=False)
def swept_bounds(piece: pointer[Piece], way: double) -> Bounds:
    """Of all its path. `way` is 1 while it is at the start of that, and -1 at the end."""
    path: Path = path_of(piece.node)
    margin: double = min(fabs(path.angle), 2) * piece.node.reach
    x: double = path.shift.x * way
    y: double = path.shift.y * way
    now: Bounds = piece.bounds
    return Bounds(
        now.left + min(x, 0) - margin,
        now.bottom + min(y, 0) - margin,
        now.right + max(x, 0) + margin,
        now.top + max(y, 0) + margin,
    )


@cython.cfunc
@cython.exceptval(check=False)
def encounter_of(engine: pointer[Engine], a: pointer[Piece], b: pointer[Piece]) -> Encounter:
    made = cython.declare(Encounter)
    made.engine, made.mover, made.obstacle = engine, a, b
    made.path, made.obstacle_path = path_of(a.node), path_of(b.node)
    return made


@cython.cfunc
@cython.exceptval(check=False)
def look_ahead(of: pointer[Encounter], share: double, distance: double) -> double:
    """Set `gap` to that after this share of the step. Returns a further share that is safe.

    Within that, no point of the mover can come closer than `distance` along the gap's normal.
    """
    own: Hull = local_hull(of.mover)
    obstacle: Hull = local_hull(of.obstacle)
    if not make_room(of.engine, address(of.engine.points), own.count, sizeof(Vec)):
        of.gap.distance = INFINITY
        return INFINITY
    a: pointer[Path] = address(of.path)
    b: pointer[Path] = address(of.obstacle_path)
    frame: Vec = turn_along(b, share)
    turn: Vec = turned_back(turn_along(a, share), frame)
    speed: Vec = turned_back(minus(a.shift, b.shift), frame)
    apart: Vec = along(turned_back(minus(a.centre, b.centre), frame), speed, share)
    centre: Vec = along(apart, of.obstacle.node.body.local_centre, 1)
    hull: Hull = Hull(cast(pointer[Vec], of.engine.points.items), own.count, own.radius)
    for at in range(own.count):
        arm: Vec = minus(own.points[at], of.mover.node.body.local_centre)
        hull.points[at] = along(centre, turned(arm, turn), 1)
    of.gap = gap_between(address(hull), vec(0, 0), address(obstacle))
    normal: Vec = of.gap.normal
    spin: double = a.angle - b.angle
    # The greatest acceleration of any point, as seen from the turning obstacle.
    curve: double = spin * spin * of.mover.node.reach
    curve += b.angle * b.angle * (length_of(apart) + length_of(speed))
    curve += 2 * fabs(b.angle) * length_of(speed)
    lowest: double = INFINITY
    for at in range(hull.count):
        lowest = min(lowest, dot(hull.points[at], normal))
    safe: double = INFINITY
    for at in range(hull.count):
        room: double = max(of.gap.distance - distance + dot(hull.points[at], normal) - lowest, 0)
        approach: double = b.angle * cross(apart, normal) - dot(speed, normal)
        approach -= spin * cross(minus(hull.points[at], centre), normal)
        closing: double = approach + sqrt(approach * approach + 2 * curve * room)
        if closing > 0:
            safe = min(safe, 2 * room / closing)
    return safe


@cython.cfunc
@cython.exceptval(check=False)
def time_of_impact(of: pointer[Encounter], distance: double) -> double:
    """The share of the step after which the gap is down to `distance`, or infinity."""
    share: double = 0
    for _ in range(64):
        safe: double = look_ahead(of, share, distance)
        if of.gap.distance <= distance + 1e-3:
            break
        share += safe
        if share >= 1:
            return INFINITY
    return share


@cython.cfunc
@cython.exceptval(check=False)
def gap_after(of: pointer[Encounter], share: double) -> double:
    look_ahead(of, share, 0)
    return of.gap.distance


@cython.cfunc
@cython.exceptval(check=False)
def gap_in_world(of: pointer[Encounter], share: double) -> Gap:
    path: pointer[Path] = address(of.obstacle_path)
    turn: Vec = turn_along(path, share)
    gap: Gap = of.gap
    arm: Vec = turned(minus(gap.point, of.obstacle.node.body.local_centre), turn)
    gap.point = along(along(path.centre, path.shift, share), arm, 1)
    gap.normal = turned(gap.normal, turn)
    return gap

"""Fast bodies: stopping them where they hit something, and reporting what they cross.

A body is fast if it goes more than half its inradius in a step, so two that are not cannot pass
through each other. One that is stopped is left just inside the obstacle, where the next step finds
an ordinary contact.
"""

import cython
from cython import address, cast, double, pointer, sizeof
from cython.cimports.covey.physics.core.chipmunk import Bounds, Vec
from cython.cimports.covey.physics.core.layout import (
    CHARACTER,
    DYNAMIC,
    STATIC,
    Engine,
    Gap,
    List,
    Node,
    Pair,
    Path,
    Piece,
    SweptPiece,
)
from cython.cimports.libc.math import INFINITY, cos, fabs, sin
from cython.cimports.libc.stdlib import qsort

if not cython.compiled:
    from .contacts import LEAST_UP, note_touch
    from .geometry import along, cross, dot, length_of, meet, minus, scaled, turned, vec
    from .impact import (
        Encounter,
        encounter_of,
        gap_after,
        gap_in_world,
        goes_anywhere,
        path_of,
        swept_bounds,
        time_of_impact,
    )
    from .index import find_pieces, found_at
    from .lists import Constant, node_at, push_item
    from .nodes import are_solid, can_meet, is_awake
    from .pairs import compare_pairs, pair_of
    from .ties import pass_through

# A hit that would go this much deeper than the body's contacts do stops it, at the lesser depth.
# Resting bodies overlap by less than the first, so that they glide over seams.
GRAZE = cython.declare(double, 0.5)
TOUCH = cython.declare(double, 0.1)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_stopped_by(node: pointer[Node], obstacle: pointer[Node]) -> cython.bint:
    if not is_awake(node):
        return False
    return obstacle.kind != DYNAMIC or node.is_bullet or (obstacle.is_bullet and obstacle.is_asleep)


@cython.cfunc
@cython.exceptval(check=False)
def can_cross(a: pointer[Piece], b: pointer[Piece]) -> cython.bint:
    """Whether the two report their contact, and nothing keeps them apart."""
    if not are_solid(a, b):
        return True
    if not (a.interest or b.interest) or a.is_one_way or b.is_one_way:
        return False
    if a.node.role == CHARACTER and b.node.kind == STATIC:
        return False
    return a.node.kind != DYNAMIC and b.node.kind != DYNAMIC


@cython.cfunc
@cython.exceptval(check=False)
def note_swept_pair(
    engine: pointer[Engine], a: pointer[Piece], b: pointer[Piece], has_moved: cython.bint
) -> cython.void:
    if has_moved:
        is_wanted: cython.bint = can_cross(a, b)
    else:
        is_wanted = is_stopped_by(a.node, b.node) or is_stopped_by(b.node, a.node)
        is_wanted &= are_solid(a, b)
    if is_wanted and can_meet(a, b) and not pass_through(engine, a.node, b.node):
        pair: Pair = pair_of(a, b)
        push_item(engine, address(engine.swept_pairs), address(pair), sizeof(Pair))


@cython.cfunc
@cython.exceptval(check=False)
def is_beside_path(node: pointer[Node], other: pointer[Piece]) -> cython.bint:
    """Most of what is in the bounds of a long diagonal path is far from the path itself."""
    box: Bounds = other.bounds
    way: Vec = node.path.shift
    middle: Vec = vec((box.left + box.right) / 2, (box.bottom + box.top) / 2)
    half: double = ((box.right - box.left) * fabs(way.y) + (box.top - box.bottom) * fabs(way.x)) / 2
    off: double = fabs(cross(way, minus(middle, node.path.centre)))
    return not other.node.is_stepped and off > half + node.extent * length_of(way)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def by_left_side(one: Constant, other: Constant) -> cython.int:
    a: double = cast(pointer[SweptPiece], one).bounds.left
    b: double = cast(pointer[SweptPiece], other).bounds.left
    return (a > b) - (a < b)


@cython.cfunc
@cython.exceptval(check=False)
def sweep_through_trees(
    engine: pointer[Engine], nodes: pointer[List], has_moved: cython.bint
) -> cython.bint:
    """Add to `swept` the pieces that are fast or special. Returns whether any is special.

    Two pieces that both move matter to each other only if one is special. Before the move, that is
    what can stop a body. After it, that is what reports its contacts.
    """
    has_special: cython.bint = False
    swept = cython.declare(SweptPiece)
    for at in range(nodes.count):
        node: pointer[Node] = node_at(nodes, at)
        if not node.is_in_moving_index or node.is_absent:
            continue
        travel: double = length_of(node.path.shift) + fabs(node.path.angle) * node.reach
        can_be_fast: cython.bint = node.is_stepped and (has_moved or node.role != CHARACTER)
        swept.is_fast = can_be_fast and travel > node.thinnest / 2
        for each in range(node.piece_count):
            own: pointer[Piece] = node.pieces + each
            stops_bodies: cython.bint = node.kind != DYNAMIC or node.is_bullet
            swept.is_special = own.interest != 0 if has_moved else stops_bodies
            if not (swept.is_fast or swept.is_special) or (own.is_sensor and not has_moved):
                continue
            swept.bounds, swept.piece = swept_bounds(own, -1 if has_moved else 1), own
            push_item(engine, address(engine.swept), address(swept), sizeof(SweptPiece))
            has_special |= swept.is_special
            if swept.is_fast:
                find_pieces(engine, swept.bounds, swept.is_special)
                for other in range(engine.found.count):
                    if not is_beside_path(node, found_at(engine, other)):
                        note_swept_pair(engine, own, found_at(engine, other), has_moved)
    return has_special


@cython.cfunc
@cython.exceptval(check=False)
def sweep_through_each_other(engine: pointer[Engine], has_moved: cython.bint) -> cython.void:
    """The trees cannot tell of two paths that cross far from where either begins."""
    swept: pointer[SweptPiece] = cast(pointer[SweptPiece], engine.swept.items)
    end: pointer[SweptPiece] = swept + engine.swept.count
    qsort(swept, engine.swept.count, sizeof(SweptPiece), by_left_side)
    while swept < end:
        other: pointer[SweptPiece] = swept + 1
        while other < end and other.bounds.left <= swept.bounds.right:
            if (swept.is_special | other.is_special) & (swept.is_fast | other.is_fast):
                if meet(swept.bounds, other.bounds):
                    note_swept_pair(engine, swept.piece, other.piece, has_moved)
            other += 1
        swept += 1


@cython.cfunc
@cython.exceptval(check=False)
def find_swept_pairs(engine: pointer[Engine], has_moved: cython.bint) -> cython.void:
    """Fill `swept_pairs`, in order. A pair may be there more than once."""
    engine.swept.count = engine.swept_pairs.count = 0
    has_special: cython.bint = sweep_through_trees(engine, address(engine.stepped), has_moved)
    has_special |= sweep_through_trees(engine, address(engine.characters), has_moved)
    for at in range(engine.swept.count if has_special else 0):
        if cast(pointer[SweptPiece], engine.swept.items)[at].is_fast:
            sweep_through_each_other(engine, has_moved)
            break
    if engine.swept_pairs.count:
        qsort(engine.swept_pairs.items, engine.swept_pairs.count, sizeof(Pair), compare_pairs)


@cython.cfunc
@cython.exceptval(check=False)
def path_as_obstacle(obstacle: pointer[Node], node: pointer[Node]) -> Path:
    """A character stops by itself at what it walks into, so only its retreat counts."""
    path: Path = path_of(obstacle)
    if obstacle.role == CHARACTER and dot(path.shift, node.path.shift) <= 0:
        path.shift = vec(0, 0)
    return path


@cython.cfunc
@cython.exceptval(check=False)
def try_stopping(engine: pointer[Engine], a: pointer[Piece], b: pointer[Piece]) -> cython.void:
    """Make `b` the obstacle of `a`'s body, if it is the first that the body hits."""
    node: pointer[Node] = a.node
    encounter: Encounter = encounter_of(engine, a, b)
    encounter.obstacle_path = path_as_obstacle(b.node, node)
    of: pointer[Encounter] = address(encounter)
    overlap: double = -gap_after(of, 0)
    is_inside: cython.bint = overlap >= node.thickest + b.inradius
    if is_inside or (overlap > 0 and (a.is_one_way or b.is_one_way)):
        return
    # Going in along a seam, it overlaps neither side by more than its own inradius.
    most: double = node.thickest / 2
    depth: double = max(min(GRAZE + max(node.depth, overlap), most), overlap + 0.01)
    share: double = time_of_impact(of, -depth)
    touch: double = min(TOUCH, depth / 2)
    if share < 1 and overlap <= 0:
        share = min(share, time_of_impact(of, -touch))
    if share < node.stop:
        gap: Gap = gap_in_world(of, share)
        if (b.is_one_way and gap.normal.y < LEAST_UP) or (
            a.is_one_way and -gap.normal.y < LEAST_UP
        ):
            return
        # Without this, a body that is pressed on would sink a little further in each step.
        sunk: double = min(max(-gap.distance - touch, 0), GRAZE, most)
        node.stop, node.obstacle, node.way_out = share, b.node, scaled(gap.normal, sunk)


@cython.cfunc
@cython.exceptval(check=False)
def stop_at_obstacle(engine: pointer[Engine], node: pointer[Node]) -> cython.bint:
    """Shorten its path. It goes along with an obstacle that moves, and then returns True."""
    share: double = node.stop
    path: pointer[Path] = address(node.path)
    other: Path = path_as_obstacle(node.obstacle, node)
    if is_awake(node.obstacle) and node.obstacle.is_bullet:  # That stops at the same time.
        other.shift, other.angle = vec(0, 0), 0
    if not node.is_supported:  # Or each bounce would gain the gravity of the time that it lost.
        unspent: double = node.gravity_scale * engine.delta * (1 - share)
        node.body.velocity = along(node.body.velocity, engine.gravity, -unspent)
    path.shift, path.angle = along(node.way_out, path.shift, share), path.angle * share
    node.stop, node.obstacle = 1, cython.NULL
    if not goes_anywhere(address(other)):
        return False
    angle: double = other.angle * (1 - share)
    arm: Vec = minus(along(path.centre, path.shift, 1), along(other.centre, other.shift, share))
    end: Vec = along(
        along(other.centre, other.shift, 1), turned(arm, vec(cos(angle), sin(angle))), 1
    )
    path.shift, path.angle = minus(end, path.centre), path.angle + angle
    return True


@cython.cfunc
@cython.exceptval(check=False)
def stop_at_scenery(engine: pointer[Engine], node: pointer[Node]) -> cython.void:
    """What is static has the last word, so that nothing is carried through a wall."""
    node.is_supported = True
    for at in range(node.piece_count):
        own: pointer[Piece] = node.pieces + at
        find_pieces(engine, swept_bounds(own, 1), False)
        for each in range(engine.found.count):
            other: pointer[Piece] = found_at(engine, each)
            if other.node.kind == STATIC and are_solid(own, other) and can_meet(own, other):
                if not pass_through(engine, node, other.node):
                    try_stopping(engine, own, other)
    if node.obstacle:
        stop_at_obstacle(engine, node)


@cython.cfunc
@cython.exceptval(check=False)
def stop_fast_bodies(engine: pointer[Engine]) -> cython.void:
    """Bullets meet dynamic bodies in a second round, once the paths of those are settled."""
    node: pointer[Node]
    for at in range(engine.stepped.count):
        node = node_at(address(engine.stepped), at)
        node.stop, node.obstacle = 1, cython.NULL
    find_swept_pairs(engine, False)
    for turn in range(2 if engine.swept_pairs.count else 0):
        for at in range(engine.swept_pairs.count):
            pair: pointer[Pair] = cast(pointer[Pair], engine.swept_pairs.items) + at
            a: pointer[Piece] = pair.first
            b: pointer[Piece] = pair.second
            if (is_awake(a.node) and is_awake(b.node)) == turn:
                if is_stopped_by(a.node, b.node):
                    try_stopping(engine, a, b)
                if is_stopped_by(b.node, a.node):
                    try_stopping(engine, b, a)
        for at in range(engine.stepped.count):
            node = node_at(address(engine.stepped), at)
            if node.obstacle and stop_at_obstacle(engine, node):
                stop_at_scenery(engine, node)


@cython.cfunc
@cython.exceptval(check=False)
def note_crossings(engine: pointer[Engine]) -> cython.void:
    """Add a touch for each reported pair that has met and parted again within this step."""
    if not engine.interest_count:
        return
    find_swept_pairs(engine, True)
    for at in range(engine.swept_pairs.count):
        pair: pointer[Pair] = cast(pointer[Pair], engine.swept_pairs.items) + at
        encounter: Encounter = encounter_of(engine, pair.first, pair.second)
        of: pointer[Encounter] = address(encounter)
        if gap_after(of, 0) < 0 or gap_after(of, 1) < 0:  # This step or the next finds it.
            continue
        share: double = time_of_impact(of, -0.01)
        if share < INFINITY and of.gap.distance < 0:
            gap: Gap = gap_in_world(of, share)
            note_touch(engine, pair.second, pair.first, gap.point, gap.normal, cython.NULL)

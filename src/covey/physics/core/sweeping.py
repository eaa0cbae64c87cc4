"""The pairs of pieces that a fast body may bring together in the middle of a step.

A body is fast if it goes more than half its inradius in a step, so two that are not cannot pass
through each other. Pairs are found twice: before the move for stopping bodies, and after it for
reporting what they have crossed.
"""

import cython
from cython import address, cast, double, pointer, sizeof
from cython.cimports.covey.physics.core.chipmunk import Bounds, Vec
from cython.cimports.covey.physics.core.layout import (
    CHARACTER,
    DYNAMIC,
    KINEMATIC,
    RIGID,
    STATIC,
    Engine,
    Gap,
    List,
    Node,
    Pair,
    Piece,
    SweptPiece,
)
from cython.cimports.libc.math import INFINITY, fabs
from cython.cimports.libc.stdlib import qsort

if not cython.compiled:
    from .contacts import note_touch
    from .geometry import cross, length_of, meet, minus, vec
    from .impact import (
        Encounter,
        encounter_of,
        gap_after,
        gap_in_world,
        swept_bounds,
        time_of_impact,
    )
    from .index import find_pieces, found_at
    from .lists import Constant, node_at, push_item
    from .nodes import are_solid, can_meet, is_awake
    from .pairs import compare_pairs, pair_of
    from .ties import pass_through


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_stopped_by(node: pointer[Node], obstacle: pointer[Node]) -> cython.bint:
    if not is_awake(node):
        return False
    return obstacle.kind != DYNAMIC or node.is_bullet or (obstacle.is_bullet and obstacle.is_asleep)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_shoved_by(node: pointer[Node], obstacle: pointer[Node]) -> cython.bint:
    return node.role == CHARACTER and obstacle.role == RIGID and obstacle.kind == KINEMATIC


@cython.cfunc
@cython.exceptval(check=False)
def can_collide(engine: pointer[Engine], a: pointer[Piece], b: pointer[Piece]) -> cython.bint:
    if a.node.ground == b.entity or b.node.ground == a.entity:
        return False
    return are_solid(a, b) and can_meet(a, b) and not pass_through(engine, a.node, b.node)


@cython.cfunc
@cython.exceptval(check=False)
def can_cross(engine: pointer[Engine], a: pointer[Piece], b: pointer[Piece]) -> cython.bint:
    """Whether the two report their contact, and nothing keeps them apart."""
    if not (a.interest or b.interest) or not can_meet(a, b) or pass_through(engine, a.node, b.node):
        return False
    if not are_solid(a, b):
        return True
    if a.is_one_way or b.is_one_way or (a.node.role == CHARACTER and b.node.kind == STATIC):
        return False
    return a.node.kind != DYNAMIC and b.node.kind != DYNAMIC


@cython.cfunc
@cython.exceptval(check=False)
def note_swept_pair(
    engine: pointer[Engine], a: pointer[Piece], b: pointer[Piece], has_moved: cython.bint
) -> cython.void:
    if has_moved:
        is_wanted: cython.bint = can_cross(engine, a, b)
    else:
        is_wanted = is_stopped_by(a.node, b.node) or is_stopped_by(b.node, a.node)
        is_wanted |= is_shoved_by(a.node, b.node) or is_shoved_by(b.node, a.node)
        is_wanted = is_wanted and can_collide(engine, a, b)
    if is_wanted:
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
@cython.inline
@cython.exceptval(check=False)
def is_fast(node: pointer[Node], has_moved: cython.bint) -> cython.bint:
    """So is a body that is being pressed into something, however slowly."""
    if not node.is_stepped or (node.role == CHARACTER and not has_moved):
        return False
    travel: double = length_of(node.path.shift) + fabs(node.path.angle) * node.reach
    return travel > node.thinnest / 2 or node.depth > max(node.thickest / 2, 0.5)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_special(piece: pointer[Piece], has_moved: cython.bint) -> cython.bint:
    """Two pieces that both move matter to each other only if one is this."""
    if has_moved:
        return piece.interest != 0
    return not piece.is_sensor and (piece.node.kind != DYNAMIC or piece.node.is_bullet)


@cython.cfunc
@cython.exceptval(check=False)
def sweep_through_fixed(
    engine: pointer[Engine], nodes: pointer[List], has_moved: cython.bint
) -> cython.int:
    """Returns a bit for whether any piece is fast, and a second for whether any is special."""
    seen: cython.int = 0
    for at in range(nodes.count):
        node: pointer[Node] = node_at(nodes, at)
        is_swept: cython.bint = is_fast(node, has_moved)
        for each in range(node.piece_count if node.is_in_moving_index else 0):
            own: pointer[Piece] = node.pieces + each
            seen |= 2 * is_special(own, has_moved)
            if is_swept and (has_moved or not own.is_sensor):
                seen |= 1
                find_pieces(engine, swept_bounds(own, -1 if has_moved else 1), False)
                for other in range(engine.found.count):
                    if not is_beside_path(node, found_at(engine, other)):
                        note_swept_pair(engine, own, found_at(engine, other), has_moved)
    return seen


@cython.cfunc
@cython.exceptval(check=False)
def gather_swept(
    engine: pointer[Engine], nodes: pointer[List], has_moved: cython.bint
) -> cython.void:
    swept = cython.declare(SweptPiece)
    for at in range(nodes.count):
        node: pointer[Node] = node_at(nodes, at)
        swept.is_fast = is_fast(node, has_moved)
        for each in range(
            node.piece_count if node.is_in_moving_index and not node.is_absent else 0
        ):
            own: pointer[Piece] = node.pieces + each
            swept.piece, swept.bounds = own, swept_bounds(own, -1 if has_moved else 1)
            swept.is_special = is_special(own, has_moved)
            push_item(engine, address(engine.swept), address(swept), sizeof(SweptPiece))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def by_left_side(one: Constant, other: Constant) -> cython.int:
    a: double = cast(pointer[SweptPiece], one).bounds.left
    b: double = cast(pointer[SweptPiece], other).bounds.left
    return (a > b) - (a < b)


@cython.cfunc
@cython.exceptval(check=False)
def sweep_through_moving(engine: pointer[Engine], has_moved: cython.bint) -> cython.void:
    """Sweep and prune, since a tree cannot tell of two paths that cross far from either's start."""
    engine.swept.count = 0
    gather_swept(engine, address(engine.stepped), has_moved)
    gather_swept(engine, address(engine.characters), has_moved)
    if not engine.swept.count:
        return
    first: pointer[SweptPiece] = cast(pointer[SweptPiece], engine.swept.items)
    end: pointer[SweptPiece] = first + engine.swept.count
    qsort(first, engine.swept.count, sizeof(SweptPiece), by_left_side)
    next_special: pointer[SweptPiece] = end
    for at in range(engine.swept.count - 1, -1, -1):
        own: pointer[SweptPiece] = first + at
        own.next_special = next_special
        other: pointer[SweptPiece] = own + 1 if own.is_special else next_special
        while other < end and other.bounds.left <= own.bounds.right:
            if (own.is_fast | other.is_fast) & meet(own.bounds, other.bounds):
                note_swept_pair(engine, own.piece, other.piece, has_moved)
            other = other + 1 if own.is_special else other.next_special
        if own.is_special:
            next_special = own


@cython.cfunc
@cython.exceptval(check=False)
def find_swept_pairs(engine: pointer[Engine], has_moved: cython.bint) -> cython.void:
    """Fill `swept_pairs`, in order."""
    engine.swept_pairs.count = 0
    seen: cython.int = sweep_through_fixed(engine, address(engine.stepped), has_moved)
    if seen | sweep_through_fixed(engine, address(engine.characters), has_moved) == 3:
        sweep_through_moving(engine, has_moved)
    if engine.swept_pairs.count:
        qsort(engine.swept_pairs.items, engine.swept_pairs.count, sizeof(Pair), compare_pairs)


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

"""A character's move: out of overlaps, sideways, up or down, and then down to the ground."""

import cython
from cython import address, double, pointer
from cython.cimports.covey.physics.core.chipmunk import Body, Vec
from cython.cimports.covey.physics.core.layout import DYNAMIC, STATIC, Gap, Hit, Hull, Piece, Walker
from cython.cimports.libc.math import INFINITY, copysign, fabs, sqrt
from cython.cimports.libc.string import memset

if not cython.compiled:
    from .geometry import along, dot, face_normal, gap_between, length_of, minus, scaled, sweep, vec
    from .index import found_at
    from .nodes import SKIN, can_meet, hull_of


@cython.cfunc
@cython.exceptval(check=False)
def footing(walker: pointer[Walker], hit: pointer[Hit]) -> Vec:
    """The normal of the ground that a hit gives. It is zero if that is nothing to stand on."""
    gap: pointer[Gap] = address(hit.gap)
    if gap.normal.y >= walker.least_up:
        return gap.normal
    # A round foot on the edge of a step has a steep normal, but the step's top is ground.
    hull: pointer[Hull] = hull_of(hit.piece)
    height: double = gap.point.y - (walker.feet + walker.shift.y)
    if gap.corner >= 0 and hull.count > 2 and gap.normal.y > 0.05 and height <= walker.step_height:
        for side in range(2):
            normal: Vec = face_normal(hull, (gap.corner + side * (hull.count - 1)) % hull.count)
            if normal.y >= walker.least_up:
                return normal
    return vec(0, 0)


@cython.cfunc
@cython.exceptval(check=False)
def can_stop(walker: pointer[Walker], own: pointer[Piece], piece: pointer[Piece]) -> cython.bint:
    if own.is_sensor or piece.node == walker.ignored or (piece.is_one_way and walker.is_dropping):
        return False
    return can_meet(own, piece) and (piece.node.kind == STATIC or not walker.is_shoved)


@cython.cfunc
@cython.exceptval(check=False)
def advance(walker: pointer[Walker], motion: Vec) -> Hit:
    """Move up to the first obstacle.

    Only what it would come within half a skin of counts, so that it glides over seams.
    """
    best = cython.declare(Hit)
    memset(address(best), 0, cython.sizeof(Hit))
    best.fraction = 1
    soonest: double = INFINITY
    for each in range(walker.engine.found.count if motion.x or motion.y else 0):
        piece: pointer[Piece] = found_at(walker.engine, each)
        for at in range(walker.node.piece_count):
            if not can_stop(walker, walker.node.pieces + at, piece):
                continue
            own: pointer[Hull] = hull_of(walker.node.pieces + at)
            start: Gap = gap_between(own, walker.shift, hull_of(piece))
            gap: Gap = start
            when: double = sweep(own, walker.shift, motion, hull_of(piece), SKIN / 2, address(gap))
            if when >= soonest:
                continue
            if piece.is_one_way and (start.distance < 0 or gap.normal.y < walker.least_up):
                continue
            soonest, best.piece, best.gap = when, piece, gap
            back: double = sweep(own, walker.shift, motion, hull_of(piece), SKIN, address(start))
            best.fraction = min(when, back)
    walker.shift = along(walker.shift, motion, best.fraction)
    return best


@cython.cfunc
@cython.exceptval(check=False)
def what_is_left(motion: Vec, hit: pointer[Hit]) -> Vec:
    """Of a motion after a hit, along the obstacle."""
    motion = along(motion, motion, -hit.fraction)
    return along(motion, hit.gap.normal, -dot(motion, hit.gap.normal))


@cython.cfunc
@cython.exceptval(check=False)
def slide(walker: pointer[Walker], motion: Vec) -> cython.void:
    for _ in range(3):
        hit: Hit = advance(walker, motion)
        if not hit.piece:
            return
        motion = what_is_left(motion, address(hit))


@cython.cfunc
@cython.exceptval(check=False)
def shove(walker: pointer[Walker], motion: Vec) -> cython.void:
    """Give way to a body, as far as what is static allows."""
    walker.is_shoved = True
    slide(walker, motion)
    walker.is_shoved = False


@cython.cfunc
@cython.exceptval(check=False)
def way_out(walker: pointer[Walker], own: pointer[Piece], piece: pointer[Piece]) -> Vec:
    gap: Gap = gap_between(hull_of(own), walker.shift, hull_of(piece))
    if gap.distance >= 0.4 * SKIN:
        return vec(0, 0)
    depth: double = SKIN - gap.distance
    if gap.normal.y >= walker.least_up and not walker.is_top_down:
        # Straight up, or it would creep down slopes.
        rise: double = piece.node.body.velocity.y
        reach: double = walker.step_height + 2 * SKIN + max(rise, 0) * walker.engine.delta
        if not piece.is_one_way or (walker.velocity.y <= max(rise, 0) and depth <= reach):
            return vec(0, depth / gap.normal.y)
    elif not piece.is_one_way and piece.node.kind != DYNAMIC:  # The solver moves those out.
        return along(vec(0, 0), gap.normal, depth)
    return vec(0, 0)


@cython.cfunc
@cython.exceptval(check=False)
def leave_overlaps(walker: pointer[Walker], reach: double) -> cython.void:
    """What is static has the last word, so that a lift cannot press it into or through the floor.

    Other bodies take it no further than `reach`, within which all is in `found`.
    """
    start: Vec = walker.shift
    is_free: cython.bint = False
    for turn in range(8):
        if turn % 2 == 0:
            if is_free:
                return
            is_free = True
        for each in range(walker.engine.found.count):
            piece: pointer[Piece] = found_at(walker.engine, each)
            for at in range(walker.node.piece_count):
                own: pointer[Piece] = walker.node.pieces + at
                if (piece.node.kind == STATIC) == turn % 2 and can_stop(walker, own, piece):
                    way: Vec = way_out(walker, own, piece)
                    if way.x == 0 and way.y == 0:
                        continue
                    is_free = False
                    if piece.node.kind == STATIC:
                        walker.shift = along(walker.shift, way, 1)
                    else:
                        room: double = max(reach - length_of(minus(walker.shift, start)), 0)
                        shove(walker, scaled(way, min(room / length_of(way), 1)))


@cython.cfunc
@cython.exceptval(check=False)
def step_up(walker: pointer[Walker], distance: double) -> cython.bint:
    start: Vec = walker.shift
    advance(walker, vec(0, walker.step_height + SKIN))
    # Far enough to get a foot onto the step, however slowly it walks.
    advance(walker, vec(copysign(max(fabs(distance), 2 * SKIN), distance), 0))
    if fabs(walker.shift.x - start.x) > SKIN:
        hit: Hit = advance(walker, vec(0, start.y - walker.shift.y - SKIN))
        highest: double = walker.feet + start.y + walker.step_height + SKIN
        if (
            hit.piece != cython.NULL
            and hit.gap.point.y <= highest
            and footing(walker, address(hit)).y > 0
        ):
            return True
    walker.shift = start
    return False


@cython.cfunc
@cython.exceptval(check=False)
def push(walker: pointer[Walker], piece: pointer[Piece], way: Vec) -> cython.void:
    """Slow down to the speed of what is in this way, after a shove if that is dynamic."""
    speed: double = max(dot(walker.velocity, way), 0)
    body: pointer[Body] = piece.node.body
    if piece.node.kind == DYNAMIC:
        most: double = walker.push_force * walker.engine.delta * body.inverse_mass
        gain: double = min(max(speed - dot(body.velocity, way), 0), most)
        body.velocity = along(body.velocity, way, gain)
    kept: double = min(max(dot(body.velocity, way), 0), speed)
    walker.velocity = along(along(walker.velocity, way, -speed), way, kept)


@cython.cfunc
@cython.exceptval(check=False)
def move_top_down(walker: pointer[Walker], wanted: Vec) -> cython.void:
    motion: Vec = wanted
    for _ in range(4):
        hit: Hit = advance(walker, motion)
        if not hit.piece:
            return
        before: Vec = walker.wall_normal
        walker.wall_normal = hit.gap.normal
        push(walker, hit.piece, scaled(hit.gap.normal, -1))
        motion = what_is_left(motion, address(hit))
        if min(dot(motion, before), dot(motion, wanted)) < -1e-9:  # It is in a corner.
            walker.velocity = vec(0, 0)
            return


@cython.cfunc
@cython.exceptval(check=False)
def move_sideways(walker: pointer[Walker], left: double, can_step: cython.bint) -> cython.void:
    climb: double = 0
    for _ in range(6):
        hit: Hit = advance(walker, vec(left, left * climb))
        if not hit.piece:
            return
        left *= 1 - hit.fraction
        normal: Vec = hit.gap.normal
        if normal.y >= walker.least_up:
            climb = -normal.x / normal.y
        elif can_step and step_up(walker, left):
            return
        else:
            walker.wall_normal = normal
            push(walker, hit.piece, vec(copysign(1, walker.velocity.x), 0))
            return


@cython.cfunc
@cython.exceptval(check=False)
def land(walker: pointer[Walker], hit: pointer[Hit], normal: Vec) -> cython.void:
    walker.ground = hit[0]
    walker.ground.gap.normal = normal
    walker.velocity.y = 0


@cython.cfunc
@cython.exceptval(check=False)
def move_upright(walker: pointer[Walker], distance: double) -> cython.void:
    motion: Vec = vec(0, distance)
    side: double = 0
    for _ in range(4):
        hit: Hit = advance(walker, motion)
        if not hit.piece:
            return
        normal: Vec = hit.gap.normal
        is_wedged: cython.bint = normal.x * side < 0
        if distance < 0:
            ground: Vec = footing(walker, address(hit))
            if ground.y or is_wedged:
                land(walker, address(hit), ground if ground.y else vec(0, 1))
                return
        elif -normal.y >= walker.least_up or is_wedged:
            walker.on_ceiling, walker.velocity.y = True, 0
            return
        walker.wall_normal, side = normal, normal.x
        motion = what_is_left(motion, address(hit))


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def steepness(up: double) -> double:
    return sqrt(max(1 - up * up, 0)) / up


@cython.cfunc
@cython.exceptval(check=False)
def stick(walker: pointer[Walker], start: Vec, up_before: double) -> cython.void:
    """Follow the ground down by a step, and by what its slope explains."""
    before: Vec = walker.shift
    run: double = fabs(before.x - start.x)
    spare: double = walker.step_height + 2 * SKIN + before.y - start.y
    hit: Hit = advance(walker, vec(0, -max(spare + run * steepness(walker.least_up), SKIN)))
    if hit.piece:
        ground: Vec = footing(walker, address(hit))
        up: double = max(min(ground.y, up_before), walker.least_up)
        if ground.y and before.y - walker.shift.y <= max(spare + run * steepness(up), SKIN):
            land(walker, address(hit), ground)
            return
    walker.shift = before

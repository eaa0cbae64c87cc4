"""Stopping fast bodies where they hit something.

One that is stopped is left just inside the obstacle, where the next step finds an ordinary contact.
"""

import cython
from cython import address, cast, double, pointer
from cython.cimports.covey.physics.core.chipmunk import Body, Bounds, Vec
from cython.cimports.covey.physics.core.layout import (
    CHARACTER,
    DYNAMIC,
    Engine,
    Gap,
    Hull,
    Node,
    Pair,
    Path,
    Piece,
)
from cython.cimports.libc.math import cos, sin

if not cython.compiled:
    from .contacts import LEAST_UP, friction_between, note_touch, restitution_between
    from .geometry import (
        along,
        cross,
        dot,
        include,
        length_of,
        minus,
        nearest_face_normal,
        no_bounds,
        scaled,
        turned,
        vec,
        velocity_at,
    )
    from .impact import (
        Encounter,
        encounter_of,
        gap_after,
        gap_in_world,
        goes_anywhere,
        path_of,
        time_of_impact,
        turn_along,
    )
    from .index import find_pieces, found_at, sort_found
    from .lists import node_at
    from .nodes import hull_of, is_awake
    from .seams import has_seams, is_hidden
    from .sweeping import (
        can_collide,
        find_swept_pairs,
        is_beside_path,
        is_shoved_by,
        is_stopped_by,
    )

# A hit that would go this much deeper than the body's contacts do stops it, at the lesser depth.
# Resting bodies overlap by less than the first, so that they glide over seams.
GRAZE = cython.declare(double, 0.5)
TOUCH = cython.declare(double, 0.1)
GLANCING = cython.declare(double, 0.5)  # The sine of the steepest hit that a body glides on from.
MOST_GLIDES = cython.declare(cython.int, 16)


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
    """Make this the impact of `a`'s body, if it is the first."""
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
    if share >= (node.impact.share if node.impact.obstacle else 1):
        return
    gap: Gap = gap_in_world(of, share)
    if (b.is_one_way and gap.normal.y < LEAST_UP) or (a.is_one_way and -gap.normal.y < LEAST_UP):
        return
    node.impact.own, node.impact.obstacle, node.impact.share, node.impact.gap = a, b, share, gap
    # Without this, a body that is pressed on would sink a little further in each step.
    node.impact.way_out = scaled(gap.normal, min(max(-gap.distance - touch, 0), GRAZE, most))


@cython.cfunc
@cython.exceptval(check=False)
def find_impact(
    engine: pointer[Engine], node: pointer[Node], moving_too: cython.bint
) -> cython.void:
    """For a path that has changed since the pairs were found."""
    node.impact.obstacle = cython.NULL
    whole: Hull = Hull(address(node.path.centre), 1, node.extent)
    bounds: Bounds = no_bounds()
    include(address(bounds), address(whole), vec(0, 0), 0)
    include(address(bounds), address(whole), node.path.shift, 0)
    find_pieces(engine, bounds, moving_too)
    sort_found(engine)
    for each in range(engine.found.count):
        other: pointer[Piece] = found_at(engine, each)
        if other.node.kind != DYNAMIC and not is_beside_path(node, other):
            for at in range(node.piece_count):
                if can_collide(engine, node.pieces + at, other):
                    try_stopping(engine, node.pieces + at, other)


@cython.cfunc
@cython.exceptval(check=False)
def glides_on(engine: pointer[Engine], node: pointer[Node]) -> cython.bint:
    """Whether it is running along a surface, and the impact is only a bend in that."""
    own: pointer[Piece] = node.impact.own
    other: pointer[Piece] = node.impact.obstacle
    if not other or other.node.kind == DYNAMIC or other.node.role == CHARACTER:
        return False
    can_be_turned: cython.bint = not node.is_upright and node.reach >= TOUCH  # By a hit.
    if other.node.is_stirring or can_be_turned:
        return False
    # A first hit that bounces or is reported is left to the solver.
    if node.depth == 0 and (own.interest or other.interest or restitution_between(own, other) > 0):
        return False
    gap: pointer[Gap] = address(node.impact.gap)
    if has_seams(other) and is_hidden(engine, other, own, gap.point, gap.normal, False):
        gap.normal = nearest_face_normal(hull_of(other), gap.normal)
        if is_hidden(engine, other, own, gap.point, gap.normal, True):
            return False
    return 0 < -dot(node.path.shift, gap.normal) < GLANCING * length_of(node.path.shift)


@cython.cfunc
@cython.exceptval(check=False)
def rub(body: pointer[Body], arm: Vec, tangent: Vec, most: double) -> cython.void:
    """Apply friction at a point, with at most this impulse."""
    lever: double = cross(arm, tangent)
    slip: double = dot(body.velocity, tangent) + body.spin * lever
    impulse: double = -slip / (body.inverse_mass + body.inverse_moment * lever * lever)
    impulse = min(max(impulse, -most), most)
    body.velocity = along(body.velocity, tangent, impulse * body.inverse_mass)
    body.spin += impulse * lever * body.inverse_moment


@cython.cfunc
@cython.exceptval(check=False)
def glide(engine: pointer[Engine], node: pointer[Node]) -> cython.void:
    """Bounce off the bends of a lane within the step. To stop at each would halve its speed.

    Its path is left as the last leg.
    """
    path: pointer[Path] = address(node.path)
    body: pointer[Body] = node.body
    for _ in range(MOST_GLIDES):
        if not glides_on(engine, node):
            return
        own: pointer[Piece] = node.impact.own
        other: pointer[Piece] = node.impact.obstacle
        gap: Gap = node.impact.gap
        share: double = node.impact.share
        bounce: double = 1 + restitution_between(own, other)
        left: Vec = scaled(path.shift, 1 - share)
        path[0] = Path(
            along(along(path.centre, path.shift, share), node.impact.way_out, 1),
            turn_along(path, share),
            along(left, gap.normal, -bounce * dot(left, gap.normal)),
            path.angle * (1 - share),
        )
        approach: double = max(-dot(body.velocity, gap.normal), 0)
        body.velocity = along(body.velocity, gap.normal, bounce * approach)
        grip: double = friction_between(own, other) * bounce * approach * body.mass
        rub(body, minus(gap.point, path.centre), vec(-gap.normal.y, gap.normal.x), grip)
        if own.interest or other.interest:
            note_touch(engine, other, own, gap.point, gap.normal, cython.NULL)
        find_impact(engine, node, engine.has_kinematic or engine.characters.count > 0)


@cython.cfunc
@cython.exceptval(check=False)
def stop_at_impact(engine: pointer[Engine], node: pointer[Node]) -> cython.bint:
    """Shorten its path. It goes along with an obstacle that moves, and then returns True."""
    if not node.impact.obstacle:
        return False
    share: double = node.impact.share
    obstacle: pointer[Node] = node.impact.obstacle.node
    path: pointer[Path] = address(node.path)
    other: Path = path_as_obstacle(obstacle, node)
    if not node.is_supported:  # Or each bounce would gain the gravity of the time that it lost.
        unspent: double = node.gravity_scale * engine.delta * (1 - share)
        node.body.velocity = along(node.body.velocity, engine.gravity, -unspent)
    path.shift, path.angle = along(node.impact.way_out, path.shift, share), path.angle * share
    node.impact.obstacle, node.is_supported = cython.NULL, True
    # Another bullet stops at the same time.
    if not goes_anywhere(address(other)) or (is_awake(obstacle) and obstacle.is_bullet):
        return False
    angle: double = other.angle * (1 - share)
    arm: Vec = minus(along(path.centre, path.shift, 1), along(other.centre, other.shift, share))
    arm = turned(arm, vec(cos(angle), sin(angle)))
    path.shift = minus(along(along(other.centre, other.shift, 1), arm, 1), path.centre)
    path.angle += angle
    return True


@cython.cfunc
@cython.exceptval(check=False)
def settle_path(engine: pointer[Engine], node: pointer[Node]) -> cython.void:
    """What is static has the last word, so that nothing is carried through a wall."""
    whole: Path = node.path
    glide(engine, node)
    whole.angle -= node.path.angle
    if stop_at_impact(engine, node):
        find_impact(engine, node, False)
        stop_at_impact(engine, node)
    whole.shift = along(minus(node.path.centre, whole.centre), node.path.shift, 1)
    whole.angle += node.path.angle
    node.path = whole


@cython.cfunc
@cython.exceptval(check=False)
def try_shoving(engine: pointer[Engine], a: pointer[Piece], b: pointer[Piece]) -> cython.void:
    """Note how far a fast kinematic piece takes a character, which it might else pass through."""
    encounter: Encounter = encounter_of(engine, a, b)
    of: pointer[Encounter] = address(encounter)
    of.path.shift = vec(0, 0)
    if b.is_one_way or gap_after(of, 0) < 0 or time_of_impact(of, -a.inradius / 2) >= 1:
        return
    share: double = time_of_impact(of, 0)
    gap: Gap = gap_in_world(of, share)
    path: pointer[Path] = address(of.obstacle_path)
    arm: Vec = minus(gap.point, along(path.centre, path.shift, share))
    speed: double = dot(velocity_at(arm, path.shift, path.angle), gap.normal)
    if speed * (1 - share) > length_of(a.node.shove):
        a.node.shove = scaled(gap.normal, speed * (1 - share))


@cython.cfunc
@cython.exceptval(check=False)
def try_pair(engine: pointer[Engine], a: pointer[Piece], b: pointer[Piece]) -> cython.void:
    if is_stopped_by(a.node, b.node):
        try_stopping(engine, a, b)
    elif is_shoved_by(a.node, b.node):
        try_shoving(engine, a, b)


@cython.cfunc
@cython.exceptval(check=False)
def stop_fast_bodies(engine: pointer[Engine]) -> cython.void:
    """Bullets meet dynamic bodies in a second round, once the paths of those are settled."""
    find_swept_pairs(engine, False)
    for turn in range(2 if engine.swept_pairs.count else 0):
        for at in range(engine.swept_pairs.count):
            pair: pointer[Pair] = cast(pointer[Pair], engine.swept_pairs.items) + at
            if (is_awake(pair.first.node) and is_awake(pair.second.node)) == turn:
                try_pair(engine, pair.first, pair.second)
                try_pair(engine, pair.second, pair.first)
        for at in range(engine.stepped.count):
            node: pointer[Node] = node_at(address(engine.stepped), at)
            if node.impact.obstacle:
                settle_path(engine, node)

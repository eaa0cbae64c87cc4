"""Ray, shape and point queries. Interpreted and compiled systems both run this, on any thread."""

import cython
from cython import NULL, address, cast, double, p_void, pointer, size_t, sizeof
from cython.cimports.covey.physics.core.chipmunk import Bounds, Index, Vec
from cython.cimports.covey.physics.core.layout import (
    BOX,
    CAPSULE,
    CIRCLE,
    NO_MEMORY,
    POINT,
    UNFIT,
    Engine,
    Finding,
    Gap,
    Hull,
    Piece,
    Request,
    Search,
)
from cython.cimports.libc.math import cos, fabs, hypot, isfinite, sin
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.libc.stdlib import free, malloc, qsort
from cython.cimports.libc.string import memcpy

if not cython.compiled:
    from .geometry import along, gap_between, include, minus, no_bounds, sweep, vec
    from .index import renew_index
    from .lists import Constant
    from .nodes import place_points
    from .poses import LARGEST

SMALLEST = cython.declare(double, 1e-3)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def is_in_range(point: Vec) -> cython.bint:
    return fabs(point.x) <= LARGEST and fabs(point.y) <= LARGEST


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def placed(start: Vec, turn: Vec, x: double, y: double) -> Vec:
    return along(along(start, turn, x), vec(-turn.y, turn.x), y)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def fill_hull(request: pointer[Request], hull: pointer[Hull]) -> cython.bint:
    """The hull has room for four points. False if the request has a value that is not allowed."""
    start: Vec = request.start
    if not (is_in_range(start) and is_in_range(request.end) and isfinite(request.angle)):
        return False
    hull.points[0], hull.count, hull.radius = start, 1, 0
    if request.form == POINT:
        return True
    turn: Vec = vec(cos(request.angle), sin(request.angle))
    scale: double = hypot(turn.x, turn.y)  # It is not always 1, and colliders are scaled by it too.
    width: double = request.size.x * scale
    height: double = width if request.form == CIRCLE else request.size.y * scale
    middle: Vec = placed(start, turn, request.offset.x, request.offset.y)
    hull.points[0] = middle
    if request.form == CIRCLE:
        hull.radius = width
    elif request.form == BOX:
        hull.count = 4
        for corner in range(4):
            x: double = request.offset.x + request.size.x * (0.5 if corner in (1, 2) else -0.5)
            y: double = request.offset.y + request.size.y * (0.5 if corner >= 2 else -0.5)
            hull.points[corner] = placed(start, turn, x, y)
    else:
        axis: Vec = turn if width > height else vec(-turn.y, turn.x)
        length: double = fabs(width - height)
        half: Vec = vec(axis.x / scale * length / 2, axis.y / scale * length / 2)
        hull.radius = min(width, height) / 2
        if hypot(half.x, half.y) > SMALLEST:
            hull.points[0], hull.points[1] = minus(middle, half), along(middle, half, 1)
            hull.count = 2
    return SMALLEST <= width <= LARGEST and SMALLEST <= height <= LARGEST and is_in_range(middle)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add_finding(search: pointer[Search], finding: Finding) -> cython.void:
    if search.count == search.capacity:
        size: size_t = search.count * sizeof(Finding)
        grown: pointer[Finding] = cast(pointer[Finding], malloc(2 * size))
        if grown == NULL:
            search.is_out_of_memory = True
            return
        memcpy(grown, search.findings, size)
        end_search(search)
        search.findings, search.capacity = grown, 2 * search.count
    search.findings[search.count] = finding
    search.count += 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def try_obstacle(
    search: pointer[Search], piece: pointer[Piece], obstacle: pointer[Hull]
) -> cython.void:
    hull: pointer[Hull] = address(search.hull)
    gap: Gap = gap_between(hull, vec(0, 0), obstacle)
    fraction: double = 0 if gap.distance <= 0 else 2
    if search.request.is_sweep:
        if search.is_ray and gap.distance < 0:
            return
        fraction = sweep(hull, vec(0, 0), search.motion, obstacle, 0, address(gap))
    if fraction <= 1:
        order: int64_t = (search.hull_number << 32) + piece.part
        add_finding(search, Finding(piece.entity, gap.point, gap.normal, fraction, order))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def try_shape(asker: p_void, shape: p_void, hint: uint32_t, data: p_void) -> uint32_t:
    search: pointer[Search] = cast(pointer[Search], data)
    request: pointer[Request] = search.request
    piece: pointer[Piece] = cast(pointer[Piece], search.engine.library.shape_data(shape))
    if (
        piece.node.is_absent
        or not piece.layers & request.mask
        or (piece.is_sensor and not request.with_sensors)
        or request.exclude in (piece.entity, piece.node.entity)
    ):
        return hint
    # The piece's own points may be stale, and other threads may be at the same piece.
    few = cython.declare(Vec[16])
    obstacle: Hull = Hull(address(few[0]), piece.hull.count, piece.hull.radius)
    if obstacle.count > 16:
        obstacle.points = cast(pointer[Vec], malloc(obstacle.count * sizeof(Vec)))
    if obstacle.points == NULL:
        search.is_out_of_memory = True
        return hint
    place_points(piece, obstacle.points)
    try_obstacle(search, piece, address(obstacle))
    if obstacle.count > 16:
        free(obstacle.points)
    return hint


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def try_crossed(asker: p_void, shape: p_void, data: p_void) -> double:
    try_shape(asker, shape, 0, data)
    return 2  # Past the end, so that no part of the ray is left out.


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def begin_search(
    search: pointer[Search], engine: pointer[Engine], request: pointer[Request]
) -> cython.void:
    renew_index(engine)
    search.engine, search.request = engine, request
    search.motion = minus(request.end, request.start)
    search.findings = address(search.few[0])
    search.capacity = sizeof(search.few) // sizeof(Finding)
    search.count = search.hull_number = 0
    search.is_out_of_memory = False


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def search_with(search: pointer[Search], hull: Hull) -> cython.void:
    """Add a finding for each piece that the hull meets."""
    search.hull = hull
    search.hull_number += 1
    search.is_ray = search.request.is_sweep and hull.count == 1 and hull.radius == 0
    bounds: Bounds = no_bounds()
    include(address(bounds), address(hull), vec(0, 0), 1e-6)
    include(address(bounds), address(hull), search.motion, 1e-6)
    start: Vec = hull.points[0]
    end: Vec = along(start, search.motion, 1)
    for which in range(2):
        index: pointer[Index] = search.engine.moving if which else search.engine.fixed
        if search.is_ray:
            index.methods.find_along(index, search, start, end, 2, try_crossed, search)
        else:
            index.methods.find_within(index, search, bounds, try_shape, search)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def by_distance(one: Constant, other: Constant) -> cython.int:
    a: pointer[Finding] = cast(pointer[Finding], one)
    b: pointer[Finding] = cast(pointer[Finding], other)
    if a.fraction != b.fraction:
        return -1 if a.fraction < b.fraction else 1
    if a.entity != b.entity:
        return -1 if a.entity < b.entity else 1
    for at in range(4):  # The point, and then the normal.
        first: double = cast(pointer[double], address(a.point))[at]
        second: double = cast(pointer[double], address(b.point))[at]
        if first != second:
            return -1 if first < second else 1
    return (a.order > b.order) - (a.order < b.order)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def by_entity(one: Constant, other: Constant) -> cython.int:
    a: int64_t = cast(pointer[Finding], one).entity
    b: int64_t = cast(pointer[Finding], other).entity
    return by_distance(one, other) if a == b else -1 if a < b else 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def sort_findings(search: pointer[Search]) -> cython.void:
    """Keep the first of each collider, the nearest first."""
    findings: pointer[Finding] = search.findings
    if search.count < 2:
        return
    qsort(findings, search.count, sizeof(Finding), by_entity)
    kept: int64_t = 1
    for at in range(1, search.count):
        if findings[at].entity != findings[kept - 1].entity:
            findings[kept] = findings[at]
            kept += 1
    search.count = kept
    qsort(findings, kept, sizeof(Finding), by_distance)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def end_search(search: pointer[Search]) -> cython.void:
    if search.findings != address(search.few[0]):
        free(search.findings)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def physics_search(
    engine: pointer[Engine], request: pointer[Request], findings: pointer[Finding], room: int64_t
) -> int64_t:
    """Write as many findings as there is room for. Returns how many there are, or a problem."""
    points = cython.declare(Vec[4])
    hull: Hull = Hull(address(points[0]), 0, 0)
    if not fill_hull(request, address(hull)):
        return UNFIT
    search = cython.declare(Search)
    begin_search(address(search), engine, request)
    search_with(address(search), hull)
    sort_findings(address(search))
    memcpy(findings, search.findings, min(room, search.count) * sizeof(Finding))
    end_search(address(search))
    return NO_MEMORY if search.is_out_of_memory else search.count


def layout() -> dict:
    """As in covey.ecs._core. A Request is filled word by word, in the order of its members."""
    finding = cython.declare(Finding)
    start: size_t = cast(size_t, address(finding))
    return {
        "POINT": POINT,
        "CIRCLE": CIRCLE,
        "BOX": BOX,
        "CAPSULE": CAPSULE,
        "UNFIT": UNFIT,
        "NO_MEMORY": NO_MEMORY,
        "Request": sizeof(Request),
        "Finding": sizeof(Finding),
        "Finding.entity": cast(size_t, address(finding.entity)) - start,
        "Finding.point": cast(size_t, address(finding.point)) - start,
        "Finding.normal": cast(size_t, address(finding.normal)) - start,
        "Finding.fraction": cast(size_t, address(finding.fraction)) - start,
    }


def symbols() -> dict:
    return {"physics_search": cast(size_t, physics_search)}

"""Ray, shape and point queries."""

import cython
from cython import address, cast, double, pointer
from cython.cimports.covey.physics.core.chipmunk import Bounds, Vec
from cython.cimports.covey.physics.core.layout import Engine, Gap, Hull, Piece
from cython.cimports.libc.stdint import uint32_t

if not cython.compiled:
    from .geometry import along, gap_between, include, no_bounds, sweep, vec
    from .nodes import find_pieces, hull_of, item_at


@cython.cfunc
def search(
    engine: pointer[Engine],
    hull: pointer[Hull],
    motion: Vec,
    is_sweep: cython.bint,
    mask: uint32_t,
    with_sensors: cython.bint,
) -> list:
    """For each piece that it meets: the fraction, the collider, its body, the point, the normal."""
    bounds: Bounds = no_bounds()
    include(address(bounds), hull, vec(0, 0), 1e-6)
    include(address(bounds), hull, motion, 1e-6)
    ray = cython.declare(Vec[2])
    ray[0], ray[1] = hull.points[0], along(hull.points[0], motion, 1)
    is_ray: cython.bint = is_sweep and hull.count == 1 and hull.radius == 0
    find_pieces(engine, bounds, cast(pointer[Vec], ray) if is_ray else cython.NULL)
    hits = []
    for each in range(engine.found.count):
        piece: pointer[Piece] = cast(pointer[Piece], item_at(address(engine.found), each))
        if not piece.layers & mask or (piece.is_sensor and not with_sensors):
            continue
        gap: Gap = gap_between(hull, vec(0, 0), hull_of(piece))
        fraction: double = 0 if gap.distance <= 0 else 2
        if is_sweep:
            if is_ray and gap.distance < 0:
                continue
            fraction = sweep(hull, vec(0, 0), motion, hull_of(piece), 0, address(gap))
        if fraction <= 1:
            point, normal = (gap.point.x, gap.point.y), (gap.normal.x, gap.normal.y)
            hits.append((fraction, piece.entity, piece.node.entity, point, normal))
    return hits

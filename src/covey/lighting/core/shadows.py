"""Shadow maps. Each is a row that says how far a light gets in each direction, from -pi up."""

import cython
from cython import address, cast, double, p_float, pointer, size_t
from cython.cimports.libc.math import M_PI, atan2, ceil, cos, fabs, sin
from cython.cimports.libc.stdint import int64_t, uint32_t

RAYS = cython.declare(cython.int, 2048)

# Its place takes its bounds and its edges to the world: a point, and then two axes.
Blocker = cython.struct(
    x=cython.float,
    y=cython.float,
    a=cython.float,
    b=cython.float,
    c=cython.float,
    d=cython.float,
    left=cython.float,
    bottom=cython.float,
    right=cython.float,
    top=cython.float,
    shift_x=cython.float,
    shift_y=cython.float,
    first=uint32_t,
    count=uint32_t,
    layers=uint32_t,
)

ray_x = cython.declare(cython.float[2048])
ray_y = cython.declare(cython.float[2048])


@cython.cfunc
def aim_rays() -> cython.int:
    ray: cython.int
    for ray in range(RAYS):
        angle: double = (ray + 0.5) * 2 * M_PI / RAYS - M_PI
        ray_x[ray], ray_y[ray] = cos(angle), sin(angle)
    return 0


aim_rays()


def ray_count() -> int:
    return RAYS


def cast_shadows(
    lights: cython.float[:, ::1],
    blockers: object,
    edges: cython.float[:, ::1],
    shift_x: double,
    shift_y: double,
    layers: uint32_t,
    rows: cython.float[:, ::1],
) -> list:
    """Take each light's x, y and radius. Returns those that are shaded, each of which gets a row.

    The shift and the layers are the view's. It stops when the rows are full.
    """
    first: pointer[Blocker] = cast(pointer[Blocker], cast(size_t, blockers.ctypes.data))
    count: int64_t = len(blockers)
    shaded: list = []
    light: int64_t
    at: int64_t
    for light in range(lights.shape[0]):
        if len(shaded) == rows.shape[0]:
            break
        row: p_float = address(rows[len(shaded), 0])
        radius: double = lights[light, 2]
        is_shaded: cython.bint = False
        for at in range(count):
            own: pointer[Blocker] = first + at
            x: double = own.x + own.shift_x * shift_x - lights[light, 0]
            y: double = own.y + own.shift_y * shift_y - lights[light, 1]
            if own.layers & layers and own.count and is_near(own, x, y, radius):
                if not is_shaded:
                    fill(row, 2 * radius)
                is_shaded |= block(own, address(edges[own.first, 0]), x, y, radius, row)
        if is_shaded:
            shaded.append(light)
    return shaded


@cython.cfunc
@cython.exceptval(check=False)
def fill(row: p_float, value: cython.float) -> cython.void:
    ray: cython.int
    for ray in range(RAYS):
        row[ray] = value


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_near(own: pointer[Blocker], x: double, y: double, radius: double) -> cython.bint:
    """Here and below, the light is at the origin, and the blocker at x, y."""
    u, v = (own.left + own.right) / 2, (own.bottom + own.top) / 2
    across, along = own.right - u, own.top - v
    gap_x = fabs(x + own.a * u + own.c * v) - fabs(own.a) * across - fabs(own.c) * along
    gap_y = fabs(y + own.b * u + own.d * v) - fabs(own.b) * across - fabs(own.d) * along
    return gap_x < radius and gap_y < radius


@cython.cfunc
@cython.exceptval(check=False)
def block(
    own: pointer[Blocker], edges: p_float, x: double, y: double, radius: double, row: p_float
) -> cython.bint:
    """Rays end where they leave it; or, if they start inside it, where they enter it again."""
    area: double = cast(double, own.a) * own.d - cast(double, own.b) * own.c
    is_flipped: cython.bint = area < 0
    if area != 0:
        is_flipped ^= holds(
            edges, own.count, (own.c * y - own.d * x) / area, (own.b * x - own.a * y) / area
        )
    is_shaded: cython.bint = False
    at: int64_t
    for at in range(own.count):
        one: p_float = edges + 4 * at + 2 * is_flipped
        other: p_float = edges + 4 * at + 2 - 2 * is_flipped
        x0, y0 = x + own.a * one[0] + own.c * one[1], y + own.b * one[0] + own.d * one[1]
        x1, y1 = x + own.a * other[0] + own.c * other[1], y + own.b * other[0] + own.d * other[1]
        if x0 * y1 > y0 * x1 and max(min(x0, x1), min(y0, y1), -max(x0, x1), -max(y0, y1)) < radius:
            shade(x0, y0, x1, y1, row)
            is_shaded = True
    return is_shaded


@cython.cfunc
@cython.exceptval(check=False)
def holds(edges: p_float, count: int64_t, x: double, y: double) -> cython.bint:
    """Whether they wind round a point."""
    turns: int64_t = 0
    at: int64_t
    for at in range(count):
        edge: p_float = edges + 4 * at
        if (edge[1] <= y) != (edge[3] <= y):
            side: double = (edge[0] - x) * (edge[3] - y) - (edge[1] - y) * (edge[2] - x)
            if edge[1] <= y:
                turns += side > 0
            else:
                turns -= side < 0
    return turns != 0


@cython.cfunc
@cython.exceptval(check=False)
def shade(x0: double, y0: double, x1: double, y1: double, row: p_float) -> cython.void:
    """The edge runs anticlockwise round the light."""
    start, stop = atan2(y0, x0), atan2(y1, x1)
    if stop < start - M_PI / 2:
        stop += 2 * M_PI
    first: int64_t = cast(int64_t, ceil((start + M_PI) * RAYS / (2 * M_PI) - 0.5))
    last: int64_t = cast(int64_t, ceil((stop + M_PI) * RAYS / (2 * M_PI) - 0.5))
    area: cython.float = x0 * y1 - y0 * x1
    shorten(row, first, min(last, RAYS), area, x1 - x0, y1 - y0)
    shorten(row, 0, last - RAYS, area, x1 - x0, y1 - y0)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def shorten(
    row: p_float,
    first: int64_t,
    last: int64_t,
    area: cython.float,
    x: cython.float,
    y: cython.float,
) -> cython.void:
    ray: int64_t
    for ray in range(first, last):
        reach: cython.float = abs(area / (ray_x[ray] * y - ray_y[ray] * x))
        row[ray] = reach if reach < row[ray] else row[ray]

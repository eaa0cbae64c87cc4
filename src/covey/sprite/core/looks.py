"""From a row of each kind of component to a Look."""

import cython
from cython import address, cast, p_char, p_float, pointer, sizeof
from cython.cimports.covey.ecs.core.layout import Columns
from cython.cimports.covey.sprite.core.quads import Cell, Fields, Flag, Kind, Look, Style
from cython.cimports.libc.math import fabsf, hypotf
from cython.cimports.libc.stdint import int32_t, int64_t, uint16_t, uint32_t
from cython.cimports.libc.string import memcpy

from covey import QueryError
from covey.plugin.native import column_index


def constants() -> dict:
    """Those of quads.pxd."""
    return {
        "RECTANGLES": Kind.RECTANGLES,
        "CIRCLES": Kind.CIRCLES,
        "LINES": Kind.LINES,
        "SPRITES": Kind.SPRITES,
        "GROUPS": Kind.GROUPS,
        "SOLID": Flag.SOLID,
        "PICTURE": Flag.PICTURE,
        "BOX": Flag.BOX,
        "LINE": Flag.LINE,
        "MISSING": Flag.MISSING,
        "BACKGROUND": Flag.BACKGROUND,
        "FILLING": Flag.FILLING,
        "NEAREST": Flag.NEAREST,
        "ADD": Flag.ADD,
        "ROTATED": Flag.ROTATED,
        "PREMULTIPLIED": Flag.PREMULTIPLIED,
        "GLYPH": Flag.GLYPH,
        "UNTINTED": Flag.UNTINTED,
        "ONLY_FRAME": Flag.ONLY_FRAME,
        "UNLIT": Flag.UNLIT,
        "SIXTH_TURN": Flag.SIXTH_TURN,
        "PAGE_BITS": Style.PAGE_BITS,
        "MOST_PAGES": Style.MOST_PAGES,
    }


@cython.cfunc
def fields_of(kind: Kind, component: object) -> dict:
    """Find the Fields by their names. Of a group's component, only a Color `color` is read."""
    names = {
        Kind.RECTANGLES: "color blend size anchor outline corner_radius",
        Kind.CIRCLES: "color blend radius outline",
        Kind.LINES: "color blend start end width",
        Kind.SPRITES: "color blend size anchor image frame flip_x flip_y filter material",
    }
    found = dict.fromkeys(" ".join(names.values()).split(), -1)
    if kind != Kind.GROUPS:
        return found | {name: column_index(component, name) for name in names[kind].split()}
    try:
        return found | {"color": column_index(component, "color.r")}
    except QueryError:
        return found


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def real(columns: pointer[Columns], leaf: cython.int, row: int64_t) -> cython.float:
    return cast(p_float, columns.leaves[leaf])[row]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def whole(columns: pointer[Columns], leaf: cython.int, row: int64_t) -> int32_t:
    return cast(pointer[int32_t], columns.leaves[leaf])[row]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def bits_of(value: cython.float) -> uint32_t:
    bits: uint32_t = 0
    memcpy(address(bits), address(value), 4)
    return bits


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def half_float(value: cython.float) -> uint16_t:
    """NaN, and all that is negative or too small, is 0."""
    if not value > 6.2e-5:
        return 0
    return (bits_of(min(value, 65504)) - (112 << 23) + 0x1000) >> 13


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def paint(
    look: pointer[Look], own: pointer[Columns], color: cython.int, row: int64_t
) -> cython.void:
    part: cython.int
    for part in range(4):
        look.color[part] = half_float(real(own, color + part, row))


@cython.cfunc
@cython.exceptval(check=False)
def paint_white(look: pointer[Look]) -> cython.void:
    look.color[0] = look.color[1] = look.color[2] = look.color[3] = half_float(1)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def blending(own: pointer[Columns], leaf: cython.int, row: int64_t) -> uint32_t:
    return Flag.ADD if whole(own, leaf, row) != 0 else 0


@cython.cfunc
@cython.exceptval(check=False)
def look_of_circle(
    look: pointer[Look], own: pointer[Columns], at: pointer[Fields], row: int64_t
) -> cython.void:
    look.half_width = look.half_height = look.data.numbers[0] = fabsf(real(own, at.radius, row))
    paint(look, own, at.color, row)
    look.data.numbers[1] = real(own, at.outline, row)
    look.flags = Flag.BOX | blending(own, at.blend, row)


@cython.cfunc
@cython.exceptval(check=False)
def look_of_rectangle(
    look: pointer[Look], own: pointer[Columns], at: pointer[Fields], row: int64_t
) -> cython.void:
    width, height = real(own, at.size, row), real(own, at.size + 1, row)
    look.x, look.y = -real(own, at.anchor, row) * width, -real(own, at.anchor + 1, row) * height
    look.half_width, look.half_height = fabsf(width) / 2, fabsf(height) / 2
    paint(look, own, at.color, row)
    look.data.numbers[0], look.data.numbers[1] = (
        real(own, at.corner_radius, row),
        real(own, at.outline, row),
    )
    look.flags = Flag.BOX | blending(own, at.blend, row)


@cython.cfunc
@cython.exceptval(check=False)
def look_of_line(
    look: pointer[Look], own: pointer[Columns], at: pointer[Fields], row: int64_t
) -> cython.void:
    across, along = (
        real(own, at.end, row) - real(own, at.start, row),
        real(own, at.end + 1, row) - real(own, at.start + 1, row),
    )
    length: cython.float = hypotf(across, along)
    look.x, look.y = real(own, at.start, row) + across / 2, real(own, at.start + 1, row) + along / 2
    look.half_height = fabsf(real(own, at.width, row)) / 2
    look.half_width = length / 2 + look.half_height
    paint(look, own, at.color, row)
    look.data.numbers[0] = across / length if length > 0 else 1
    look.data.numbers[1] = along / length if length > 0 else 0
    look.flags = Flag.LINE | blending(own, at.blend, row)


@cython.cfunc
@cython.exceptval(check=False)
def look_of_sprite(
    look: pointer[Look],
    own: pointer[Columns],
    at: pointer[Fields],
    row: int64_t,
    cell: pointer[Cell],
) -> cython.void:
    width, height = real(own, at.size, row), real(own, at.size + 1, row)
    if width == 0 and height == 0:
        width, height = cell.width, cell.height
    elif width == 0:
        width = fabsf(height) * cell.width / cell.height
    elif height == 0:
        height = fabsf(width) * cell.height / cell.width
    across: cython.float = -width if own.leaves[at.flip_x][row] else width
    along: cython.float = -height if own.leaves[at.flip_y][row] else height
    look.x = cell.x * across - real(own, at.anchor, row) * width
    look.y = cell.y * along - real(own, at.anchor + 1, row) * height
    look.half_width, look.half_height = cell.half_width * across, cell.half_height * along
    look.data = cell.data
    paint(look, own, at.color, row)
    look.flags = cell.flags | blending(own, at.blend, row)
    if whole(own, at.filter, row) != 0:
        look.flags |= Flag.NEAREST
    look.style = cell.page


@cython.final
@cython.cclass
class SpriteAssets:
    """Asks `pictures` and `materials` once about each handle, for as long as one sync lasts."""

    pictures: object
    materials: object
    image: int64_t
    cells: bytes
    material: int64_t
    material_number: uint32_t

    def __cinit__(self, pictures: object, materials: object):
        self.pictures, self.materials = pictures, materials
        self.cells = pictures[0]

    @cython.cfunc
    def cell_of(self, own: pointer[Columns], at: pointer[Fields], row: int64_t) -> pointer[Cell]:
        """NULL while the image is loading."""
        image: int64_t = cast(pointer[int64_t], own.leaves[at.image])[row]
        if image != self.image:
            self.cells, self.image = self.pictures[image], image
        cells: pointer[Cell] = cast(pointer[Cell], cast(p_char, self.cells))
        count: int64_t = len(self.cells) // sizeof(Cell)
        frame: int32_t = whole(own, at.frame, row)
        if count == 0:
            return cython.NULL
        if cells.flags & Flag.ONLY_FRAME:
            return cells
        if 0 <= frame < count:
            return cells + frame
        missing: bytes = self.pictures.missing_frame(image, count)  # `pictures` keeps it alive.
        return cast(pointer[Cell], cast(p_char, missing))

    @cython.cfunc
    def material_of(self, own: pointer[Columns], at: pointer[Fields], row: int64_t) -> uint32_t:
        material: int64_t = cast(pointer[int64_t], own.leaves[at.material])[row]
        if material != self.material:
            self.material_number, self.material = self.materials[material], material
        return self.material_number

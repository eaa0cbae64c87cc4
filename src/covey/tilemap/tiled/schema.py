"""What is read of Tiled's formats, by the names of its JSON. `ignored` is only for editing."""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, Struct, field

from covey.render import Image
from covey.tilemap.chunks import FARTHEST
from covey.tilemap.lattice import Orientation
from covey.tilemap.tiles import ID_BITS

Real = Annotated[float, Meta(ge=-1e9, le=1e9)]
Texels = Annotated[int, Meta(ge=0, le=Image.MAX_SIDE)]
Count = Annotated[int, Meta(ge=0, le=FARTHEST)]
Cell = Annotated[int, Meta(ge=-FARTHEST, le=FARTHEST)]
Id = Annotated[int, Meta(ge=0, lt=ID_BITS)]
Plain = dict[str, Any]


class TiledElement(Struct, kw_only=True):
    ignored: ClassVar[str] = ""

    name: str = ""
    type: str = ""
    kind: str = field(default="", name="class")
    properties: Any = None


class Pictured(TiledElement, kw_only=True):
    image: str = ""
    imagedata: str = ""
    imagewidth: Texels = 0
    imageheight: Texels = 0
    transparentcolor: str = ""


class Point(Struct):
    x: Real = 0
    y: Real = 0


class MapElement(TiledElement, kw_only=True):
    ignored = "version tiledversion compressionlevel nextlayerid nextobjectid editorsettings"

    orientation: Orientation
    width: Count
    height: Count
    tilewidth: Texels
    tileheight: Texels
    renderorder: Literal["right-down", "right-up", "left-down", "left-up"] = "right-down"
    hexsidelength: Texels = 0
    staggeraxis: str = "y"
    staggerindex: str = "odd"
    infinite: bool = False
    backgroundcolor: str = ""
    parallaxoriginx: Real = 0
    parallaxoriginy: Real = 0
    tilesets: list[Plain] = []
    layers: list[Plain] = []


class Chunk(Struct):
    x: Cell
    y: Cell
    width: Count
    height: Count
    data: Any


class LayerElement(Pictured, kw_only=True):
    ignored = "locked color startx starty"

    id: Id = 0
    visible: bool = True
    opacity: Real = 1
    tintcolor: str = ""
    mode: str = "normal"
    x: Real = 0
    y: Real = 0
    offsetx: Real = 0
    offsety: Real = 0
    parallaxx: Real = 1
    parallaxy: Real = 1
    width: Count | None = None
    height: Count | None = None
    encoding: str = "csv"
    compression: str = ""
    data: Any = None
    chunks: list[Chunk] = []
    draworder: Literal["topdown", "index"] = "topdown"
    objects: list[Plain] = []
    repeatx: bool = False
    repeaty: bool = False
    layers: list[Plain] = []


class TextElement(TiledElement, kw_only=True):
    text: str = ""
    pixelsize: Texels = 16
    wrap: bool = False
    color: str = "#000000"
    halign: Literal["left", "center", "right", "justify"] = "left"
    valign: Literal["top", "center", "bottom"] = "top"
    fontfamily: str = "sans-serif"
    bold: bool = False
    italic: bool = False
    underline: bool = False
    strikeout: bool = False
    kerning: bool = True


class ObjectElement(TiledElement, kw_only=True):
    ignored = "template"

    id: Id = 0
    x: Real = 0
    y: Real = 0
    width: Real = 0
    height: Real = 0
    rotation: Real = 0
    opacity: Real = 1
    gid: Annotated[int, Meta(ge=0, le=0xFFFFFFFF)] = 0
    visible: bool = True
    ellipse: bool = False
    capsule: bool = False
    point: bool = False
    polygon: list[Point] | None = None
    polyline: list[Point] | None = None
    text: Plain | None = None


class TilesetReference(Struct):
    firstgid: Annotated[int, Meta(ge=1, lt=ID_BITS)]
    source: str = ""


class TilesetElement(Pictured, kw_only=True):
    ignored = (
        "firstgid version tiledversion tilecount columns backgroundcolor grid wangsets terrains "
        "terraintypes transformations editorsettings"
    )

    tilewidth: Texels
    tileheight: Texels
    margin: Texels = 0
    spacing: Texels = 0
    tileoffset: Point = field(default_factory=Point)
    tilerendersize: Literal["tile", "grid"] = "tile"
    fillmode: Literal["stretch", "preserve-aspect-fit"] = "stretch"
    objectalignment: Literal[
        "unspecified",
        "topleft",
        "top",
        "topright",
        "left",
        "center",
        "right",
        "bottomleft",
        "bottom",
        "bottomright",
    ] = "unspecified"
    tiles: list[Plain] = []


class FrameElement(Struct):
    tileid: Id
    duration: Annotated[int, Meta(ge=0, le=1 << 31)]


class TileElement(Pictured, kw_only=True):
    ignored = "probability terrain"

    id: Id
    x: Texels = 0
    y: Texels = 0
    width: Texels = 0
    height: Texels = 0
    animation: list[FrameElement] = []
    objectgroup: Plain | None = None

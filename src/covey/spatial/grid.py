"""The Grid resource."""

import copy
import math
from collections.abc import Iterator
from numbers import Real
from typing import Any, Self, TypeVar

import numpy as np

from covey import Entity, Resource, field
from covey.math import Vec2, Vec3
from covey.plugin import EntityLike, check_writable, read_field, wrong_type
from covey.plugin.entities import entity_number
from covey.plugin.fields import ConversionError, Copier, Decoder, Encoder
from covey.plugin.kernels import CompilerExtension
from covey.reflect import Descriptor
from covey.spatial._cells import Cells, Finder, layout, symbols
from covey.spatial.problems import ERRORS, grid_error

V = TypeVar("V", Vec2, Vec3)

_native = CompilerExtension("covey.spatial.rules", symbols(), grid_error, layout())


class CellsDescriptor(Descriptor):
    """The leaf is the address of the grid's native memory."""

    cls = Cells
    dtypes = (np.int64,)
    has_object = True
    is_buffer = True
    is_in_scenes = False
    annotation = object

    def encode(self, value: Any, label: str) -> tuple[Any, ...]:
        if not isinstance(value, Cells):
            raise TypeError("A Grid takes one value, its cell_size. Pass any others by name.")
        return (value.address, value)

    def equal(self, first: Any, second: Any) -> bool:
        return bool(first.__reduce__() == second.__reduce__())

    def copy(self, value: Any, copier: Copier) -> Any:
        return copy.deepcopy(value)

    def contents(self, value: Any) -> Any:
        return value.__reduce__()[2:]

    def write_field(self, value: Any, encoder: Encoder) -> Any:
        return encoder.part(self.split(value), object)

    def read_field(self, plain: Any, decoder: Decoder) -> Any:
        parts = decoder.whole(plain, object)
        try:
            return self.join(parts)
        except Exception as error:  # It may be of any shape.
            raise ConversionError(f"It is not what this field stores: {error}.") from None

    def split(self, value: Any) -> Any:
        """The entities are set apart, so that loading can give them their new ids."""
        if len(recipe := value.__reduce__()) < 3:
            return None
        cell_size, dimensions, points, extents, _ = recipe[2]
        entities = list(map(Entity, np.frombuffer(points, np.int64)[::4].tolist()))
        return entities, cell_size, dimensions, points, extents, value.sorted_count

    def join(self, parts: Any) -> Any:
        cells = Cells()
        if parts is not None:
            entities, cell_size, dimensions, points, *rest = parts
            table = np.frombuffer(points, np.int64).copy()
            table[::4] = entities
            cells.__setstate__((cell_size, dimensions, table.tobytes(), *rest))
        return cells


class Grid(Resource):
    """Points and boxes, in 2D or in 3D, sorted into square cells. Subclass it to have several.

    Searches are fastest when `cell_size` is about their radius. Their results come in an order
    that depends only on what was added, and on the search.
    """

    cell_size: float
    _cells: Cells = field(default_factory=Cells)

    def __post_init__(self) -> None:
        if not 0.0 < self.cell_size < math.inf:
            raise ERRORS["cell size"]()

    def __copy__(self) -> Self:
        return copy.deepcopy(self)

    @_native
    def clear(self) -> None:
        """Remove all points and boxes. A new `cell_size` takes effect from here."""
        check_writable(self, "clear()")
        self._cells.clear()

    @_native
    def add(self, entity: EntityLike, position: V, half_size: V | float = 0.0) -> None:
        """Add a point, or a box that reaches `half_size` to each side of it."""
        check_writable(self, "add()")
        number = entity_number(entity, "Grid.add")
        shape = _shape(position, half_size)
        if problem := self._cells.add(self.cell_size, number, len(position), shape):
            raise grid_error(problem)

    @_native
    def near(self, position: V, radius: float) -> Iterator[tuple[Entity, V]]:
        """Yield `(entity, position)` for each position that is at most `radius` away."""
        return self._search(False, position, _radius("Grid.near", radius))

    @_native
    def nearest(self, position: V, within: float = math.inf) -> tuple[Entity, V] | None:
        """Return the nearest `(entity, position)` at most `within` away. The lowest id wins."""
        shape = _shape(position, _radius("Grid.nearest", within))
        problem, entity, at = self._readable_cells().nearest(len(position), shape)
        if problem:
            raise grid_error(problem)
        return (Entity(entity), type(position)(*at[: len(position)])) if entity else None

    @_native
    def count(self, position: V, radius: float) -> int:
        """Return how many positions are at most `radius` away."""
        shape = _shape(position, _radius("Grid.count", radius))
        problem, count = self._readable_cells().count(len(position), shape)
        if problem:
            raise grid_error(problem)
        return count

    @_native
    def overlapping(self, position: V, half_size: V | float) -> Iterator[tuple[Entity, V]]:
        """Yield `(entity, position)` for each point or box that overlaps or touches this box."""
        return self._search(True, position, half_size)

    def _search(self, is_box: bool, position: V, size: V | float) -> Iterator[tuple[Entity, V]]:
        shape = _shape(position, size)
        finder = Finder(self._readable_cells(), is_box, len(position), shape)
        if finder.problem:
            raise grid_error(finder.problem)
        return self._hits(finder, isinstance(position, Vec2))

    def _hits(self, finder: Finder, is_flat: bool) -> Iterator[tuple[Entity, Any]]:
        while self._readable_cells() and (hits := finder.batch()):
            for entity, x, y, z in hits:
                yield Entity(entity), Vec2(x, y) if is_flat else Vec3(x, y, z)
        if finder.problem:
            raise grid_error(finder.problem)

    def _readable_cells(self) -> Cells:
        """The cells, without counting as a write. It raises while a kernel may be using them."""
        cells: Cells = read_field(self, "_cells")
        return cells


def _radius(method: str, radius: float) -> float:
    if not isinstance(radius, (float, Real)):
        raise wrong_type(method, "a number as its radius", radius)
    return radius


def _shape(position: Any, size: Any) -> tuple[float, ...]:
    if not isinstance(position, (Vec2, Vec3)):
        raise wrong_type("A Grid", "a Vec2 or a Vec3 as a position", position)
    if isinstance(size, (float, Real)):
        size = (float(size),) * len(position)
    elif type(size) is not type(position):
        wanted = f"a number or a {type(position).__name__} as a half size"
        raise wrong_type("A Grid", wanted, size)
    return (*position, *size) if len(position) == 3 else (*position, 0.0, *size, 0.0)

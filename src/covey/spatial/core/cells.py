"""A grid as Python sees it."""

import struct

import cython
from cython import address, cast, double, p_char, pointer, size_t, sizeof
from cython.cimports.covey.spatial.core.layout import (
    BAD_CELL_SIZE,
    BAD_POSITION,
    BAD_SIZE,
    CHANGED,
    MIXED_DIMENSIONS,
    NO_MEMORY,
    Entries,
    Extent,
    Point,
    Search,
    Space,
)
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy, memset

if not cython.compiled:
    from .search import grid_count, grid_nearest, grid_next, grid_search
    from .sieve import grid_rules_out
    from .space import count_to_sort, fit_entries, grid_add, grid_clear, sort_first

PROBLEMS = {
    NO_MEMORY: "memory",
    BAD_POSITION: "position",
    BAD_SIZE: "size",
    BAD_CELL_SIZE: "cell size",
    MIXED_DIMENSIONS: "dimensions",
    CHANGED: "changed",
}


@cython.final
@cython.cclass
class Cells:
    """Owns a Space. Methods return a key of PROBLEMS, or 0."""

    space: Space

    def __dealloc__(self):
        free(self.space.added.points)
        free(self.space.added.extents)
        free(self.space.sorted.points)
        free(self.space.sorted.extents)
        free(self.space.starts)
        free(self.space.sieve.bits)

    @property
    def address(self) -> int:
        return cast(size_t, address(self.space))

    @property
    def sorted_count(self) -> int:
        return self.space.sorted.count

    def clear(self) -> None:
        grid_clear(address(self.space))

    def add(self, cell_size: double, entity: int64_t, dimensions: int64_t, shape: tuple) -> int:
        numbers: double[6] = shape
        return grid_add(address(self.space), cell_size, entity, dimensions, numbers)

    def count(self, dimensions: int64_t, shape: tuple) -> tuple:
        """The problem, and the count."""
        numbers: double[6] = shape
        count: int64_t = 0
        problem: int64_t = grid_count(address(self.space), dimensions, numbers, address(count))
        return problem, count

    def nearest(self, dimensions: int64_t, shape: tuple) -> tuple:
        """The problem, the entity or 0, and its position."""
        numbers: double[6] = shape
        best = cython.declare(Point)
        memset(address(best), 0, sizeof(Point))
        problem: int64_t = grid_nearest(address(self.space), dimensions, numbers, address(best))
        return problem, best.entity, (best.at[0], best.at[1], best.at[2])

    def __deepcopy__(self, memo: object) -> object:
        """It leaves unsorted what is unsorted here, so that later entries fall in the same way."""
        twin: Cells = Cells()
        space: pointer[Space] = address(twin.space)
        count: int64_t = self.space.added.count
        if count == 0:
            return twin
        if not fit_entries(address(space.added), count):
            raise MemoryError()
        memcpy(space.added.points, self.space.added.points, count * sizeof(Point))
        memcpy(space.added.extents, self.space.added.extents, count * sizeof(Extent))
        space.cell_size, space.dimensions = self.space.cell_size, self.space.dimensions
        space.added.count, space.version = count, 1
        if self.space.sorted.count and not sort_first(space, self.space.sorted.count):
            raise MemoryError()
        return twin

    def __reduce__(self) -> tuple:
        """How many entries are sorted is part of the state, since it decides the order of hits."""
        added: pointer[Entries] = address(self.space.added)
        if added.count == 0:
            return Cells, ()
        points = cast(p_char, added.points)[: added.count * sizeof(Point)]
        extents = cast(p_char, added.extents)[: added.count * sizeof(Extent)]
        space: pointer[Space] = address(self.space)
        return Cells, (), (space.cell_size, space.dimensions, points, extents, count_to_sort(space))

    def __setstate__(self, state: tuple) -> None:
        cell_size, dimensions, points, extents, sorted_count = state
        self.clear()
        rows = zip(
            struct.iter_unpack("q3d", points), struct.iter_unpack("3d", extents), strict=True
        )
        problems = [
            self.add(cell_size, point[0], dimensions, point[1:] + half) for point, half in rows
        ]
        if any(problems) or dimensions not in (2, 3) or not 0 <= sorted_count <= len(problems):
            self.clear()
            raise ValueError("This is not the state of a Grid.")
        if sorted_count and not sort_first(address(self.space), sorted_count):
            raise MemoryError()


@cython.final
@cython.no_gc_clear
@cython.cclass
class Finder:
    """One search, from the interpreter."""

    problem = cython.declare(int64_t, visibility="readonly")
    cells: Cells
    search: Search

    def __cinit__(self, cells: Cells, is_box: int64_t, dimensions: int64_t, shape: tuple):
        numbers: double[6] = shape
        self.cells = cells
        self.problem = grid_search(
            address(self.search), address(cells.space), is_box, dimensions, numbers
        )

    def batch(self) -> list:
        """The next hits, as `(entity, x, y, z)`. There are none at the end, or after a problem."""
        self.problem = self.problem or grid_next(address(self.search))
        hits: pointer[Point] = self.search.hits
        found: int64_t = 0 if self.problem else self.search.found
        row: int64_t
        return [
            (hits[row].entity, hits[row].at[0], hits[row].at[1], hits[row].at[2])
            for row in range(found)
        ]


def layout() -> dict:
    """As in covey.ecs._core."""
    search = cython.declare(Search)
    start: size_t = cast(size_t, address(search))
    return {
        "Search": sizeof(Search),
        "Search.found": cast(size_t, address(search.found)) - start,
        "Search.hits": cast(size_t, search.hits) - start,
        "Point": sizeof(Point),
        "Point.entity": cast(size_t, address(search.hits[0].entity)) - cast(size_t, search.hits),
        "Point.at": cast(size_t, search.hits[0].at) - cast(size_t, search.hits),
    }


def symbols() -> dict:
    return {
        "grid_add": cast(size_t, grid_add),
        "grid_clear": cast(size_t, grid_clear),
        "grid_count": cast(size_t, grid_count),
        "grid_nearest": cast(size_t, grid_nearest),
        "grid_next": cast(size_t, grid_next),
        "grid_rules_out": cast(size_t, grid_rules_out),
        "grid_search": cast(size_t, grid_search),
    }

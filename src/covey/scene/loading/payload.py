"""What a file holds, checked and in columns, but with the file's own ids. Both readers make it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from covey import SceneError, Time
from covey.ecs._core import Field, Record
from covey.ecs.batches import Contents
from covey.ecs.descriptors import EntityDescriptor, default_of
from covey.plugin import field_values
from covey.reflect.errors import ConversionError, refusals

if TYPE_CHECKING:
    from covey.scene.saves.logic_reader import LogicReader
    from covey.scene.saves.remainder import Remainder

Ids: TypeAlias = NDArray[np.int64]

INDEX = 0xFFFFFFFF
"""The part of an id that is its index."""
NO_IDS: Ids = np.zeros(0, np.int64)
NOBODY = 1 << 32
"""An id that is never alive, for a reference to what the file does not have."""


class IdMap:
    """From the ids of a file to those in the world. Without ids, it leaves them as they are."""

    def __init__(self, old: Ids | None = None, new: Ids | None = None, size: int = 0) -> None:
        self.keeps_ids = old is None
        self._old, self._new = np.zeros((2, size + 1), np.int64)
        if old is not None and new is not None:
            self._old[old & INDEX], self._new[old & INDEX] = old, new

    def many(self, ids: Ids) -> Ids:
        """0, which is None, stays 0."""
        if self.keeps_ids:
            return ids
        index = np.minimum(ids & INDEX, len(self._old) - 1)
        found: Ids = np.where(self._old[index] == ids, self._new[index], NOBODY * (ids != 0))
        return found

    def reversed(self) -> "IdMap":
        """The map from the world's ids back to the file's."""
        if self.keeps_ids:
            return self
        new, old = self._new[self._new != 0], self._old[self._new != 0]
        return IdMap(new, old, 1 + int((new & INDEX).max(initial=0)))

    def one(self, entity: int) -> int:
        if self.keeps_ids:
            return entity
        index = min(entity & INDEX, len(self._old) - 1)
        return int(self._new[index]) if self._old[index] == entity else NOBODY


Maker: TypeAlias = Callable[[IdMap], list[Any]]
"""Makes a field's objects, anew for each time that the payload is placed."""


@dataclass
class Rows:
    """One class, for some entities; or for no entity, if it is a resource."""

    cls: Any
    count: int
    columns: dict[str, list[Any] | Maker] = field(default_factory=dict)
    """By field: an array per leaf, or a Maker. A field that is not here takes its default."""
    strays: dict[str, Callable[[Field, IdMap], list[Any]]] = field(default_factory=dict)
    """For each stored name that no field has taken, this reads its values as a given field's."""

    @classmethod
    def of_values(cls, kind: Any, count: int, values: dict[Field, list[Any]]) -> "Rows":
        """Its objects are not made anew, so it is for placing once."""
        return cls(kind, count, {each.name: _column_of(each, values[each]) for each in values})

    @classmethod
    def of_defaults(cls, kind: Any, count: int) -> "Rows":
        """Each is what `kind()` gives."""
        if kind.__init__ is Record.__init__ and not hasattr(kind, "__post_init__"):
            return cls(kind, count)
        made = [field_values(kind()) for _ in range(count)]
        fields = enumerate(kind.__schema__.fields)
        return cls.of_values(kind, count, {each: [row[at] for row in made] for at, each in fields})

    def contents(self, ids: IdMap) -> Contents:
        """Raises ConversionError."""
        leaves: list[Any] = []
        objects: list[list[Any]] = []
        for each in self.cls.__schema__.fields:
            column = self.columns.get(each.name)
            if column is None:
                column = self._defaults(each)
            elif isinstance(each.type, EntityDescriptor) and not callable(column):
                column = [ids.many(column[0])]
            if callable(column):
                objects.append(column(ids))
                leaves += [0] * len(each.leaves)
            else:
                leaves += column
        return leaves, objects

    def _defaults(self, field: Field) -> list[Any] | Maker:
        is_constant = field.options.default_factory is None
        if is_constant and not field.type.has_object and self.count:
            return list(field.check(default_of(field)))
        return _column_of(field, [default_of(field) for _ in range(self.count)])


def _column_of(field: Field, values: list[Any]) -> list[Any] | Maker:
    return (lambda _: values) if field.type.has_object else leaves_of(field, values)


def leaves_of(field: Field, values: list[Any]) -> list[Any]:
    """A column per leaf, of a field that has no object. Raises ConversionError, with its row."""
    rows: list[tuple[Any, ...]] = []
    try:
        with refusals():
            rows.extend(map(field.check, values))
    except ConversionError as problem:
        problem.row = len(rows)
        raise
    columns = zip(*rows, strict=True) if rows else [()] * len(field.leaves)
    return [np.array(each, leaf.dtype) for each, leaf in zip(columns, field.leaves, strict=True)]


@dataclass
class EntityGroup:
    ids: Ids
    rows: list[Rows]
    met: frozenset[type] = frozenset()
    """Requirements that need not be added: these entities had lost them before they were saved."""


@dataclass
class Allocator:
    """The rest of a saved world's ids, so that later spawns get the ids that they would have."""

    free: Ids
    reserved: Ids
    pools: list[tuple[str, int, Ids, int]]
    """A system's name, which of that name it is, its ids, and how many it has taken."""
    born: int


@dataclass
class Payload:
    file: str
    issued: int
    """Every id's index is below this."""
    groups: list[EntityGroup]
    """Each entity is in one."""
    extras: list[EntityGroup] = field(default_factory=list)
    """One more component each, for entities that are in the groups."""
    births: NDArray[np.uint32] | None = None
    """The order of spawning, by index. Without it, that of the indices counts."""
    children: Ids | None = None
    """All that have a parent, with siblings in order. Without it, they go by their indices."""
    resources: list[Rows] = field(default_factory=list)
    absent: list[type] = field(default_factory=list)
    """Resources that the saved world did not have."""
    allocator: Allocator | None = None
    handles: list[Any] = field(default_factory=list)
    warnings: dict[str, None] = field(default_factory=dict)
    has_warned: bool = False
    describe: Callable[[int], str] = "the entity {}".format
    """Names an entity by its id in the file."""
    stamps: dict[type, list[tuple[Ids, Any, Any]]] = field(default_factory=dict)
    """For each component whose changes were read: ids, and when each was changed and added."""
    reader_for: Callable[[IdMap], "LogicReader"] | None = None
    """It is there for a save that has more than entities and `Resource`s."""
    logic: "LogicReader | None" = None
    """What that gave, once the payload is being placed."""
    has_started: bool = False
    """The save says that its Startup had begun."""
    plain_resources: list[object] = field(default_factory=list)
    remainder: "Remainder | None" = None
    """What a save has whose classes are not known."""

    @property
    def resource_types(self) -> list[type]:
        return [*(rows.cls for rows in self.resources), *map(type, self.plain_resources)]

    @property
    def is_of_running_game(self) -> bool:
        """Whether its world had begun Startup, as one that had run a frame had."""
        frames = [rows.columns.get("frame") for rows in self.resources if rows.cls is Time]
        return self.has_started or any(
            isinstance(column, list) and column[0][0] > 0 for column in frames
        )

    def error(self, cause: str) -> SceneError:
        return SceneError(f"Cannot load {self.file}. {cause}")

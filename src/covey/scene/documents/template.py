"""A scene with its prefabs expanded: a row per entity, whose fields are still plain data."""

import bisect
import functools
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from covey import ChildOf
from covey.assets import Handle
from covey.assets.json_lines import Place
from covey.ecs import mistakes
from covey.reflect.errors import ConversionError, wrong
from covey.scene.documents.document import Document
from covey.scene.documents.file_ids import FileId, key_of

if TYPE_CHECKING:
    from covey.scene.documents.reader import Blueprint

Fields = dict[str, Any]
"""By the field's name. An Entity field has None, FAR, or how many rows further on its entity is.

That holds wherever the rows are copied to, so all instances of a prefab share them.
"""
Row = dict[Any, Fields | None]
"""By class. None is for one that the entity lacks, even if another requires it."""

FAR = 1 << 40
"""The distance to an entity that is outside the file."""


class Scoped(NamedTuple):
    """An object field's value. The ids in it are those of a template, in which it has this row."""

    plain: Any
    template: "Template"
    row: int


class Template:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.rows: list[Row | None] = []
        """None is for an entity that an override has removed."""
        self.orders: dict[int, list[int]] = {}
        """By the parent's row: the children that come first."""
        # These have an item for each of the document's entries.
        self.ids: list[FileId] = []
        self.starts: list[int] = []
        self.prefabs: list[Template | None] = []
        self.entry_of: dict[str, int] = {}
        self.unnamed: set[str] = set()
        """The numbers of entries that have no id. Only other files can use them."""
        self.root = 0
        """The row that is the instance, once it has come from `as_prefab`."""
        self.handles: dict[str, Handle[Any]] = {}
        self.blueprint: Blueprint | None = None

    def __deepcopy__(self, memo: object) -> Self:
        return self  # It never changes, so snapshots share it.

    @functools.cached_property
    def as_prefab(self) -> "Template":
        """With one root: its own, or else a new entity that is the parent of them all."""
        roots = [at for at, row in enumerate(self.rows) if row is not None and not row.get(ChildOf)]
        if len(roots) == 1:
            self.root = roots[0]
            return self
        prefab = Template(self.document)
        prefab.rows = [{}, *self.rows]
        for at in roots:
            prefab.rows[at + 1] = {**(self.rows[at] or {}), ChildOf: {"parent": -at - 1}}
        prefab.orders = {at + 1: [each + 1 for each in order] for at, order in self.orders.items()}
        prefab.starts = [start + 1 for start in self.starts]
        prefab.ids, prefab.prefabs, prefab.entry_of = self.ids, self.prefabs, self.entry_of
        prefab.handles = self.handles
        return prefab

    def own_row(self, entry: int) -> int:
        prefab = self.prefabs[entry]
        return self.starts[entry] + (prefab.root if prefab else 0)

    def entry_at(self, row: int) -> int:
        """It is -1 for the new root of a prefab."""
        return bisect.bisect_right(self.starts, row) - 1

    def parent_of(self, row: int) -> int | None:
        distance = ((self.rows[row] or {}).get(ChildOf) or {}).get("parent", FAR)
        return None if distance == FAR else row + distance

    def referred(self, plain: Any) -> int | None:
        """The row that a reference in this file names; None if outside. Raises ConversionError."""
        if (key := key_of(plain)) is None:
            raise wrong("the id of an entity", plain)
        if key == "0":
            return None
        entry = self.entry_of.get(first := key.partition("/")[0])
        if entry is None or first in self.unnamed:
            named = [each for each in self.entry_of if each not in self.unnamed]
            advice = mistakes.did_you_mean(first, named[:10_000]) or ' Give its entity an "id".'
            raise ConversionError(
                f"No entity has the id {plain if key == first else first!r}.{advice}"
            )
        return self.own_row(entry) if key == first else self._below(entry, key[len(first) + 1 :])

    def find(self, path: str) -> int:
        """The row of an entity of this prefab. Raises ConversionError."""
        first, slash, rest = path.partition("/")
        if (entry := self.entry_of.get(first)) is not None:
            return self._below(entry, rest) if slash else self.own_row(entry)
        if (own := self.entry_at(self.root)) >= 0 and self.prefabs[own]:
            try:  # Its root is an instance too, so the entities of that are its own.
                return self._below(own, path)
            except ConversionError as problem:
                if not mistakes.did_you_mean(first, self.entry_of):
                    raise problem from None
        listing = f" It has {', '.join(map(repr, self.ids[:10])) or 'none'}."
        advice = mistakes.did_you_mean(first, list(self.entry_of)[:10_000]) or listing
        file = self.document.title.partition(", a prefab of ")[0]
        raise ConversionError(f"The prefab {file} has no entity {first!r}.{advice}")

    def path_of(self, row: int, *, is_inside: bool = False) -> str:
        """The reverse of `referred`; or, for a prefab that `is_inside` an instance, of `find`."""
        entry = self.entry_at(row)
        if entry < 0 or (prefab := self.prefabs[entry]) is None or row == self.own_row(entry):
            return str(self.ids[entry]) if entry >= 0 else ""
        rest = prefab.path_of(row - self.starts[entry], is_inside=True)
        is_own = is_inside and self.own_row(entry) == self.root
        is_short = is_own and rest.partition("/")[0] not in self.entry_of
        return rest if is_short else f"{self.ids[entry]}/{rest}"

    def place_of(self, row: int) -> Place:
        """Where the file speaks of the entity."""
        entry = max(self.entry_at(row), 0)
        if self.prefabs and (prefab := self.prefabs[entry]) and row != self.own_row(entry):
            for path in self.document.entries[entry].get("overrides", ()):
                if self.starts[entry] + prefab.find(path) == row:
                    return "entities", entry, "overrides", path
        return "entities", entry

    def describe(self, row: int) -> str:
        path = self.path_of(row)
        return "an entity" if path in self.unnamed else f"the entity {path!r}"

    def error(self, row: int, cls: Any, field: str, problem: ConversionError) -> Exception:
        name = cls.__schema__.options.name
        what = f"{name}{f'.{field}' if field else ''}{problem.within} of {self.describe(row)}"
        return self.document.error([*self.place_of(row), name, field], problem.cause, what)

    def _below(self, entry: int, path: str) -> int:
        if (prefab := self.prefabs[entry]) is None:
            raise ConversionError(
                f"{self.ids[entry]!r} is no instance of a prefab, so it has no {path!r}. "
                "A child is named by its own id alone."
            )
        return self.starts[entry] + prefab.find(path)

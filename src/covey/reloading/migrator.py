"""The Migrator of saves, for values that are in memory: an object stays the very object."""

import enum
import sys
from collections.abc import Sequence
from typing import Any

from covey.assets import Handle
from covey.plugin.fields import ConversionError, Decoder, Encoder
from covey.reloading.columns import Columns, FieldColumn
from covey.tooling.fields import default_of, read_field
from covey.tooling.scenes import (
    ABSENT,
    Maker,
    Migrator,
    Rows,
    Stored,
    TypeRegistry,
    leaves_of,
    needs_migration,
)
from covey.tooling.values import TAG, Field, Layout, distinct, refusals

_OBJECT = "object"
"""The key of tagged plain data that has the number of the object that it was written from."""


class LiveMigrator(Migrator):
    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._encoder = _Encoder()
        handles = [c.data[0] for c in columns.values() if c.layout["form"] == "handle"]
        numbers = [number for column in handles for number in distinct(column) if number]
        paths = {number: self._encoder.path_of(Handle.from_id(number)) for number in numbers}
        self._decoder = _Decoder(self._encoder)
        self._written: dict[str, list[Any]] = {}
        """By name, the plain data that `migrate` has got for a column of objects."""
        super().__init__(lambda _: self._decoder, paths)

    def fit_columns(self, cls: Any, version: int, count: int) -> Rows:
        """Fit the columns to the class. As with a save, its `migrate` sees no transient field."""
        rows, current = Rows(cls, count), cls.__schema__.options.version
        self._own = cls.__schema__.by_name
        self._decoder.modules = list(filter(None, [sys.modules.get(cls.__module__)]))
        for is_transient in (True, False) if needs_migration(cls, version) else (None,):
            chosen = {
                name: each
                for name, each in self._columns.items()
                if is_transient in (None, each.field.options.transient)
            }
            layouts = [each.layout | {"name": name} for name, each in chosen.items()]
            data = [each.data for each in chosen.values()]
            stored = Stored("", current if is_transient else version, layouts, count, data)
            rows.columns |= self.fit(stored, cls).columns
        return rows

    def fitting(self, field: Field, value: Any) -> Any:
        """The value itself if the field takes it, or else what a file of it would give."""
        if value is ABSENT:
            return default_of(field)
        if isinstance(value, enum.Enum) and not field.type.has_object:
            return read_field(field, value.name or "", self._decoder)  # Its number may have moved.
        try:
            with refusals():
                checked = field.check(value)
            return checked[-1] if field.type.has_object else value
        except ConversionError as problem:
            try:
                plain = _Encoder().encode(value, type(value))
                return read_field(field, plain, _Decoder(_Encoder()))
            except ConversionError:
                raise problem from None

    def from_plain(self, field: Field, plains: list[Any]) -> list[Any] | Maker:
        """Where `migrate` has passed on a list or a dict as it was, the field gets that object."""
        own = [name for name in (field.name, *field.options.was) if name in self._written]
        sources = own[:1] or [name for name in self._written if name not in self._own]
        plains = plains[:]
        for row, plain in enumerate(plains if field.type.has_object else ()):
            equal = [name for name in sources if self._written[name][row] == plain]
            if len(equal) == 1 and type(plain) in (list, dict):
                plains[row] = self._encoder.stand_in(self._columns[equal[0]].data[row])
        return super().from_plain(field, plains)

    def _fields_of(self, cls: Any) -> Sequence[Field]:
        fields: Sequence[Field] = cls.__schema__.fields
        return fields

    def _column(self, field: Field, described: Layout, column: list[Any]) -> list[Any] | Maker:
        source = self._columns[described["name"]]
        if described["leaves"] and not field.type.has_object:
            return super()._column(field, described, column)
        values: list[Any] = []
        try:
            values.extend(self.fitting(field, each) for each in source.values())
        except ConversionError as problem:
            problem.row = len(values)
            raise
        return (lambda _: values) if field.type.has_object else leaves_of(field, values)

    def _plain(self, described: Layout, column: list[Any]) -> list[Any]:
        if described["leaves"]:
            return super()._plain(described, column)
        name = described["name"]
        self._written[name] = [self._encoder.as_saved(self._columns[name], v) for v in column]
        return self._written[name]


class _Encoder(Encoder):
    """It notes the object behind all tagged data. What no file could hold is only a tag."""

    def __init__(self) -> None:
        super().__init__(int, uses_hints=False)
        self.objects: list[tuple[Any, Any]] = []
        self.handles: dict[str, Handle[Any]] = {}
        self._open: set[int] = set()

    def as_saved(self, column: FieldColumn, value: Any) -> Any:
        kind = column.field.type
        if value is ABSENT:
            return ABSENT
        if kind.has_object or kind.form == "entity":
            return self.part(value, kind.annotation)
        return self.encode(value, type(value))

    def path_of(self, handle: Handle[Any]) -> str:
        path = handle.path or f"the unnamed asset {handle.id}"
        self.handles[path] = handle
        return path

    def stand_in(self, value: Any, plain: dict[str, Any] | None = None) -> dict[str, Any]:
        plain = (plain or {TAG: type(value).__name__}) | {_OBJECT: len(self.objects)}
        self.objects.append((value, plain))
        return plain

    def _encode(self, value: Any, hint: Any, is_trusted: bool) -> Any:
        if id(value) in self._open:  # It contains itself.
            return self.stand_in(value)
        self._open.add(id(value))
        try:
            plain = super()._encode(value, hint, is_trusted)
        except ConversionError:
            return self.stand_in(value)
        finally:
            self._open.remove(id(value))
        return self.stand_in(value, plain) if type(plain) is dict and TAG in plain else plain


class _Decoder(Decoder):
    """Tagged data that is as the encoder wrote it gives the object that it was written from."""

    def __init__(self, encoder: _Encoder) -> None:
        super().__init__(self, _entity_with_id, self._handle_at)
        self._encoder = encoder
        self.modules: list[Any] = []
        """Those that have the classes of the values which `migrate` makes."""

    def find(self, name: str) -> Any:
        classes = (type(value) for value, plain in self._encoder.objects if plain[TAG] == name)
        return next(classes, None) or TypeRegistry(None, self.modules).find(name)

    def decode(self, plain: Any, hint: Any) -> Any:
        if type(plain) is dict and TAG in plain and type(plain.get(_OBJECT)) is int:
            for value, written in self._encoder.objects[plain[_OBJECT] : plain[_OBJECT] + 1]:
                if written == plain:
                    return value
        return super().decode(plain, hint)

    def _handle_at(self, path: str) -> Handle[Any]:
        return self._encoder.handles.get(path) or Handle._of_path(path)


def _entity_with_id(plain: Any) -> int:
    if type(plain) is not int or not 0 < plain < 1 << 63:
        raise ConversionError(f"It must be an entity, not {plain!r}.")
    return plain

"""Fitting what was stored to a class as it is now: renames, other types, and migrations."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from covey.ecs._core import Field
from covey.ecs.descriptors import (
    default_of,
    fields_by_stored_name,
    layout_of,
    read_field,
    saved_fields,
)
from covey.reflect.columns import Layout, numbers_for
from covey.reflect.descriptor import kind_of_form
from covey.reflect.errors import DEEPEST, ConversionError
from covey.reflect.plain import Decoder, Encoder
from covey.scene.loading.payload import IdMap, Maker, Rows, leaves_of

ABSENT = object()
"""In a list of plain values: this row takes the default."""


@dataclass
class Stored:
    """One class's rows, as they were stored. A column is arrays, or a list of plain objects."""

    name: str
    version: int
    fields: list[Layout]
    count: int
    columns: list[list[Any]]


class Migrator:
    """It serves saves and code reloads.

    `decoder_for` gives a Decoder that takes the file's entities through an IdMap.
    """

    def __init__(self, decoder_for: Callable[[IdMap], Decoder], paths: dict[int, str]) -> None:
        self.warnings: dict[str, None] = {}
        self._decoder_for = decoder_for
        self._paths = paths

    def fit(self, stored: Stored, cls: Any) -> Rows:
        """Raises ConversionError."""
        named = {d["name"]: (d, c) for d, c in zip(stored.fields, stored.columns, strict=True)}
        rows = Rows(cls, stored.count)
        if needs_migration(cls, stored.version):
            return self._migrated(stored, rows, {n: self._plain(*named[n]) for n in named})
        fields = self._fields_for(cls, list(named))
        rows.strays = {n: partial(self._read_stray, *named[n]) for n in named if n not in fields}
        for name, field in fields.items():
            try:
                rows.columns[field.name] = self._column(field, *named[name])
            except ConversionError as problem:
                raise problem.inside(f".{field.name}") from None
        return rows

    def _fields_for(self, cls: Any, names: list[str]) -> dict[str, Field]:
        found, kept = fields_by_stored_name(cls, names), self._fields_of(cls)
        for name in names:
            if name not in found:
                self.warnings[stray_warning(cls, name)] = None
        return {name: field for name, field in found.items() if field in kept}

    def _fields_of(self, cls: Any) -> Sequence[Field]:
        """The fields that take what was stored."""
        return saved_fields(cls)

    def from_plain(self, field: Field, plains: list[Any]) -> list[Any] | Maker:
        decoded = partial(self._decoded, field, plains)
        return decoded if field.type.has_object else leaves_of(field, decoded(IdMap()))

    def _decoded(self, field: Field, plains: list[Any], ids: IdMap) -> list[Any]:
        decoder, values = self._decoder_for(ids), []
        try:
            for plain in plains:
                values.append(
                    default_of(field) if plain is ABSENT else read_field(field, plain, decoder)
                )
                decoder.finish()
        except ConversionError as problem:
            problem.row = min(len(values), len(plains) - 1)
            raise problem.inside(f".{field.name}" * field.type.has_object) from None
        return values

    def _read_stray(self, layout: Layout, column: list[Any], field: Field, ids: IdMap) -> list[Any]:
        return self._decoded(field, self._plain(layout, column), ids)

    def _column(self, field: Field, described: Layout, column: list[Any]) -> list[Any] | Maker:
        if field.type.has_object and described["form"] == "object":
            is_text = all(type(each) is str for each in column)
            if is_text and field.type.annotation is str:
                return lambda _: column
        elif {**described, "name": field.name} == layout_of(field):
            field.type.check_columns(column, self._paths)
            return column
        elif described["form"] == "numbers" and len(column) == 1 and field.type.is_scalar:
            try:
                return [numbers_for(field.label, field.leaves[0].dtype, column[0], column[0].shape)]
            except (TypeError, OverflowError):
                pass  # Row by row, whole floats fit an int, and the error has its entity.
        return self.from_plain(field, self._plain(described, column))

    def _plain(self, described: Layout, column: list[Any]) -> list[Any]:
        if described["form"] == "object":
            return column
        kind = kind_of_form(described["form"])
        assert kind is not None
        return kind.plain_rows(column, described, self._paths)

    def _migrated(self, stored: Stored, rows: Rows, plains: dict[str, list[Any]]) -> Rows:
        records: list[dict[str, Any]] = []
        expanded = self._decoder_for(IdMap()).expanded
        for row in range(stored.count):
            try:
                fields = {
                    n: expanded(own[row]) for n, own in plains.items() if own[row] is not ABSENT
                }
                records.append(migrate(rows.cls, fields, stored.version))
            except ConversionError as problem:
                problem.row = row
                raise
        names = list(dict.fromkeys(name for record in records for name in record))
        for name, field in self._fields_for(rows.cls, names).items():
            try:
                column = self.from_plain(field, [record.get(name, ABSENT) for record in records])
            except ConversionError as problem:
                raise problem.inside(f".{field.name}") from None
            rows.columns[field.name] = column
        return rows


def stray_warning(cls: type, name: str) -> str:
    advice = f'If it was renamed, write field(was="{name}").'
    return f"{cls.__name__} no longer has {name!r}, so it is dropped. {advice}"


def needs_migration(cls: Any, version: int) -> bool:
    current = cls.__schema__.options.version
    if version > current:
        raise ConversionError(
            f"It is of version {version}, and this game has version {current}. "
            "Open the file with the newer game that wrote it."
        )
    return version < current and hasattr(cls, "migrate")


def migrate(cls: Any, fields: dict[str, Any], version: int) -> dict[str, Any]:
    """Call the class's own `migrate(fields, version)`, which takes plain data."""
    try:
        migrated = cls.migrate(copy.deepcopy(fields), version)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise ConversionError(f"Its migrate failed on version {version}, with {cause}") from error
    if not isinstance(migrated, dict) or not all(isinstance(name, str) for name in migrated):
        raise ConversionError(f"Its migrate must return a dict of the fields, not {migrated!r}.")
    encoder = Encoder(int, uses_hints=False)
    for name, value in migrated.items():
        try:
            migrated[name] = _made_plain(value, encoder, 3 * DEEPEST)
        except ConversionError as problem:
            raise problem.inside(f".{name}") from None
    return migrated


def _made_plain(value: Any, encoder: Encoder, depth: int) -> Any:
    """Among the plain data that a migration gives, there may be values such as a Vec2."""
    if depth and type(value) is list:
        return [_made_plain(each, encoder, depth - 1) for each in value]
    if depth and type(value) is dict and all(type(key) is str for key in value):
        return {key: _made_plain(each, encoder, depth - 1) for key, each in value.items()}
    return encoder.encode(value, Any)

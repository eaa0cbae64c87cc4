"""Fitting rows to an edited class, so that no value is lost: what has no place is set aside."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from covey import Entity
from covey.plugin.fields import ConversionError
from covey.reloading.columns import Columns, FieldColumn, decoded
from covey.reloading.fingerprints import mark_of
from covey.reloading.migrator import LiveMigrator
from covey.reloading.refusal import ReloadError
from covey.reloading.set_aside import ONE_ROW, RetainedValues
from covey.tooling.fields import fields_by_stored_name
from covey.tooling.scenes import ABSENT, IdMap, Ids, Rows, needs_migration, stray_warning, value_of
from covey.tooling.values import Field


class RowConversion:
    """Making it does all that can fail, and changes nothing. It raises ReloadError."""

    def __init__(
        self,
        old: Any,
        new: Any,
        columns: Columns,
        ids: Ids,
        earlier: list[RetainedValues],
        first_values: dict[str, Any] | None = None,
    ) -> None:
        """A new field takes its value from `first_values`, or else it takes its default."""
        self._old, self._new, self._ids = old, new, ids
        self._version, self._new_version = (c.__schema__.options.version for c in (old, new))
        self._fields: dict[str, Field] = {each.name: each for each in new.__schema__.fields}
        version = min(self._version, self._new_version)  # An edit may be undone.
        self.runs_migrate = needs_migration(new, version)
        self.asides: list[RetainedValues] = []
        """All that is aside from now on, with the latest first."""
        self.notes: list[str] = []
        self.returned: set[str] = set()
        """The fields that have got values back."""
        self.sources = self._sources_in(columns)
        """The former name of each field that goes on."""
        names = {} if self.runs_migrate else {was: name for name, was in self.sources.items()}
        self._columns = {names.get(name, name): each for name, each in columns.items()}
        self._filled: dict[str, set[int]] = {}
        left = [each for each in earlier if each.values and not self._bring_back(each)]
        migrator = LiveMigrator(self._columns)
        try:
            self._rows = migrator.fit_columns(new, version, len(ids))
            given = {self._fields[name]: [value] for name, value in (first_values or {}).items()}
            self._rows.columns = Rows.of_values(new, 1, given).columns | self._rows.columns
            self.leaves, self.objects = self._rows.contents(IdMap())
            self.first = self._first()
            """The first row, as a value of the new class."""
        except ConversionError as problem:
            raise self._refusal(problem) from problem.__cause__
        for name, column in self._columns.items():
            self._set_aside(name, column, stray_warning(new, name) in migrator.warnings)
        self.asides += left

    def _first(self) -> Any:
        """Its objects are those of `contents`, since decoding again would make others."""
        rows = Rows(self._new, 1)
        for each in self._new.__schema__.fields:
            if each.type.has_object:
                own = self.objects[each.object_column]
                rows.columns[each.name] = lambda _, own=own: own  # type: ignore[misc]
            else:
                rows.columns[each.name] = [self.leaves[leaf.position] for leaf in each.leaves]
        return value_of(rows, IdMap())

    def _sources_in(self, columns: Columns) -> dict[str, str]:
        """A field also follows a rename that is undone."""
        found = fields_by_stored_name(self._new, list(columns))
        sources = {field.name: name for name, field in found.items()}
        for name in [each for each in columns if each not in found]:
            for was in columns[name].field.options.was:
                if was in self._fields and was not in sources:
                    sources[was] = name
                    break
        return sources

    def _bring_back(self, aside: RetainedValues) -> bool:
        """Put the values among the columns, if the class has a place for them now."""
        if (name := self._place_of(aside)) is None:
            return False
        column, filled = self._columns.get(name), self._filled.setdefault(name, set())
        values = column.values() if column else [ABSENT] * len(self._ids)
        current = dict(zip(self._ids.tolist(), values, strict=True))
        restored = dict(aside.to_restore(current, filled))
        filled.update(restored)
        if filled:
            values = list((current | restored).values())
            self._columns[name] = FieldColumn.of_values((column or aside).field, values)
            self.returned.add(name)
        return True

    def _place_of(self, aside: RetainedValues) -> str | None:
        if self.runs_migrate:
            is_free = aside.became is not None or aside.name not in self._columns
            return aside.name if is_free and aside.version == self._version else None
        has_migrate = hasattr(self._new, "migrate") or hasattr(self._old, "migrate")
        if aside.became is not None and aside.version != self._new_version and has_migrate:
            return None
        field = fields_by_stored_name(self._new, [aside.name]).get(aside.name)
        former = [n for n in aside.field.options.was if n in self._fields.keys() - self.sources]
        field = field or (self._fields[former[0]] if former else None)
        if field is None:
            return None
        try:
            migrator = LiveMigrator({})
            for value in aside.values.values():
                field.check(migrator.fitting(field, value))
        except (ConversionError, TypeError, ValueError, OverflowError):
            return None
        return field.name

    def _set_aside(self, name: str, column: FieldColumn, is_stray: bool) -> None:
        field = self._fields.get(name) if name in self._rows.columns else None
        label, became = f"{self._new.__name__}.{name}", None
        if field is None:
            rows = [row for row, each in enumerate(column.values()) if each is not ABSENT]
            note = (
                f"{self._new.__name__} no longer has {name!r}, so its values are set aside. If it "
                f'was renamed, write field(was="{name}"). Undoing the edit brings them back too.'
            )
        else:
            changes = dict(self._changes(column, field))
            rows, became = list(changes), {int(self._ids[row]): changes[row] for row in changes}
            note = (
                f"{label} cannot hold its values exactly any more, so they are set aside. Undoing "
                "the edit brings back those that the game has not changed since."
            )
        if not rows:
            return
        is_told = became is not None and name in self.returned
        if (is_stray or not self.runs_migrate) and not is_told:
            self.notes.append(note)
        values = column.values()
        version = self._version if field is None or self.runs_migrate else self._new_version
        by_entity = {int(self._ids[row]): values[row] for row in rows}
        self.asides.append(RetainedValues(name, column.field, version, by_entity, became))

    def _changes(self, column: FieldColumn, field: Field) -> Iterator[tuple[int, Any]]:
        """The rows whose values have changed on the way, and the mark of what each has become."""
        if field.type.has_object:
            now = self.objects[field.object_column]
        else:
            leaves = [self.leaves[leaf.position] for leaf in field.leaves]
            if len(leaves) == len(column.data) and all(map(_is_exact, leaves, column.data)):
                return
            now = decoded(field.type, leaves)
        for row, (before, after) in enumerate(zip(column.values(), now, strict=True)):
            if before is not after and before is not ABSENT and mark_of(before) != mark_of(after):
                yield row, (after,) if field.cell else mark_of(after)

    def _refusal(self, problem: ConversionError) -> ReloadError:
        owner = "" if self._ids is ONE_ROW else f" of {Entity(self._ids[problem.row or 0])}"
        place = f"{self._old.__name__}{problem.within}{owner}"
        return ReloadError(f"{place} does not fit its class as that is now. {problem.cause}")


def _is_exact(new: Any, old: Any) -> bool:
    """NumPy compares a large integer with a float only after rounding it."""
    with np.errstate(invalid="ignore"):
        return np.array_equal(new, old) and np.array_equal(new.astype(old.dtype), old)

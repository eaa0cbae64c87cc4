"""Reading the fields that one file gives for one class."""

from typing import Any

from covey.ecs import mistakes
from covey.ecs._core import Field
from covey.ecs.descriptors import EntityDescriptor, default_of, fields_by_stored_name
from covey.reflect.errors import ConversionError, wrong
from covey.reflect.plain import TAG
from covey.scene.documents.template import FAR, Fields, Scoped, Template
from covey.scene.loading.migration import migrate, needs_migration


def may_refer(field: Field) -> bool:
    """Whether there can be an entity in it."""
    kind = field.type
    return isinstance(kind, EntityDescriptor) or (kind.has_object and kind.annotation is not str)


class FieldReader:
    """It settles names and references. The values are checked later, a column at a time."""

    def __init__(self, cls: Any, template: Template) -> None:
        self.cls = cls
        schema = cls.__schema__
        self._template = template
        self._names = {each.name for each in schema.fields}
        self._referring = [each for each in schema.fields if may_refer(each)]
        self._aliases: dict[str, tuple[str, int]] = cls._aliases
        self._version = int(template.document.versions.get(schema.options.name, 1))
        try:
            self._migrates = needs_migration(cls, self._version)
        except ConversionError as problem:
            name = schema.options.name
            raise template.document.error(["versions", name], problem.cause, name) from None

    def read(self, given: Any, base: Fields | None, row: int) -> Fields:
        """The fields of `base`, with those that are given in their place. Neither is changed."""
        name = ""
        try:
            if type(given) is not dict:
                first = next(iter(self.cls.__schema__.by_name), None)
                example = "{}" if first is None else f'{{"{first}": ...}}'
                raise wrong(f"an object of its fields, as {example}", given)
            if self._migrates and (given or base is None):
                given = migrate(self.cls, given, self._version)
            parts: Fields = {}
            if not given.keys() <= self._names:
                renamed = fields_by_stored_name(self.cls, list(given))
                parts = {key: each for key, each in given.items() if key not in renamed}
                given = {field.name: given[key] for key, field in renamed.items()}
            fields: Fields = base | given if base else given
            if self._referring:
                fields = dict(fields)
                for each in self._referring:
                    if (name := each.name) in given:
                        fields[name] = self._anchored(each, given[name], row)
            for name, part in parts.items():
                self._set_part(fields, name, part)
            return fields
        except ConversionError as problem:
            raise self._template.error(row, self.cls, name, problem) from problem.__cause__

    def _anchored(self, field: Field, plain: Any, row: int) -> Any:
        if not isinstance(field.type, EntityDescriptor):
            return Scoped(plain, self._template, row)
        if plain is None and field.type.optional:
            return None
        if type(plain) is dict and plain.get(TAG) == "Entity":  # as a migration may give it
            plain = plain.get("value")
        target = self._template.referred(plain)
        return FAR if target is None else target - row

    def _set_part(self, fields: Fields, alias: str, part: Any) -> None:
        if alias not in self._aliases:
            later = [each.name for each in self.cls.__schema__.fields if alias in each.options.was]
            if later:
                raise ConversionError(
                    f"It is an old name of {later[0]!r}, which is given too. Remove one."
                )
            raise ConversionError(mistakes.unknown_field(self.cls, alias))
        if type(part) not in (int, float) and part not in ("nan", "inf", "-inf"):
            raise wrong("a number", part)
        name, position = self._aliases[alias]
        field = self.cls.__schema__.by_name[name]
        whole = fields[name] if name in fields else list(default_of(field))
        if type(whole) is list and position < len(whole):  # Else the field is refused later.
            fields[name] = [*whole[:position], part, *whole[position + 1 :]]

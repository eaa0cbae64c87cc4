"""The descriptors of entities, handles and records."""

import enum
import types
from collections.abc import Callable
from typing import Any, Self, get_origin

import numpy as np

from covey.ecs import mistakes, set_descriptors  # noqa: F401 (importing it registers them)
from covey.ecs._core import Field, Record, assign, field_values, from_values, has_owner, leaf_values
from covey.ecs.entity import Entity
from covey.ecs.errors import CoveyError
from covey.ecs.fields import FieldOptions
from covey.ecs.handle import Handle
from covey.ecs.native_fields import native_field_for
from covey.ecs.object_fields import ArrayField, ObjectField
from covey.ecs.record_schema import record_rule
from covey.reflect.absent import Absent
from covey.reflect.annotations import union_members, unmarked, without_none
from covey.reflect.columns import INT64_MAX, Layout, Numbers, distinct, plain_numbers
from covey.reflect.copying import Copier
from covey.reflect.descriptor import Descriptor, Mutable, Rule, descriptor_of_field
from covey.reflect.errors import ConversionError, refusals, refuse_rows, wrong
from covey.reflect.graph_decoder import GraphDecoder
from covey.reflect.graph_encoder import GraphEncoder
from covey.reflect.origins import is_engine
from covey.reflect.plain import TAG, Decoder, Encoder
from covey.reflect.scalars import Atom

VERSION = "$version"
NO_PATH = (
    "Its asset was made in code, and has no path. Give it a name when you add it: "
    'assets.add(value, name="ball").'
)


def field_type_for(annotation: Any, options: FieldOptions | None = None) -> Descriptor:
    found = descriptor_of_field(annotation)
    found = (
        found or native_field_for(annotation, options or FieldOptions()) or ObjectField(annotation)
    )
    if found.annotation is None:
        found.annotation = annotation
    return found


def saved_fields(cls: Any) -> list[Field]:
    """The fields that a save has.

    The engine's systems work out the transient numbers of its components only as things change,
    so a save keeps those too.
    """
    schema = cls.__schema__
    is_derived = is_engine(cls.__module__) and schema.options.role == "component"
    return [
        each
        for each in schema.fields
        if not each.options.transient or (is_derived and not each.type.has_object)
    ]


def layout_of(field: Field) -> Layout:
    """How a save describes the field, so that its columns can be read without the class."""
    if field.type.has_object:
        return {"name": field.name, "form": ObjectField.form, "leaves": []}
    leaves = [leaf.dtype.name for leaf in field.leaves]
    return {"name": field.name, "form": field.type.form, "leaves": leaves, **field.type.details()}


class _Id(Atom):
    """The base descriptor of ids. They are one leaf, in which 0 stands for None."""

    dtypes = (np.int64,)
    optional = False

    @classmethod
    def is_sound(cls, layout: Layout) -> bool:
        return bool(layout["leaves"] == ["int64"])


class EntityDescriptor(_Id):
    cls = Entity
    form = "entity"

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        inner, optional = without_none(unmarked(annotation))
        if unmarked(inner) is not Entity:
            return None
        found = cls(Entity)
        found.optional = optional
        return found

    def token(self, value: Any) -> str:
        return str(int(value))

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        return encoder.name_of_entity(int(value))

    def read(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        return Entity(decoder.entity_named(plain))

    def rule(self, hint: Any, rule_for: Callable[[Any], Rule]) -> Rule:
        return {"type": ["string", "integer"], "minimum": 0, "minLength": 1}

    def encode(self, value: Any, label: str) -> tuple[Any, ...]:
        if value is None and self.optional:
            return (0,)
        if not isinstance(value, (int, np.integer)) or isinstance(value, bool):
            advice = "Declare the field as Entity | None." if value is None else ""
            raise mistakes.wrong_type(label, "an Entity", value, advice)
        if not 0 < value <= INT64_MAX:
            raise mistakes.impossible_entity(label, int(value))
        return (value,)

    def encode_array(self, values: Numbers, label: str) -> list[Numbers]:
        columns = super().encode_array(values, label)
        if values.size and columns[0].min() < (0 if self.optional else 1):
            raise mistakes.impossible_entity(label, int(columns[0].min()))
        return columns

    def decode(self, *stored: Any) -> Any:
        return None if self.optional and stored[0] == 0 else Entity(stored[0])

    def equal(self, first: Any, second: Any) -> bool:
        return bool(first == second)

    @classmethod
    def plain_rows(cls, columns: list[Numbers], layout: Layout, paths: dict[int, str]) -> list[Any]:
        return [{TAG: "Entity", "value": each} if each else None for each in columns[0].tolist()]

    def check_columns(self, columns: list[Numbers], paths: dict[int, str]) -> None:
        refuse_rows(columns[0] < (0 if self.optional else 1), "It names no entity.")


class HandleDescriptor(_Id):
    """The descriptor of a Handle. Files store the path of its asset."""

    cls = Handle
    form = "handle"
    is_handle = True

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        members = [unmarked(member) for member in union_members(unmarked(annotation))]
        kinds = {get_origin(member) or member for member in members}
        if kinds - {types.NoneType} != {Handle}:
            return None
        found = cls(Handle)
        found.optional = types.NoneType in kinds
        return found

    def token(self, value: Any) -> str:
        return f"Handle({value._id})"

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        if value.path is None:
            raise ConversionError(NO_PATH)
        return value.path

    def read(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        if not isinstance(plain, str) or not plain:
            raise wrong("the path of an asset", plain)
        return decoder.handle_of(plain)

    def rule(self, hint: Any, rule_for: Callable[[Any], Rule]) -> Rule:
        return {"type": "string", "minLength": 1}

    def encode(self, value: Any, label: str) -> tuple[Any, ...]:
        if value is None and self.optional:
            return (0,)
        if not isinstance(value, Handle):
            advice = "Get one from AssetServer.load(path), or from Assets[T].add(asset)."
            raise mistakes.wrong_type(label, "a Handle", value, advice)
        return (value._id,)

    def decode(self, *stored: Any) -> Any:
        return None if self.optional and stored[0] == 0 else Handle.from_id(stored[0])

    @classmethod
    def plain_rows(cls, columns: list[Numbers], layout: Layout, paths: dict[int, str]) -> list[Any]:
        return [paths.get(each) for each in columns[0].tolist()]

    def check_columns(self, columns: list[Numbers], paths: dict[int, str]) -> None:
        for number in distinct(columns[0]):
            if number not in paths and (number or not self.optional):
                refuse_rows(columns[0] == number, "It names no asset.")


class RecordDescriptor(Mutable):
    """Components, resources, events and timers, as values. Their parts are their fields' values.

    As a field, a small record of numbers such as a Timer is kept among the leaves of its owner.
    """

    form = "nested"
    may_be_provided = True

    def __init__(self, cls: Any) -> None:
        self.cls = cls
        self.fields: tuple[Field, ...] = cls.__schema__.fields
        self.is_in_scenes = cls.__schema__.options.role is not None

    @classmethod
    def describes(cls, kind: type) -> bool:
        return issubclass(kind, Record) and "__schema__" in vars(kind)

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        kind = unmarked(annotation)
        if not (isinstance(kind, type) and cls.describes(kind)):
            return None
        found = cls(kind)
        schema = found.nested = found.cls.__schema__
        found.part_names = tuple(schema.by_name)
        found.dtypes = [leaf.dtype.type for leaf in schema.leaves]
        is_flat = all(field.type.is_scalar for field in found.fields)
        return found if is_flat and schema.options.role == "nested" else None

    @property
    def name(self) -> str:
        return str(self.cls.__schema__.options.name)

    def split(self, value: Any) -> Any:
        return field_values(value)

    def fill(self, value: Any, parts: Any) -> None:
        for each, item in zip(self.fields, parts, strict=True):
            assign(value, each.name, item)

    def copy(self, value: Any, copier: Copier) -> Any:
        """A reference or a world's resource is kept, since writes to a copy would be lost."""
        return copier.keep(value) if has_owner(value) else copier.filled(self, value)

    def can_fill(self, value: Any) -> bool:
        return not has_owner(value)

    def contents(self, value: Any) -> Any:
        try:
            return list(self._lasting(value).values())
        except CoveyError:  # It is a reference, and its entity has gone.
            return None

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        """In a save, `migrate` is to find each field as it finds that of a column."""
        options, is_saving = self.cls.__schema__.options, isinstance(encoder, GraphEncoder)
        plains = {VERSION: options.version} if is_saving and options.role != "nested" else {}
        for each, item in self._lasting(value).items():
            is_bare = is_saving and not each.type.has_object and each.type.form != "entity"
            try:
                plains[each.name] = (
                    encoder.encode(item, each.type.annotation)
                    if is_bare
                    else each.type.write_field(item, encoder)
                )
            except ConversionError as problem:
                raise problem.inside(f".{each.name}") from None
        return plains

    def read_parts(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        if isinstance(plain, dict):
            if VERSION in plain and isinstance(decoder, GraphDecoder):
                game: Any = decoder.program
                fields = {name: each for name, each in plain.items() if name != VERSION}
                plain = game.migrated(self.cls, fields, plain[VERSION], decoder)
            renamed = fields_by_stored_name(self.cls, list(plain))
            plain = {renamed[key].name if key in renamed else key: plain[key] for key in plain}
        given = decoder.members(plain, self.cls, [each.name for each in self.fields])
        values = []
        for each in self.fields:
            if each.name not in given:
                values.append(blank_of(each) if each.options.transient else default_of(each))
                continue
            try:
                values.append(read_field(each, given[each.name], decoder))
            except ConversionError as problem:
                raise problem.inside(f".{each.name}") from None
        return values

    def rule(self, hint: Any, rule_for: Callable[[Any], Rule]) -> Rule:
        is_nested = self.cls.__schema__.options.role == "nested"
        return record_rule(self.cls) if is_nested else {"type": "object"}

    def _lasting(self, value: Any) -> dict[Field, Any]:
        pairs = zip(self.fields, field_values(value), strict=True)
        return {each: item for each, item in pairs if not each.options.transient}

    def encode(self, value: Any, label: str) -> tuple[Any, ...]:
        if type(value) is not self.cls:
            raise mistakes.wrong_type(label, f"a {self.cls.__name__}", value)
        return leaf_values(value)

    def decode(self, *stored: Any) -> Any:
        return from_values(self.cls, list(stored))

    def details(self) -> Layout:
        return {"parts": list(self.part_names)}

    @classmethod
    def is_sound(cls, layout: Layout) -> bool:
        parts = layout.get("parts")
        is_listed = isinstance(parts, list) and all(isinstance(each, str) for each in parts)
        return is_listed and len(layout["parts"]) == len(layout["leaves"]) >= 1

    @classmethod
    def plain_rows(cls, columns: list[Numbers], layout: Layout, paths: dict[int, str]) -> list[Any]:
        rows = zip(*map(plain_numbers, columns), strict=True)
        return [dict(zip(layout["parts"], row, strict=True)) for row in rows]


def default_of(field: Field) -> Any:
    if not field.options.has_default:
        raise ConversionError(
            f"{field.label} is not given, and has no default. Give the field a default."
        )
    return field.make_default()


def blank_of(field: Field) -> Any:
    """What a transient field has after a load: its default, or else a placeholder or zero."""
    if field.options.has_default:
        return field.make_default()
    if isinstance(field.type, ArrayField):
        return np.zeros(0, field.type.element)
    if field.type.has_object:
        return Absent(field.label)
    if isinstance(kind := field.type.cls, enum.EnumType):
        return next(iter(kind))
    with refusals():
        return field.type.decode(*(leaf.dtype.type().item() for leaf in field.leaves))


def read_field(field: Field, plain: Any, decoder: Decoder) -> Any:
    """The value of a field for plain data. What a save could not hold becomes the default."""
    value = field.type.read_field(plain, decoder)
    if isinstance(value, Absent) and field.options.has_default:
        return field.make_default()
    with refusals():
        return field.check(value)[-1] if field.type.has_object else value


def fields_by_stored_name(cls: Any, names: list[str]) -> dict[str, Field]:
    """The field of each stored name. A field's own name comes before those that it `was`."""
    found: dict[str, Field] = {}
    fields = cls.__schema__.fields
    own = {each.name for each in fields}
    for each in fields:
        earlier = [name for name in each.options.was if name not in own]
        name = next((n for n in (each.name, *earlier) if n in names and n not in found), None)
        if name is not None:
            found[name] = each
    return found

"""Making components and resources from JSON, and changing one field by its path."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from covey.plugin import field_values
from covey.plugin.fields import ConversionError
from covey.remote.values import OPAQUE, RemoteDecoder, RemoteEncoder
from covey.tooling.fields import default_of, fields_by_stored_name, read_field
from covey.tooling.values import TAG, Field, Floats, from_values, refusals, wrong
from covey.tooling.world import mistakes

Step = str | int
_STEP = re.compile(r"\.([^.\[\]]+)|\[([0-9]{1,9})\]")


def record_from(cls: Any, plain: Any, reader: RemoteDecoder) -> Any:
    """As from a scene: what is left out takes its default, and no `__init__` runs."""
    if type(plain) is not dict:
        raise wrong("an object of its fields", plain)
    named = fields_by_stored_name(cls, list(plain))
    values = {field: _read(field, plain[name], reader) for name, field in named.items()}
    fields = cls.__schema__.fields
    with refusals():
        record = from_values(cls, [values[f] if f in values else default_of(f) for f in fields])
    for name in (name for name in plain if name not in named):
        if name not in cls._aliases:
            raise ConversionError(mistakes.unknown_field(cls, name))
        whole, position = cls._aliases[name]
        field = cls.__schema__.by_name[whole]
        parts = list(getattr(record, whole))
        parts[position] = plain[name]
        values[field] = _read(field, parts, reader)
        record = with_field(record, field, values[field])
    return record


def with_field(record: Any, field: Field, value: Any) -> Any:
    """A plain copy."""
    pairs = zip(record.__schema__.fields, field_values(record), strict=True)
    return from_values(type(record), [value if f is field else own for f, own in pairs])


def changed_field(
    record: Any, path: str, plain: Any, writer: RemoteEncoder, reader: RemoteDecoder
) -> tuple[Field, Any]:
    """The field that the path leads into, and its new value. The record stays as it is."""
    cls = type(record)
    name, *steps = _steps_of(path)
    if name in cls._aliases:
        name, position = cls._aliases[name]
        steps.insert(0, position)
    if (field := cls.__schema__.by_name.get(name)) is None:
        raise ConversionError(mistakes.unknown_field(cls, str(name)))
    if steps:
        now = field_values(record)[cls.__schema__.fields.index(field)]
        whole = field.type.write_field(now, writer)
        try:
            _put(whole, now, steps, plain)
        except ConversionError as problem:
            raise problem.inside(f".{name}") from None
        plain = whole
    return field, _read(field, plain, reader)


def _read(field: Field, plain: Any, reader: RemoteDecoder) -> Any:
    try:
        if field.options.transient:
            raise ConversionError("It is transient, and so belongs to the running game alone.")
        value = read_field(field, plain, reader)
        with refusals():
            field.check(value)
        return value
    except ConversionError as problem:
        raise problem.inside(f".{field.name}") from None


def _steps_of(path: str) -> list[Step]:
    dotted = path if path.startswith(".") else f".{path}"
    if _STEP.sub("", dotted):
        raise ConversionError(
            f'{path!r} is no path. Write one like "speed", "size.x" or "items[2].name".'
        )
    return [name or int(position) for name, position in _STEP.findall(dotted)]


def _put(whole: Any, value: Any, steps: list[Step], plain: Any) -> None:
    """`value` is what `whole` was made from. It has the names of a vector's parts."""
    passed = ""
    for count, step in enumerate(steps, 1):
        if type(whole) is dict and whole.get(TAG, OPAQUE) != OPAQUE:
            whole = whole["value"]
        key = step
        if isinstance(value, Floats) and step in (names := type(value).__match_args__):
            key = list(names).index(step)
        elif type(whole) is list and type(step) is str and step.isdecimal():
            key = int(step)
        is_item = type(whole) is list and type(key) is int and key < len(whole)
        if not (is_item or (type(whole) is dict and TAG not in whole and key in whole)):
            raise ConversionError(f"It has no part {step!r}.", passed)
        if count == len(steps):
            whole[key] = plain
        else:
            whole, value = whole[key], _part_of(value, key)
            passed += f"[{step}]" if type(step) is int else f".{step}"


def _part_of(value: Any, key: Step) -> Any:
    if isinstance(value, Mapping):
        return value.get(key)
    if isinstance(key, str):
        return getattr(value, key, None)
    return value[key] if isinstance(value, Sequence) and key < len(value) else None

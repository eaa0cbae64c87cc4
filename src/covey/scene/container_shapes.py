"""The shapes of values that hold other values."""

from __future__ import annotations

import dataclasses
import typing
from collections import Counter, OrderedDict, deque
from typing import TYPE_CHECKING, Any, get_args

from covey.ecs._core import Field, field_values, from_values
from covey.ecs.record_type import is_record_type
from covey.reflect.errors import ConversionError, refusals, wrong
from covey.scene.shapes import TAG, Shape

if TYPE_CHECKING:
    from covey.scene.values import Decoder, Encoder


class Sequences(Shape):
    classes = (list, tuple, set, frozenset, deque)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        if (size := _fixed_size(type(value), hint)) not in (None, len(value)):
            raise ConversionError(
                f"It has {len(value)} items, and its annotation has {size}. Change one."
            )
        items = encoder.items(value, _item_hints(type(value), hint, len(value)))
        if isinstance(value, deque) and value.maxlen is not None:
            return {"maxlen": value.maxlen, "items": items}
        return sorted(items, key=repr) if isinstance(value, set | frozenset) else items

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        options = {}
        if cls is deque and isinstance(plain, dict):
            plain, options = plain.get("items"), {"maxlen": plain.get("maxlen")}
        if not isinstance(plain, list):
            raise wrong("a list", plain)
        if (size := _fixed_size(cls, hint)) not in (None, len(plain)):
            raise wrong(f"a list of {size} items", plain)
        items = decoder.items(plain, _item_hints(cls, hint, len(plain)))
        with refusals():
            return cls(items, **options)


def _fixed_size(cls: type, hint: Any) -> int | None:
    given = get_args(hint) if cls is tuple and typing.get_origin(hint) is tuple else ()
    return len(given) if given and ... not in given else None


def _item_hints(cls: type, hint: Any, count: int) -> list[Any]:
    given = get_args(hint)
    if _fixed_size(cls, hint) == count:
        return list(given)
    return [given[0] if given else Any] * count


class Mappings(Shape):
    """An object where all keys are text, and otherwise a list of pairs."""

    classes = (dict, OrderedDict, Counter)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        of_key, of_value = (*get_args(hint), Any, Any)[:2]
        keys = encoder.items(value, [of_key] * len(value))
        values = encoder.items(value.values(), [of_value] * len(value))
        if all(type(key) is str and key != TAG for key in keys):
            return dict(zip(keys, values, strict=True))
        return [list(pair) for pair in zip(keys, values, strict=True)]

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        of_key, of_value = (*get_args(hint), Any, Any)[:2]
        pairs = [list(pair) for pair in plain.items()] if isinstance(plain, dict) else plain
        if not isinstance(pairs, list) or not all(type(p) is list and len(p) == 2 for p in pairs):
            raise wrong("an object, or a list of pairs", plain)
        if of_key is int and isinstance(plain, dict):
            with refusals():
                pairs = [[int(key), value] for key, value in pairs]
        keys = decoder.items([pair[0] for pair in pairs], [of_key] * len(pairs))
        values = decoder.items([pair[1] for pair in pairs], [of_value] * len(pairs))
        with refusals():
            return cls(dict(zip(keys, values, strict=True)))


class Structures(Shape):
    """Dataclasses and named tuples. As for a component, no `__init__` or `__post_init__` runs."""

    def takes(self, cls: type) -> bool:
        return dataclasses.is_dataclass(cls) or (issubclass(cls, tuple) and hasattr(cls, "_fields"))

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        hints = encoder.hints_of(type(value))
        with refusals():
            values = {name: getattr(value, name, None) for name in _defaults_of(type(value))}
        return {name: encoder.member(name, each, hints.get(name)) for name, each in values.items()}

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        defaults, hints = _defaults_of(cls), decoder.hints_of(cls)
        given = decoder.members(plain, cls, list(defaults))
        values = {}
        for name, default in defaults.items():
            if name not in given and default is None:
                raise ConversionError(f"{cls.__name__} needs {name!r}, which has no default.")
            values[name] = (
                decoder.member(name, given[name], hints.get(name)) if name in given else default()
            )
        if issubclass(cls, tuple):
            return tuple.__new__(cls, values.values())
        with refusals():
            made = object.__new__(cls)
        for name, value in values.items():
            object.__setattr__(made, name, value)
        return made


def _defaults_of(cls: Any) -> dict[str, Any]:
    """For each field, what makes its default; or None."""

    def constant(value: Any) -> Any:
        return None if value is dataclasses.MISSING else lambda: value

    if issubclass(cls, tuple):
        given = getattr(cls, "_field_defaults", {})
        return {
            name: constant(given.get(name, dataclasses.MISSING))
            for name in getattr(cls, "_fields", ())
        }
    return {
        each.name: each.default_factory
        if callable(each.default_factory)
        else constant(each.default)
        for each in dataclasses.fields(cls)
    }


class Records(Shape):
    """Timers, and components that are kept as values."""

    def takes(self, cls: type) -> bool:
        return is_record_type(cls)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        pairs = zip(value.__schema__.fields, field_values(value), strict=True)
        return {
            each.name: encoder.member(each.name, each.type.to_saved(item), each.type.annotation)
            for each, item in pairs
            if not each.options.transient
        }

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        fields = cls.__schema__.fields
        if isinstance(plain, dict):
            later = {old: f.name for f in fields if f.name not in plain for old in f.options.was}
            own = cls.__schema__.by_name
            plain = {
                key if key in own else later.get(key, key): each for key, each in plain.items()
            }
        given = decoder.members(plain, cls, [each.name for each in fields])
        values = [
            decoder.member(each.name, given[each.name], each.type.annotation)
            if each.name in given
            else default_of(each)
            for each in fields
        ]
        with refusals():
            pairs = zip(fields, values, strict=True)
            restored = [f.type.from_saved(v) if f.name in given else v for f, v in pairs]
            return from_values(cls, restored)


def default_of(field: Field) -> Any:
    if not field.options.has_default:
        raise ConversionError(
            f"{field.label} is not given, and has no default. Give the field a default."
        )
    return field.make_default()

"""The descriptors of Python's containers."""

from __future__ import annotations

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from itertools import chain
from typing import TYPE_CHECKING, Any, ClassVar, Literal, get_args, get_origin

from covey.reflect.annotations import union_members, unmarked
from covey.reflect.descriptor import Descriptor, Mutable, Rule
from covey.reflect.errors import ConversionError, hashing, refusals, wrong
from covey.reflect.plain import TAG

if TYPE_CHECKING:
    from covey.reflect.copying import Copier
    from covey.reflect.plain import Decoder, Encoder


class CollectionDescriptor(Descriptor):
    """A container that files have as a list."""

    is_container = True

    def split(self, value: Any) -> Any:
        return value

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        if (size := self._fixed_size(hint)) not in (None, len(value)):
            if not encoder.uses_hints:  # A save keeps what is there.
                return {"items": encoder.items(value, [Any] * len(value))}
            raise ConversionError(
                f"It has {len(value)} items, and its annotation has {size}. Change one."
            )
        return encoder.items(value, self._hints(hint, len(value)))

    def read_parts(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        if not isinstance(plain, list):
            raise wrong("a list", plain)
        if (size := self._fixed_size(hint)) not in (None, len(plain)):
            raise wrong(f"a list of {size} items", plain)
        return decoder.items(plain, self._hints(hint, len(plain)))

    def rule(self, hint: Any, rule_for: Callable[[Any], Rule]) -> Rule:
        given = get_args(hint)
        if self.cls is tuple and ... not in given:
            return {"type": "array"}
        return {"type": "array", "items": rule_for(given[0]) if given else {}}

    def _fixed_size(self, hint: Any) -> int | None:
        given = get_args(hint) if self.cls is tuple and get_origin(hint) is tuple else ()
        return len(given) if given and ... not in given else None

    def _hints(self, hint: Any, count: int) -> list[Any]:
        given = get_args(hint)
        return list(given) if self._fixed_size(hint) == count else [(*given, Any)[0]] * count


class TupleDescriptor(CollectionDescriptor):
    classes = (tuple,)
    has_identity = False

    def copy(self, value: Any, copier: Copier) -> Any:
        level = value
        while (kinds := set(map(type, level))) == {tuple}:  # This takes no call for each item.
            level = list(chain.from_iterable(level))
        return value if copier.are_atoms(kinds) else self.cls(map(copier.part, value))

    def read(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        if isinstance(plain, dict) and plain.keys() == {"items"}:
            plain, hint = plain["items"], Any
        return tuple(self.read_parts(plain, hint, decoder))


class ListDescriptor(CollectionDescriptor, Mutable):
    classes = (list,)
    may_be_provided = True

    def fill(self, value: Any, parts: Any) -> None:
        list.__init__(value, parts)


class DequeDescriptor(CollectionDescriptor, Mutable):
    classes = (deque,)
    may_be_provided = True

    def split(self, value: Any) -> Any:
        return [value.maxlen, *value]

    def fill(self, value: Any, parts: Any) -> None:
        deque.__init__(value, parts[1:], parts[0])

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        items = super().write(value, hint, encoder)
        return items if value.maxlen is None else {"maxlen": value.maxlen, "items": items}

    def read_parts(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        given = plain if isinstance(plain, dict) else {"items": plain}
        return [given.get("maxlen"), *super().read_parts(given.get("items"), hint, decoder)]

    def rule(self, hint: Any, rule_for: Callable[[Any], Rule]) -> Rule:
        return {}


class MappingDescriptor(Mutable):
    """Files have an object where all keys are text, and otherwise a list of pairs."""

    classes: ClassVar[tuple[type, ...]] = (dict, OrderedDict, Counter)
    is_container = True
    may_be_provided = True

    def split(self, value: Any) -> Any:
        return value if type(value) is dict else dict(value.items())

    def fill(self, value: Any, parts: Any) -> None:
        base: Any = OrderedDict if self.cls is OrderedDict else dict
        base.clear(value)
        base.update(value, parts)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        of_key, of_value = (*get_args(hint), Any, Any)[:2]
        keys = encoder.items(value, [of_key] * len(value))
        values = encoder.items(value.values(), [of_value] * len(value))
        if all(type(key) is str and key != TAG for key in keys):
            return dict(zip(keys, values, strict=True))
        return [list(pair) for pair in zip(keys, values, strict=True)]

    def read_parts(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        of_key, of_value = (*get_args(hint), Any, Any)[:2]
        pairs = [list(pair) for pair in plain.items()] if isinstance(plain, dict) else plain
        if not isinstance(pairs, list) or not all(type(p) is list and len(p) == 2 for p in pairs):
            raise wrong("an object, or a list of pairs", plain)
        if of_key is int and isinstance(plain, dict):
            with refusals():
                pairs = [[int(key), value] for key, value in pairs]
        keys = decoder.items([pair[0] for pair in pairs], [of_key] * len(pairs))
        values = decoder.items([pair[1] for pair in pairs], [of_value] * len(pairs))
        if set(map(type, keys)) <= {str, int}:
            return dict(zip(keys, values, strict=True))
        with hashing():
            return dict(zip(keys, values, strict=True))

    def rule(self, hint: Any, rule_for: Callable[[Any], Rule]) -> Rule:
        if self.cls is not dict or len(given := get_args(hint)) != 2:
            return {}
        return {"type": ["object", "array"], "additionalProperties": rule_for(given[1])}


class DefaultDictDescriptor(MappingDescriptor):
    """A save has its factory. In a scene, that is the class that the hint gives to its values."""

    classes = (defaultdict,)
    prefix = "collections."
    _FACTORY = (Ellipsis,)
    """The key of the factory among the parts."""

    def split(self, value: Any) -> Any:
        return {self._FACTORY: value.default_factory, **value}

    def fill(self, value: Any, parts: Any) -> None:
        super().fill(value, parts)
        factory = dict.pop(value, self._FACTORY)
        value.default_factory = factory if callable(factory) else None

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        if not encoder.uses_hints:
            return [encoder.part(value.default_factory, Any), super().write(value, hint, encoder)]
        if value.default_factory is not _factory_for(hint):
            raise ConversionError(
                "A value of the type defaultdict cannot be stored unless its annotation gives its "
                "factory, as defaultdict[str, list[int]] gives list. Annotate it so, or use a dict."
            )
        return super().write(value, hint, encoder)

    def read_parts(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        if isinstance(plain, list) and len(plain) == 2 and not isinstance(plain[0], list):
            items = super().read_parts(plain[1], hint, decoder)
            return {self._FACTORY: decoder.decode(plain[0], Any), **items}
        return {self._FACTORY: _factory_for(hint), **super().read_parts(plain, hint, decoder)}


def _factory_for(hint: Any) -> type | None:
    """The class of the values of a defaultdict, if the hint names just one."""
    members = union_members(unmarked((*get_args(hint), Any, Any)[1]))
    cls = get_origin(members[0]) or members[0]
    cls = str if cls is Literal else cls
    return cls if len(members) == 1 and isinstance(cls, type) and cls is not Any else None

"""The descriptors of sets. They are here because keeping a set's order takes native code."""

import operator
from collections.abc import Iterable
from typing import Any

from covey.ecs.heap._runtime import assign_set, copy_set, set_layout, set_with_layout
from covey.reflect.containers import CollectionDescriptor
from covey.reflect.copying import Copier
from covey.reflect.descriptor import Mutable
from covey.reflect.errors import hashing
from covey.reflect.plain import Decoder, Encoder


class _Sets(CollectionDescriptor):
    """A scene has the items sorted. A save keeps their order, and the layout that decides it."""

    def with_items(self, value: Any, items: Iterable[Any]) -> Any:
        """Return a set with the layout of `value`, and these in the places of its items."""
        return copy_set(value, list(items))

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        items = super().write(value, hint, encoder)
        if encoder.uses_hints:
            return sorted(items, key=repr)
        slots, finger = layout = set_layout(value)
        anew = set(members := list(value))
        is_usual = set_layout(anew) == layout and all(map(operator.is_, anew, members))
        return items if is_usual else {"items": items, "slots": slots, "finger": finger}

    def read_parts(self, plain: Any, hint: Any, decoder: Decoder, ordered: Any = None) -> Any:
        """`ordered` is a class of sets that keeps the order of the file."""
        given = plain if isinstance(plain, dict) and "slots" in plain else {"items": plain}
        items = super().read_parts(given.get("items"), hint, decoder)
        with hashing():
            if ordered is not None:
                return ordered(items)
            return set_with_layout(self.cls, items, given.get("slots", ""), given.get("finger", 0))


class FrozenSetDescriptor(_Sets):
    classes = (frozenset,)
    has_identity = False

    def copy(self, value: Any, copier: Copier) -> Any:
        return value if copier.are_atoms(set(map(type, value))) else copier.parts(value)

    def read(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        return self.read_parts(plain, hint, decoder, decoder.ordered_sets.get(frozenset))


class SetDescriptor(_Sets, Mutable):
    classes = (set,)
    may_be_provided = True

    def fill(self, value: Any, parts: Any) -> None:
        assign_set(value, parts)

    def read(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        if ordered := decoder.ordered_sets.get(set):
            return self.read_parts(plain, hint, decoder, ordered)
        return super().read(plain, hint, decoder)

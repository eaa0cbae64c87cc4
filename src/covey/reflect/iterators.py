"""The descriptors of iterators, and of the views of a dict."""

from __future__ import annotations

import gc
from collections import OrderedDict
from typing import TYPE_CHECKING, Any

from covey.reflect.absent import Absent
from covey.reflect.descriptor import DESCRIPTORS, Descriptor, Opaque
from covey.reflect.errors import ConversionError
from covey.reflect.iterator_making import REFUSED, StandIn, make, view_of
from covey.reflect.iterator_reading import READERS, recipe_of

if TYPE_CHECKING:
    from covey.reflect.plain import Encoder


class Iterator:
    """What files call any iterator."""


class IteratorDescriptor(Descriptor):
    """Where a loop stands. What it loops over is one of its parts, and so stays shared."""

    classes = (Iterator, *READERS, *StandIn.__subclasses__())
    is_in_scenes = False
    prefix = "python."

    def __init__(self, cls: type) -> None:
        self.cls = Iterator

    def split(self, value: Any) -> Any:
        return recipe_of(value)

    def join(self, parts: Any) -> Any:
        is_whole = not any(type(each) is Absent for each in parts)
        return make(parts) if is_whole else Absent("iterator")

    def contents(self, value: Any) -> Any:
        """A copy learns only at its next step that its container has changed size."""
        name, *arguments = recipe = recipe_of(value)
        is_sized = name in ("dictionary", "set", "deque")
        return ("broken", name) if is_sized and len(arguments[0]) != arguments[-1] else recipe

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        if (parts := self.split(value))[0] == REFUSED:
            raise ConversionError(f"No save can hold {parts[1]}. Make a list of its items.")
        return encoder.encode(list(parts), Any)


def unstorable_source(iterator: Any) -> str | None:
    """The words for what keeps an iterator from being stored, if it is or wraps such a thing."""
    descriptor = DESCRIPTORS[type(iterator)]
    if type(descriptor) is Opaque and hasattr(type(iterator), "__next__"):
        return f"a {type(iterator).__name__}"
    if type(descriptor) is not IteratorDescriptor:
        return None
    name, *arguments = recipe_of(iterator)
    if name == REFUSED:
        return str(arguments[0])
    return next(filter(None, map(unstorable_source, arguments)), None)


class MappingView:
    """Stands for the keys, the values or the items of a dict."""


_VIEWS = {
    type(view_of(mapping, view)): view
    for mapping in (dict[Any, Any](), OrderedDict[Any, Any]())
    for view in ("keys", "values", "items")
}


class ViewDescriptor(Descriptor):
    classes = (MappingView, *_VIEWS)
    is_in_scenes = False
    name = "python.View"

    def __init__(self, cls: type) -> None:
        self.cls = MappingView

    def split(self, value: Any) -> Any:
        (mapping,) = gc.get_referents(value)
        return [mapping, _VIEWS[type(value)]]

    def join(self, parts: Any) -> Any:
        return view_of(*parts)

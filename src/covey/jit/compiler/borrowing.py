"""The boxes that covey.jit.borrowing lends to a kernel. What they hold is like its own objects."""

import types
from collections import defaultdict
from collections.abc import Hashable
from functools import partial
from typing import Any

from covey.ecs.heap import shapes
from covey.ecs.heap.shapes import Shape
from covey.jit.borrowing import Borrowing
from covey.jit.compiler.arrays.views import ArrayKind, Order
from covey.jit.compiler.code import Code
from covey.jit.compiler.constants import Static
from covey.jit.compiler.dicts import DictKind
from covey.jit.compiler.holders import COUNTED, IN_CONSTANT, HolderKind, InferredSlot, InField
from covey.jit.compiler.instances import LocalInstance, local_instance
from covey.jit.compiler.kinds import NEVER, NONE, POINTER, Kind, Value, any_value, union_of
from covey.jit.compiler.library.randomness import LocalRandom
from covey.jit.compiler.lists import ListKind
from covey.jit.compiler.records import RecordKind
from covey.jit.compiler.results import Describing
from covey.jit.compiler.sets import SetKind
from covey.jit.compiler.shaped import ShapedSource
from covey.jit.compiler.tuples import make_tuple
from covey.jit.compiler.wide import Wide
from covey.jit.compiler.words import reference_words
from covey.jit.inputs import SuppliedInput
from covey.jit.refusal import Refusal


def _borrowings(c: Code) -> list[tuple[SuppliedInput, Borrowing]]:
    inputs = c.unit.program.supplied.values()
    return [(each, each.supply) for each in inputs if isinstance(each.supply, Borrowing)]


def parameter_box(c: Code, position: int) -> Value:
    return _box_of(c, next(given for given, b in _borrowings(c) if b.positions == [position]))


def field_box(c: Code, cls: type, name: str) -> Value | None:
    """That of a resource's object field, unless the system has two of that class."""
    found = [given for given, b in _borrowings(c) if (b.cls, b.field_name) == (cls, name)]
    return _box_of(c, found[0]) if len(found) == 1 else None


def _box_of(c: Code, given: SuppliedInput) -> Value:
    kind = _box_kind(c, given)
    if given not in c.unit.boxes:
        for shape in given.shape.items:
            _Expecting(c, set()).kind(shape, (given,))
        c.unit.boxes.append(given)
        c.unit.cells["boxes"].touch()
    c.effects.is_ordered = True
    words = c.offset(c.input(["boxes"]), c.unit.boxes.index(given), 8)
    return Value(kind, (c.load(words, POINTER, "input"),))


def _box_kind(c: Code, given: SuppliedInput) -> Kind:
    return ListKind(COUNTED, list, InferredSlot(c.unit.cells[(given,), list, "item"]))


def describe_boxes(c: Code) -> None:
    """Once all that can be put in them is known."""
    _ = c.unit.cells["boxes"].kind
    describing = _DescribingBoxes(c)
    layouts = []
    for given in c.unit.boxes:
        describing.label = dict(_borrowings(c))[given].label
        layouts.append([given.position, describing.kind(_box_kind(c, given))])
    if layouts:
        c.input(["layouts of boxes", layouts])


class _Expecting:
    """Tells inference what the interpreter has put in a box."""

    def __init__(self, c: Code, seen: set[Shape]) -> None:
        self.c = c
        self._seen = seen

    def kind(self, shape: Shape, path: Hashable) -> Kind:
        c = self.c

        def slot(inner: Shape, role: str) -> InferredSlot:
            key = (path, getattr(shape, "cls", None), role)
            c.unit.cells[key].admit(self.kind(inner, key))
            return InferredSlot(c.unit.cells[key])

        match shape:
            case shapes.UnionShape():
                return union_of([self.kind(each, path) for each in shape.members])
            case shapes.TupleShape():
                kinds = [self.kind(each, (path, at)) for at, each in enumerate(shape.items)]
                return make_tuple([any_value(each) for each in kinds], shape.cls).kind
            case shapes.ListShape():
                return ListKind(COUNTED, shape.cls, slot(shape.item, "item"))
            case shapes.SetShape():
                return SetKind(COUNTED, shape.cls, slot(shape.key, "key"))
            case shapes.DictShape() if shape.cls not in (set, frozenset):
                factory = NONE.kind if shape.factory is None else Static(shape.factory)
                site = ((path,), None) if shape.cls is defaultdict else None
                slots = slot(shape.key, "key"), slot(shape.value, "value")
                return DictKind(COUNTED, shape.cls, *slots, factory, site)
            case shapes.ConstantShape(value=types.MethodType() | partial()):
                raise Refusal(
                    "This holds a bound method or a partial, which compiled code cannot take from "
                    "the interpreter. Keep a name, an enum member or a plain function there."
                )
            case shapes.InstanceShape():
                instance = local_instance(c, shape.cls)
                if shape not in self._seen:
                    self._seen.add(shape)
                    for name, inner in shape.attributes.items():
                        attributes = instance.attributes
                        attributes.waiting.append(
                            (name, partial(self._declare, instance, name, inner))
                        )
                        if not attributes.asked.isdisjoint([name, None]):
                            attributes.ask(c, name)
                return instance
        return ShapedSource(c, IN_CONSTANT, (), None).value(shape, POINTER(None)).kind

    def _declare(self, instance: LocalInstance, name: str, shape: Shape, c: Code) -> None:
        kind = _Expecting(c, self._seen).kind(shape, (instance.cls, name))
        instance.declared(c, name).cell.admit(kind)


class _DescribingBoxes(Describing):
    label = ""

    def cannot_have(self, what: object, advice: str) -> Refusal:
        return Refusal(f"Compiled code cannot keep {what} in {self.label}. {advice.format('Keep')}")

    def kind(self, kind: Kind) -> list[Any]:
        is_in_field = isinstance(kind, HolderKind) and isinstance(kind.keeper, InField)
        is_column = isinstance(kind, ArrayKind) and kind.is_column
        if is_in_field or is_column or (isinstance(kind, RecordKind) and not kind.counted):
            raise self.cannot_have(f"a component's or a resource's own {kind}", "{} a copy of it.")
        layout = reference_words(kind)
        if kind == NEVER.kind:
            return ["shared", layout, None, None]
        result = super().kind(kind)
        if isinstance(kind, LocalInstance) and len(result) == 3:
            asked = kind.attributes.asked
            absent = sorted(n for n in asked if n and n not in kind.attributes)
            return [*result, absent, None in asked]
        if isinstance(kind, RecordKind | ArrayKind | Wide | LocalRandom) or result[0] == "original":
            return ["shared", layout, result, self._lending(kind)]
        return result

    def _lending(self, kind: Kind) -> list[Any] | None:
        """Which of the interpreter's values can be given as one of this kind, if any."""
        match kind:
            case RecordKind(is_lent=True, holder=None):
                offsets = [leaf.offset for leaf in kind.leaves]
                return ["record", self.c.describe(kind.cls), kind.writable, *offsets]
            case ArrayKind(is_shared=True, is_constant=False, field=None):
                must_be_in_rows = kind.is_dense or (kind.order is Order.ROWS and kind.ndim > 1)
                return ["array", kind.dtype.str, kind.ndim, not kind.why_read_only, must_be_in_rows]
            case Wide():
                return ["integer", min(kind.bits, 256)]
            case LocalRandom():
                return ["generator"]
        return None

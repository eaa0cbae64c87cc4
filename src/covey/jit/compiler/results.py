"""Handing the result of a function to the interpreter: a box of words, and what they mean."""

from typing import Any

from covey.ecs.heap import shapes
from covey.jit.compiler.arrays.views import ArrayKind
from covey.jit.compiler.code import Code
from covey.jit.compiler.commands import described_objects
from covey.jit.compiler.constants import Static
from covey.jit.compiler.dicts import DictKind
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.enums import EnumKind
from covey.jit.compiler.handles import HANDLE
from covey.jit.compiler.holders import (
    HolderKind,
    InConstant,
    InferredSlot,
    InField,
    ItemSlot,
    layout_of,
)
from covey.jit.compiler.instances import LocalInstance
from covey.jit.compiler.kinds import I64, NEVER, NONE, Kind, Union, Value
from covey.jit.compiler.library.randomness import LocalRandom
from covey.jit.compiler.lists import ListKind
from covey.jit.compiler.numbers import Number
from covey.jit.compiler.ownership import retain
from covey.jit.compiler.records import RecordKind
from covey.jit.compiler.sets import SetKind
from covey.jit.compiler.shaped import holder_for
from covey.jit.compiler.text import TEXT
from covey.jit.compiler.tuples import Tuple
from covey.jit.compiler.vectors import VectorKind
from covey.jit.compiler.wide import Wide
from covey.jit.compiler.words import is_in_order, reference_words, store_parts, words_for
from covey.jit.refusal import Refusal


def hand_over(c: Code, value: Value) -> None:
    """The Call gets the box, and the site whose fault is what covey.jit.results reads it by."""
    description = Describing(c).kind(value.kind)
    box = c.new_object("new_instance", *layout_of(reference_words(value.kind)))
    for position in value.kind.counted:
        retain(c, value.parts[position])
    store_parts(c, value, c.offset(box, LAYOUT["Object"]), None)
    c.fail_if(c.compare("==", c.external("watch_for_cycles", I64, c.heap, box), 0), MemoryError)
    c.take(box)
    site = 0 if c.is_trial else c.unit.site(c.place, [description], None)
    c.set_member(c.call, "Call.result", c.to_word(box))
    c.set_member(c.call, "Call.result_type", I64(site))


class Describing:
    def __init__(self, c: Code) -> None:
        self.c = c
        self._classes: set[type] = set()
        self._open: list[object] = []

    def cannot_have(self, what: object, advice: str) -> Refusal:
        """The advice has a place for its verb."""
        return Refusal(f"A compiled function cannot return {what}. {advice.format('Return')}")

    def kind(self, kind: Kind) -> list[Any]:
        describe = self.c.describe
        if not is_in_order(kind):
            raise self.cannot_have(f"so many parts as {kind} has", "Put some of them in a list.")
        match kind:
            case Union():
                return ["union", *map(self.kind, kind.members)]
            case Wide():
                return ["integer", words_for(kind)]
            case Number():
                return ["number", str(kind)]
            case EnumKind():
                return ["enum", describe(kind.cls)]
            case VectorKind():
                return ["vector", kind.cls.__name__]
            case Static():
                return ["constant", describe(kind.target)]
            case Tuple():
                return ["tuple", describe(kind.python_type), *map(self.kind, kind.members)]
            case ArrayKind():
                is_writable = kind.is_constant or kind.why_read_only is None
                return ["array", kind.dtype.str, kind.ndim, is_writable]
            case RecordKind():
                return self._record(kind)
            case HolderKind() if found := self._holder(kind):
                return found
        simple: dict[Kind, list[Any]] = {
            NEVER.kind: ["constant", None],
            NONE.kind: ["constant", None],
            TEXT: ["text"],
            HANDLE: ["handle"],
            LocalRandom(): ["generator", 1],
        }
        if kind not in simple:
            is_iterable = hasattr(kind.python_type, "__iter__") or kind.is_one_shot
            advice = "{} a list of its items." if is_iterable else "{} plain data."
            raise self.cannot_have(kind, advice)
        return simple[kind]

    def _record(self, kind: RecordKind) -> list[Any]:
        cls, part = kind.root or kind.cls, kind.holder and kind.holder.name
        if kind.is_constant:
            return ["copy", words_for(kind), cls.__schema__.size, part]
        objects = described_objects(self.c, kind)
        return ["record", words_for(kind), self.c.describe(cls), objects, part]

    def _holder(self, kind: HolderKind) -> list[Any] | None:
        keeper, cls = kind.keeper, kind.python_type
        if isinstance(keeper, InConstant) or (
            isinstance(keeper, InField) and keeper.record.is_lent
        ):
            return ["original", words_for(kind)]
        if isinstance(keeper, InField):
            return self._in_field(kind, keeper)
        match kind:
            case ListKind():
                return ["list", self.c.describe(cls), self._slot(kind.slot)]
            case SetKind():
                return ["set", self.c.describe(cls), self._slot(kind.key)]
            case DictKind():
                if kind.factory != NONE.kind and not isinstance(kind.factory, Static):
                    raise self.cannot_have(
                        f"a {kind} whose factory it has made",
                        "{} dict(...) of it, or define the factory at the file's top.",
                    )
                slots = [self._slot(kind.key), self._slot(kind.value)]
                return ["dict", self.c.describe(cls), *slots, self.kind(kind.factory)[1]]
            case LocalInstance():
                if kind.cls in self._classes:
                    return ["instance", self.c.describe(cls)]
                self._classes.add(kind.cls)
                outer, self._open = self._open, []
                slots = [[n, self._slot(kind.attributes[n])] for n in kind.names_so_far(self.c)]
                self._open = outer
                return ["instance", self.c.describe(cls), slots]
        return None

    def _in_field(self, kind: HolderKind, keeper: InField) -> list[Any]:
        cls = keeper.record.cls
        parts = shapes.shapes_in(cls.__schema__.by_name[keeper.name].type.shape)
        position = next(
            at
            for at, shape in enumerate(parts)
            if isinstance(shape, shapes.ListShape | shapes.DictShape | shapes.InstanceShape)
            and holder_for(shape, keeper, "") == kind
        )
        return ["field", self.c.describe(cls), keeper.name, position, words_for(kind) - 1]

    def _slot(self, slot: ItemSlot) -> list[Any]:
        assert isinstance(slot, InferredSlot)
        if slot.cell.root in self._open:
            raise self.cannot_have(
                "containers that are nested to any depth", "Make each level an object of a class."
            )
        self._open.append(slot.cell.root)
        description = self.kind(slot.cell.kind)
        self._open.pop()
        return description

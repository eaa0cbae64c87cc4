"""Generators. One is a counted *frame*, which keeps its variables from one `yield` to the next.

A frame's words are the references that its variables hold, then the number of the place at which
it goes on, and then the variables' parts.
"""

import functools
import types
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from llvmlite import ir

from covey.jit.compiler.code import Code, Context
from covey.jit.compiler.dispatch import truth
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.exceptions import raises_one_of
from covey.jit.compiler.graph import BasicBlock, Exit, Graph
from covey.jit.compiler.inference import Typed
from covey.jit.compiler.kinds import BIT, I32, I64, POINTER, Kind, Llvm, Value, any_value
from covey.jit.compiler.loops import Loop
from covey.jit.compiler.lowering import Lowering, Values, guarded_call
from covey.jit.compiler.ownership import retain
from covey.jit.compiler.prelude import is_prelude, iterators
from covey.jit.compiler.words import load_parts, store_parts, words_for
from covey.jit.refusal import Refusal

_FINISHED, _RUNNING, _NEW = 0, -1, 1
_HAS_ENDED = 2  # the status with which it says so


@dataclass(frozen=True)
class GeneratorKind(Kind):
    graph: Graph
    arguments: tuple[Kind, ...]
    context: Context
    is_plain = True
    python_type = types.GeneratorType
    types = (POINTER,)
    counted = (0,)

    def __str__(self) -> str:
        return "a generator"

    @property
    def depth(self) -> int:
        return 1 + max((each.depth for each in self.arguments), default=0)

    def inner_kinds(self) -> Iterable[Kind]:
        return self.arguments

    def truth(self, c: Code, value: Value) -> Llvm:
        return BIT(1)

    def identity(self, c: Code, value: Value) -> Llvm:
        return value.only

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        return truth(c, c.run(iterators.contains, value, item))

    def iterate(self, c: Code, value: Value) -> Value:
        return GeneratorLoop((self,), words_for(self.typed(c).result)).begin(c, value)

    def typed(self, c: Code) -> Typed:
        return c.unit.typed(self.graph, self.arguments, self.context)


@dataclass(frozen=True)
class GeneratorLoop(Loop):
    """Each item is a run of its own. Nothing comes between making it and taking it."""

    size: int  # of an item, in words

    def state_types(self) -> tuple[Llvm, ...]:
        return (POINTER,)

    def begin(self, c: Code, *sources: Value) -> Value:
        loop = super().begin(c, *sources)
        self.variables(loop)[0].set(c, c.lasting(8 * self.size))
        return loop

    def merged(self, other: Kind) -> Kind | None:
        is_same = isinstance(other, GeneratorLoop) and other.members == self.members
        return max(self, other, key=lambda each: each.size) if is_same else None  # type: ignore[attr-defined]

    def promote(self, c: Code, value: Value, kind: Kind) -> Value:
        return Value(kind, value.parts)

    def _typed(self, c: Code) -> Typed:
        assert isinstance(self.members[0], GeneratorKind)
        return self.members[0].typed(c)

    def next_run(self, c: Code, loop: Value) -> Llvm:
        typed, (generator,) = self._typed(c), self.split(loop)
        self.set_run(c, loop, I64(0), I64(1))
        if c.is_trial:
            return ir.Constant(BIT, ir.Undefined)
        resume = c.unit.written(c, typed).function
        status = guarded_call(c, resume, [generator.only, self.variables(loop)[0].get(c)], typed)
        c.fail_if(c.compare("==", status, 1), None)
        return c.compare("==", status, 0)

    def row(self, c: Code, loop: Value, row: Llvm) -> Value:
        kind = self._typed(c).result
        value = load_parts(c, kind, self.variables(loop)[0].get(c), None)
        for position in kind.counted:
            c.adopt(value.parts[position], kind.is_flat)
        return value


def _word(c: Code, frame: Llvm, position: int) -> Llvm:
    return c.offset(frame, LAYOUT["Object"] + 8 * position)


@dataclass
class GeneratorFrame:
    """Its layout. A recursive generator is made before its size is known."""

    size: Llvm  # a global constant, in words
    references: int = 0
    arguments: list[tuple[int, int]] = field(default_factory=list)
    """For each, the word of its first reference and that of its first part."""


RESUME = ir.FunctionType(I32, [POINTER] * 3)


def new_generator(c: Code, kind: GeneratorKind, arguments: Sequence[Value]) -> Value:
    if kind.depth > 12:
        raise Refusal("These generators are nested ever more deeply. Collect a list at each step.")
    typed = kind.typed(c)
    if c.is_trial:
        return any_value(kind)
    layout = c.unit.written(c, typed).frame
    assert layout is not None
    size = c.b.load(layout.size, typ=I64)
    frame = c.new_object("new_instance", size, I64(2**layout.references - 1))
    c.b.store(I64(_NEW), _word(c, frame, layout.references))
    for value, (reference, word) in zip(arguments, layout.arguments, strict=True):
        store_parts(c, value, _word(c, frame, word), None)
        for number, position in enumerate(value.kind.counted):
            retain(c, value.parts[position])
            c.b.store(value.parts[position], _word(c, frame, reference + number))
    return Value(kind, (frame,))


class GeneratorLowering(Lowering):
    """The function takes the frame, and a place for the item."""

    def __init__(self, c: Code, typed: Typed, layout: GeneratorFrame) -> None:
        super().__init__(c, typed)
        self._layout = layout
        _, self._frame, self._item = c.function.args
        self._first_references: dict[str, int] = {}
        for name, owners in self.owners.items():
            self._first_references[name] = layout.references
            layout.references += len(owners)
        if layout.references >= LAYOUT["MOST_REFERENCE_WORDS"]:
            raise Refusal(
                f"{typed.graph.name} has too many lists and texts for a generator. "
                "Move some of its work into a function.",
                typed.graph.place,
            )
        self._size = layout.references + 1
        for name, kind in zip(typed.graph.parameters, typed.arguments, strict=True):
            layout.arguments.append((self._first_references.get(name, 0), self._room(kind)))
        c.lasting = self._lasting

    def held_kinds(self) -> Iterable[tuple[str, Kind]]:
        given = zip(self.typed.graph.parameters, self.typed.arguments, strict=True)
        return [*super().held_kinds(), *given]

    def changing_in(self, head: BasicBlock) -> frozenset[str]:
        return head.live  # It may be entered in the middle.

    def _room(self, kind: Kind) -> int:
        self._size += words_for(kind)
        return self._size - words_for(kind)

    def _lasting(self, size: int) -> Llvm:
        with self.c.at_entry():
            place = _word(self.c, self._frame, self._size)
        self._size += (size + 7) // 8
        return place

    def _set_state(self, state: int) -> None:
        self.c.b.store(I64(state), _word(self.c, self._frame, self._layout.references))

    def _move_references(self, names: Iterable[str], is_leaving: bool) -> None:
        c = self.c
        for name in names:
            for number, owner in enumerate(self.owners.get(name, ())):
                word = _word(c, self._frame, self._first_references[name] + number)
                source, target = (owner.place, word) if is_leaving else (word, owner.place)
                c.b.store(c.b.load(source, typ=POINTER), target)
                c.b.store(POINTER(None), source)

    def write(self) -> None:
        super().write()
        self._layout.size.initializer = I64(self._size)

    def begin(self) -> None:
        c, graph = self.c, self.typed.graph
        state = c.b.load(_word(c, self._frame, self._layout.references), typ=I64)
        ended, running, new = (c.b.append_basic_block() for _ in range(3))
        self._switch = c.b.switch(state, ended)
        self._switch.add_case(I64(_RUNNING), running)
        self._switch.add_case(I64(_NEW), new)
        c.b.position_at_end(ended)
        c.b.ret(I32(_HAS_ENDED))
        c.b.position_at_end(running)
        c.fail(ValueError("generator already executing"))
        c.b.unreachable()
        c.b.position_at_end(c.end_operation())
        c.b.ret(I32(1))
        c.b.position_at_end(new)
        self._set_state(_RUNNING)
        self._move_references(graph.parameters, is_leaving=False)
        places = [_word(c, self._frame, word) for _, word in self._layout.arguments]
        kinds = self.typed.arguments
        self.start_with([load_parts(c, k, at, None) for k, at in zip(kinds, places, strict=True)])

    def fail(self) -> None:
        self.c.b.branch(self._failed)

    @functools.cached_property
    def _failed(self) -> Llvm:
        c = self.c
        block = c.b.append_basic_block()
        with c.b.goto_block(block):
            self._set_state(_FINISHED)
            if not is_prelude(self.typed.graph.place.function):
                site = c.member(c.call, "Call.sites", I64)
                with c.b.if_then(raises_one_of(c, site, (StopIteration,))):
                    c.set_member(c.call, "Call.depth", I64(0))
                    c.fail(RuntimeError("generator raised StopIteration"))
                    c.b.unreachable()
                super().fail()
                c.b.position_at_end(c.end_operation())
            super().fail()
        return block

    def give(self, block: BasicBlock, result: Value) -> None:
        if block.exit is Exit.YIELD:
            for position in result.kind.counted:
                self.c.take(result.parts[position])
            store_parts(self.c, self.c.widen(result, self.typed.result), self._item, None)

    def leave(self, block: BasicBlock, values: Values) -> None:
        c = self.c
        if block.exit is Exit.RETURN:
            self.release(values)
            self._set_state(_FINISHED)
            c.b.ret(I32(_HAS_ENDED))
            return
        words = {name: self._room(value.kind) for name, value in values.items()}
        for name, value in values.items():
            store_parts(c, value, _word(c, self._frame, words[name]), None)
        self._move_references(values, is_leaving=True)
        state, resumed = len(self._switch.cases), c.b.append_basic_block()
        self._set_state(state)
        c.b.ret(I32(0))
        self._switch.add_case(I64(state), resumed)
        c.b.position_at_end(resumed)
        self._set_state(_RUNNING)
        self._move_references(values, is_leaving=False)
        places = {name: _word(c, self._frame, word) for name, word in words.items()}
        restored = {name: load_parts(c, values[name].kind, at, None) for name, at in places.items()}
        self.go_to(block.successors[0], restored)

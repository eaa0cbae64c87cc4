"""Strings. The heap's functions do the work, and Python words the errors."""

import operator as operators
from collections.abc import Callable
from dataclasses import dataclass
from functools import partialmethod
from typing import Any

from covey.ecs.heap._runtime import text_codes
from covey.ecs.heap.shapes import TextShape
from covey.jit import faults
from covey.jit.compiler.code import Code
from covey.jit.compiler.emitter import LAYOUT, Emitter
from covey.jit.compiler.holders import COUNTED, END, ShapedSlot
from covey.jit.compiler.kinds import BIT, I32, I64, NONE, POINTER, Llvm, Value
from covey.jit.compiler.lists import ListKind, list_of
from covey.jit.compiler.loops import Sequence
from covey.jit.compiler.numbers import (
    COMPARISONS,
    as_number,
    boolean,
    integer,
    number_constant,
    to_int,
)
from covey.jit.compiler.prelude import texts as prelude
from covey.jit.compiler.registry import takes_unions
from covey.jit.compiler.slices import Slice, checked_index, int_or
from covey.jit.compiler.tuples import make_tuple
from covey.jit.refusal import Refusal

CODES = text_codes()
_ALL, _FALSE = number_constant(-1), number_constant(False)


def to_text(c: Code, value: Value, may_be_none: bool = False) -> Llvm:
    if may_be_none and value.kind == NONE.kind:
        return POINTER(None)
    if not issubclass(value.kind.python_type or object, str):
        raise Refusal(
            TypeError(f"must be str, not {getattr(value.kind.python_type, '__name__', '')}")
        )
    return value.only if value.kind == TEXT else value.kind.attribute(c, value, "value").only


def new_text(c: Code, function: str, *arguments: Llvm) -> Value:
    return Value(TEXT, (c.new_object(function, *arguments),))


def checked(c: Code, head: Llvm, fault: Any, *arguments: Any, raises: Any = ValueError) -> Llvm:
    """The result of a function that says where Python would raise."""
    code = c.b.ptrtoint(head, I64)
    with c.b.if_then(c.b.icmp_unsigned("<=", code, I64(CODES["LOCALIZED"])), likely=False):
        c.fail_if(c.compare("==", code, CODES["INVALID"]), fault, *arguments, raises=raises)
        c.fail_if(c.compare("==", code, CODES["LOCALIZED"]), faults.localized)
        c.fail(MemoryError)
        c.b.unreachable()
    c.adopt(head)
    return head


def _texts_are_equal(e: Emitter, first: Llvm, second: Llvm) -> Llvm:
    answer = e.variable(BIT, e.compare("==", first, second))
    lengths = [e.member(each, "Text.length", I64) for each in (first, second)]
    with e.b.if_then(e.all(e.compare("!=", first, second), e.compare("==", *lengths))):
        call = e.external("text_equal", I64, first, second)
        call.callee.attributes.add("readonly")
        e.b.store(e.compare("!=", call, 0), answer)
    return e.b.load(answer)


@dataclass(frozen=True)
class TextKind(Sequence):
    is_plain = True
    has_all_operators = True
    methods = prelude.Methods
    python_type = str
    types = (POINTER,)
    counted = (0,)

    def __str__(self) -> str:
        return "str"

    def length(self, c: Code, value: Value) -> Llvm:
        return (
            I64(len(value.known))
            if type(value.known) is str
            else c.member(value.only, "Text.length", I64)
        )

    def truth(self, c: Code, value: Value) -> Llvm:
        return BIT(bool(value.known)) if type(value.known) is str else super().truth(c, value)

    def code_at(self, c: Code, value: Value, index: Llvm) -> Llvm:
        characters = c.offset(value.only, LAYOUT["Text.characters"])
        return c.b.zext(c.load(c.offset(characters, index, 4), I32, "Text.characters"), I64)

    def element(self, c: Code, value: Value, index: Llvm) -> Value:
        return new_text(c, "text_character", self.code_at(c, value, index))

    def item(self, c: Code, value: Value, index: Value) -> Value:
        length = self.length(c, value)
        if isinstance(index.kind, Slice):
            return new_text(c, "text_slice", value.only, *index.kind.indices(c, index, length))
        error = IndexError("string index out of range")
        return self.element(c, value, checked_index(c, to_int(c, index), length, error))

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        return c.compare(">=", self._find(c, value, item, is_last=False).only, 0)

    def hash(self, c: Code, value: Value) -> Llvm:
        found = c.variable(I64, c.member(value.only, "Text.hash", I64))
        with c.b.if_then(c.compare("==", c.b.load(found), -1), likely=False):
            c.b.store(c.external("text_hash", I64, value.only), found)
            c.fail_if(c.compare("==", c.b.load(found), -1), MemoryError)
        return c.b.load(found)

    def as_text(self, c: Code, value: Value) -> Value:
        return value

    def repr(self, c: Code, value: Value) -> Value:
        return new_text(c, "text_repr", value.only, I64(0))

    def format(self, c: Code, value: Value, spec: Value) -> Value:
        head = c.external("format_text", POINTER, value.only, spec.only)
        return Value(self, (checked(c, head, format, value, spec),))

    def for_message(self, c: Code, value: Value) -> Any:
        """The copy lasts until the kernel's next run."""
        copy = c.external("owned_copy", POINTER, value.only)
        c.external("bury", None, c.heap, copy)
        c.report(c.to_word(copy))
        return ["text"]

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        from covey.jit.compiler import formatting

        if operator is operators.mod and left.kind == self:
            return formatting.interpolated(c, left, right)
        if operator is operators.mul:
            text, times = (left, right) if left.kind == self else (right, left)
            return as_number(c, times) and new_text(c, "text_repeat", text.only, to_int(c, times))
        if left.kind != right.kind:
            return None
        if operator in (operators.eq, operators.ne):
            is_equal = c.outlined(
                _texts_are_equal, BIT, left.only, right.only, hints="alwaysinline"
            )
            return boolean(is_equal if operator is operators.eq else c.b.not_(is_equal))
        if operator in COMPARISONS:
            order = c.external("text_compare", I64, left.only, right.only)
            return boolean(c.compare(COMPARISONS[operator], order, 0))
        return formatting.joined(c, left, right) if operator is operators.add else None

    def in_place(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        """`text += more` does not copy, if the variable has the only reference."""
        if operator is not operators.add or right.kind != self or c.replaced_owner is None:
            return None
        head = c.external("text_append", POINTER, left.only, right.only)
        c.fail_if(c.is_null(head), MemoryError)
        c.replaced_owner.give_up(c)
        c.adopt(head)
        return Value(self, (head,))

    # Methods.

    def _search(self, c: Code, function: str, text: Value, part: Value, *rest: Any) -> Llvm:
        start, end, *flags = rest
        bounds = int_or(c, start, I64(0)), int_or(c, end, END)
        return c.external(function, I64, text.only, to_text(c, part), *bounds, *map(I64, flags))

    def _find(
        self,
        c: Code,
        text: Value,
        part: Value,
        start: Value = NONE,
        end: Value = NONE,
        /,
        *,
        is_last: bool,
    ) -> Value:
        return integer(self._search(c, "text_find", text, part, start, end, int(is_last)))

    def call_count(
        self, c: Code, text: Value, part: Value, start: Value = NONE, end: Value = NONE, /
    ) -> Value:
        return integer(self._search(c, "text_count", text, part, start, end))

    def _index(self, c: Code, text: Value, part: Value, /, *bounds: Value, is_last: bool) -> Value:
        found = self._find(c, text, part, *bounds, is_last=is_last)
        c.fail_if(c.compare("<", found.only, 0), ValueError("substring not found"))
        return found

    def _has_affix(
        self,
        c: Code,
        text: Value,
        part: Value,
        start: Value = NONE,
        end: Value = NONE,
        /,
        *,
        is_suffix: bool,
    ) -> Value:
        if issubclass(part.kind.python_type or object, tuple):
            return c.run(prelude.has_any_affix, text, part, start, end, c.constant(is_suffix))
        found = self._search(c, "text_has_affix", text, part, start, end, int(is_suffix))
        return boolean(c.compare("!=", found, 0))

    def _remove_affix(self, c: Code, text: Value, part: Value, /, *, is_suffix: bool) -> Value:
        return new_text(c, "text_remove_affix", text.only, to_text(c, part), I64(int(is_suffix)))

    def _is(self, c: Code, text: Value, /, *, method: str) -> Value:
        return boolean(
            c.compare("!=", c.external("text_is", I64, text.only, I64(CODES[method])), 0)
        )

    def _change_case(self, c: Code, text: Value, /, *, method: str) -> Value:
        return new_text(c, "text_change_case", text.only, I64(CODES[method]))

    def _strip(self, c: Code, text: Value, characters: Value = NONE, /, *, method: str) -> Value:
        return new_text(
            c, "text_strip", text.only, to_text(c, characters, True), I64(CODES[method])
        )

    def _pad(
        self, c: Code, text: Value, width: Value, fill: Value = NONE, /, *, method: str
    ) -> Value:
        arguments = (text.only, to_int(c, width), to_text(c, fill, True), I64(CODES[method]))
        error = TypeError("The fill character must be exactly one character long")
        return Value(
            self, (checked(c, c.external("text_pad", POINTER, *arguments), error, raises=None),)
        )

    def call_zfill(self, c: Code, text: Value, width: Value, /) -> Value:
        return new_text(c, "text_zfill", text.only, to_int(c, width))

    def call_replace(
        self, c: Code, text: Value, old: Value, new: Value, count: Value = _ALL, /
    ) -> Value:
        return new_text(
            c, "text_replace", text.only, to_text(c, old), to_text(c, new), to_int(c, count)
        )

    def _partition(self, c: Code, text: Value, separator: Value, /, *, is_last: bool) -> Value:
        rest = c.scratch(16)
        arguments = (text.only, to_text(c, separator), I64(int(is_last)), rest)
        first = checked(
            c, c.external("text_partition", POINTER, *arguments), ValueError("empty separator")
        )
        others = [c.b.load(c.offset(rest, at), typ=POINTER) for at in (0, 8)]
        for head in others:
            c.adopt(head)
        return make_tuple([Value(self, (head,)) for head in (first, *others)])

    def _split(
        self,
        c: Code,
        text: Value,
        /,
        sep: Value = NONE,
        maxsplit: Value = _ALL,
        *,
        is_backward: bool,
    ) -> Value:
        arguments = (text.only, to_text(c, sep, True), to_int(c, maxsplit), I64(int(is_backward)))
        head = checked(
            c, c.external("text_split", POINTER, *arguments), ValueError("empty separator")
        )
        return c.run(list, Value(_TEXTS, (head,)))

    def call_splitlines(self, c: Code, text: Value, /, keepends: Value = _FALSE) -> Value:
        head = c.new_object("text_splitlines", text.only, to_int(c, keepends))
        return c.run(list, Value(_TEXTS, (head,)))

    def call__new_list(self, c: Code, text: Value) -> Value:
        return _TEXTS.new(c, I64(8))

    def call__join(self, c: Code, text: Value, pieces: Value) -> Value:
        return new_text(c, "text_join", text.only, pieces.only)

    @takes_unions
    def call_format(self, c: Code, text: Value, /, *positional: Value, **named: Value) -> Value:
        from covey.jit.compiler import formatting

        if type(text.known) is str:
            return formatting.filled_in(c, text, positional, named)
        return self._fill_in(c, text, list_of(c, positional), named)

    def call_format_map(self, c: Code, text: Value, mapping: Value, /) -> Value:
        return c.run(prelude.filled_in, text, list_of(c, []), mapping)

    def method_with_list(
        self, c: Code, value: Value, name: str, every: Callable[[], Value], named: dict[str, Value]
    ) -> Value | None:
        return self._fill_in(c, value, every(), named) if name == "format" else None

    def _fill_in(self, c: Code, text: Value, positional: Value, named: dict[str, Value]) -> Value:
        return c.run(prelude.filled_in, text, positional, c.run(dict, **named))


_TESTS = "alnum alpha ascii decimal digit lower numeric printable space title upper"
for _rule, _keyword, _methods in (
    (TextKind._is, "method", " ".join(f"is{each}" for each in _TESTS.split())),
    (TextKind._change_case, "method", "lower upper title capitalize swapcase casefold"),
    (TextKind._strip, "method", "strip lstrip rstrip"),
    (TextKind._pad, "method", "ljust rjust center"),
    (TextKind._find, "is_last", "find rfind"),
    (TextKind._index, "is_last", "index rindex"),
    (TextKind._partition, "is_last", "partition rpartition"),
    (TextKind._has_affix, "is_suffix", "startswith endswith"),
    (TextKind._remove_affix, "is_suffix", "removeprefix removesuffix"),
    (TextKind._split, "is_backward", "split rsplit"),
):
    for _position, _name in enumerate(_methods.split()):
        _option = {_keyword: _name if _keyword == "method" else bool(_position)}
        setattr(TextKind, f"call_{_name}", partialmethod(_rule, **_option))

TEXT = TextKind()
"""The kind of a `str`."""
_TEXTS = ListKind(COUNTED, list, ShapedSlot(TextShape(), "str.join"))


def text_constant(c: Code, text: str) -> Value:
    return Value(TEXT, (c.input(["text", text]),), text)

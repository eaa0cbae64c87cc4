"""Plain data for a save, which keeps shared objects shared, and loses no more than it must.

An object that has several holders, or lies deep in a chain, is written once into a table, and its
holders have `{"$type": "$shared", "value": number}`. What the program makes anew in each run, as
the world or a system's arguments, is `{"$type": "$provided", "value": address}`.
"""

import copy
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from types import CellType
from typing import Any, NamedTuple, Protocol

from covey.reflect.absent import Absent
from covey.reflect.descriptor import DESCRIPTORS, Descriptor, Mutable, described_classes
from covey.reflect.errors import DEEPEST, ConversionError, UnreadableError, refusals, wrong
from covey.reflect.instances import InstanceDescriptor
from covey.reflect.plain import TAG, Choices, Decoder, Encoder, depth_of, unknown_class, unstorable
from covey.reflect.scalars import Atom
from covey.reflect.unknown import Unknown

SHARED, PROVIDED = "$shared", "$provided"
_DEEPEST_INLINE = DEEPEST // 2


class Address(NamedTuple):
    path: list[Any]
    has_state: bool = False
    """The object's contents are saved too, and are loaded into the one that the program has."""


class Program(Protocol):
    """The game that a save is of."""

    def address_of(self, value: Any, encoder: "GraphEncoder") -> Address | None: ...

    def object_at(self, path: Any, decoder: "GraphDecoder") -> Any:
        """Raises ConversionError if the game has no such object."""

    def renumbered(self, path: Any, encoder: "GraphEncoder") -> Any:
        """The object at an address that holds only within one save; or else None."""

    def place_of_class(self, cls: type) -> str | None:
        """None is for a class that no file may name."""

    def find(self, name: str) -> Any: ...

    def class_at(self, name: str, place: str, hinted: Any) -> Any: ...


class GraphEncoder(Encoder):
    """Write everything, call `begin_again`, and write it all again if that returns True."""

    def __init__(self, program: Program) -> None:
        super().__init__(int, uses_hints=False)
        self.program = program
        self.table: list[Any] = []
        self.place: tuple[str, Callable[[], str]] = "", str
        """The field that is being written, and what names the field together with its owner."""
        self.left_out: dict[tuple[str, str], str] = {}
        """For each field and cause, the first place where a value could not be stored."""
        self._path: list[str] = []
        self._tags: dict[Descriptor, dict[str, Any]] = {}
        self._seen: dict[int, Any] | None = {}
        self._shared: dict[int, Any] = {}
        self._numbers: dict[int, tuple[int, Any]] = {}
        self._waiting: list[Callable[[], None]] = []

    def begin_again(self) -> bool:
        """Whether objects have turned out to be shared that were written in full."""
        if self._seen is None or not self._shared:
            return False
        self.table, self.left_out, self._numbers, self._seen = [], {}, {}, None
        return True

    def finish(self) -> None:
        """Write the objects that have only got their number in the table."""
        while self._waiting:
            self._waiting.pop()()

    def member(self, name: str, item: Any, hint: Any) -> Any:
        self._path.append(name)
        try:
            return self.part(item, hint)
        finally:
            self._path.pop()

    def items(self, items: Iterable[Any], hints: list[Any]) -> list[Any]:
        items = list(items)
        return items if self._are_as_they_are(items, hints) else super().items(items, hints)

    def leave_out(self, cause: str) -> None:
        label, whole = self.place
        within = ".".join(name for name in self._path if name[0] not in "$@")
        if (label, cause) not in self.left_out:
            self.left_out[label, cause] = whole() + (f", at {within}" if within else "")

    def name_of_class(self, cls: type) -> list[str | None]:
        name = DESCRIPTORS[cls].name
        if described_classes().get(name) is cls and (
            DESCRIPTORS[cls].is_in_scenes or DESCRIPTORS[cls].is_container
        ):
            return [name, None]
        if (place := self.program.place_of_class(cls)) is None:
            raise ConversionError(f"The class {cls.__name__} is not the game's own.")
        return [name, place]

    def tag_of(self, descriptor: Descriptor) -> dict[str, Any]:
        if descriptor not in self._tags:
            self._tags[descriptor] = self._new_tag(descriptor)
        return self._tags[descriptor]

    def _new_tag(self, descriptor: Descriptor) -> dict[str, Any]:
        name = descriptor.name
        if described_classes().get(name) is descriptor.cls or name == "Generator":
            return {TAG: name}
        if (place := self.program.place_of_class(descriptor.cls)) is None:
            raise unstorable(descriptor)
        return {TAG: name, "in": place}

    def _encode(self, value: Any, hint: Any, is_trusted: bool) -> Any:
        descriptor = DESCRIPTORS[type(value)]
        address = self.program.address_of(value, self) if descriptor.may_be_provided else None
        if address is not None and not address.has_state:
            return {TAG: PROVIDED, "value": address.path}
        if type(value) is Undecoded:
            return value.adopted_by(self)
        if descriptor.is_outside or not descriptor.has_identity:
            return self._or_absent(value, hint, is_trusted)
        can_wait = isinstance(descriptor, Mutable) and descriptor.can_wait
        can_wait = can_wait or type(value) is Unknown
        is_deep = can_wait and self._depth >= _DEEPEST_INLINE
        if (
            address
            or is_deep
            or type(value) is CellType
            or (type(value) is Unknown and value._number is not None)
            or id(value) in self._shared
            or id(value) in self._numbers
        ):
            return self.in_table(value, lambda: self._entry(value, hint, address), can_wait)
        if self._seen is not None:
            if id(value) in self._seen:
                self._shared[id(value)] = value
                return None
            self._seen[id(value)] = value
        return self._or_absent(value, hint, is_trusted)

    def in_table(self, value: Any, write: Callable[[], Any], can_wait: bool) -> Any:
        """A reference to the value's entry, which `write` gives."""
        if id(value) not in self._numbers:
            if self._seen is not None and id(value) in self._seen:
                self._shared[id(value)] = value
            number, place, path = len(self.table), self.place, self._path[-4:]
            self._numbers[id(value)] = number, value
            self.table.append(None)

            def later() -> None:
                self.place, self._path = place, path
                self.table[number], self._path = write(), []

            if can_wait:
                self._waiting.append(later)
            else:
                self.table[number] = write()
        return {TAG: SHARED, "value": self._numbers[id(value)][0]}

    def _entry(self, value: Any, hint: Any, address: Address | None) -> Any:
        plain = self._or_absent(value, hint, False)
        return plain if address is None else {TAG: PROVIDED, "value": address.path, "state": plain}

    def _or_absent(self, value: Any, hint: Any, is_trusted: bool) -> Any:
        if not DESCRIPTORS[type(value)].is_outside:
            try:
                if type(value) is Unknown:  # It has the tag that it came with.
                    return self._deeper(DESCRIPTORS[Unknown].write, value, hint)
                return super()._encode(value, hint, is_trusted)
            except ConversionError as problem:
                self.leave_out(problem.cause)
            except Exception as error:  # as from `__getstate__`, or a descriptor of the game's
                self.leave_out(f"Taking a {type(value).__name__} apart raised {error!r}.")
        return {TAG: DESCRIPTORS[Absent].name, "value": type(value).__name__}


class _Entry(NamedTuple):
    descriptor: Mutable
    value: Any
    plain: Any
    hint: Any
    is_provided: bool


class GraphDecoder(Decoder):
    """It changes no object of the program's until `commit` is called."""

    def __init__(
        self,
        program: Program,
        table: list[Any],
        entity_named: Callable[[Any], int],
        handle_of: Callable[[str], Any],
        on_stray: Callable[[type, str], None],
        warn: Callable[[str], None],
    ) -> None:
        super().__init__(program, entity_named, handle_of, on_stray)
        self.program = program
        self.table = table
        self.warn = warn
        self.objects: dict[int, Any] = {}
        """The entries of the table that have been read."""
        self.unknown: list[Unknown] = []
        """The placeholders that it has given for objects whose classes are not known."""
        self.on_unknown: Callable[[Unknown], None] = lambda _: None
        self._unfilled: dict[int, _Entry] = {}
        self._needed: list[int] = []
        self._found: dict[tuple[str, str, int], Any] = {}
        self._uncommitted: list[tuple[Mutable, Any, Any]] = []

    def whole(self, plain: Any, hint: Any) -> Any:
        outer, self._needed = self._needed, []
        try:
            value = self.decode(plain, hint)
            self.finish()
        finally:
            self._needed = outer
        return value

    def items(self, items: Iterable[Any], hints: list[Any]) -> list[Any]:
        items = list(items)
        return items if self._are_as_they_are(items, hints) else super().items(items, hints)

    def finish(self) -> None:
        while self._needed:
            if (entry := self._unfilled.pop(self._needed.pop(), None)) is not None:
                self._fill(entry)

    def commit(self) -> None:
        """Give the program's own objects what has been read for them."""
        while self._uncommitted:
            descriptor, value, parts = self._uncommitted.pop()
            if isinstance(descriptor, InstanceDescriptor):
                parts = descriptor.with_newer(value, parts)
            self._put(descriptor, value, parts)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """If the block raises, the objects that it has left half read are forgotten."""
        objects, unknown, uncommitted = self.objects.copy(), len(self.unknown), self._uncommitted[:]
        try:
            yield
        except Exception:
            self.objects.clear()
            self.objects |= objects
            del self.unknown[unknown:]
            self._unfilled, self._needed, self._uncommitted = {}, [], uncommitted
            raise

    def class_named(self, plain: Any) -> Any:
        with refusals():
            name, place = plain
            cls = self.program.class_at(name, place, None) if place else described_classes()[name]
        if cls is None or not (
            place or DESCRIPTORS[cls].is_in_scenes or DESCRIPTORS[cls].is_container
        ):
            raise unknown_class(name)
        return cls

    def decode(self, plain: Any, hint: Any) -> Any:
        if type(plain) is not dict or TAG not in plain:
            return super().decode(plain, hint)
        if plain[TAG] == SHARED:
            return self._shared(plain.get("value"), hint)
        if plain[TAG] == PROVIDED:
            try:
                return self.program.object_at(plain.get("value"), self)
            except ConversionError as problem:
                self.warn(problem.cause)
                return Absent("object")
        descriptor, inner, hint = self._identified(plain, hint)
        if descriptor.cls is Unknown:
            return self._placeholder(plain, plain, None)
        return self._read(descriptor, inner, hint)

    def _placeholder(self, tagged: Any, entry: Any, number: int | None) -> Unknown:
        if not isinstance(tagged.get("in"), str):
            raise unknown_class(tagged[TAG])
        check_depth(entry)
        self.unknown.append(
            made := Unknown(tagged[TAG], tagged["in"], Undecoded(entry, self), number)
        )
        self.on_unknown(made)
        return made

    def _read(self, descriptor: Descriptor, plain: Any, hint: Any) -> Any:
        """Code that the game no longer has costs only the value that needs it."""
        try:
            return self._deeper(descriptor.read, plain, hint)
        except RecursionError:  # Each link of a chain has needed all of the next.
            self.warn(f"A {descriptor.name} is nested too deeply.")
        except ConversionError as problem:
            if descriptor.is_in_scenes and not isinstance(problem, UnreadableError):
                raise
            self.warn(problem.cause)
        return Absent(descriptor.cls.__name__)

    def entry(self, number: Any) -> Any:
        if type(number) is not int or not 0 <= number < len(self.table):
            raise wrong("the number of a shared object", number)
        return self.table[number]

    def _shared(self, number: Any, hint: Any) -> Any:
        plain, target = self.entry(number), None
        if number in self.objects:
            self._needed += [number] * (number in self._unfilled)
            return self.objects[number]
        if type(plain) is dict and plain.get(TAG) == PROVIDED:
            try:
                target = self.program.object_at(plain.get("value"), self)
            except ConversionError:
                target = None  # Its holders get an object of their own.
            plain, hint = plain.get("state"), hint if target is None else type(target)
        tagged, (descriptor, plain, hint) = plain, self._identified(plain, hint)
        if descriptor.cls is Unknown:
            return self.objects.setdefault(
                number, self._placeholder(tagged, self.table[number], number)
            )
        if not isinstance(descriptor, Mutable):
            depth, self._depth = self._depth, 0
            try:
                return self.objects.setdefault(number, self._read(descriptor, plain, hint))
            finally:
                self._depth = depth
        is_provided = type(target) is descriptor.cls
        with refusals():
            value = self.objects[number] = target if is_provided else descriptor.blank()
        entry = _Entry(descriptor, value, plain, hint, is_provided)
        if descriptor.can_wait:
            self._unfilled[number] = entry
            self._needed.append(number)
        else:
            self._fill(entry)
        return value

    def _fill(self, entry: _Entry) -> None:
        depth, self._depth = self._depth, 0
        try:
            parts = entry.descriptor.read_parts(entry.plain, entry.hint, self)
        finally:
            self._depth = depth
        if entry.is_provided:
            self._uncommitted.append((entry.descriptor, entry.value, parts))
            return
        self._put(entry.descriptor, entry.value, parts)

    def _put(self, descriptor: Mutable, value: Any, parts: Any) -> None:
        try:
            with refusals():
                descriptor.fill(value, parts)
        except UnreadableError as problem:
            self.warn(problem.cause)

    def _descriptor_named(self, tagged: dict[str, Any], choices: Choices) -> Descriptor:
        name, place = tagged[TAG], tagged.get("in")
        if isinstance(place, str):
            if (cls := self._found.get(key := (name, place, id(choices)))) is None:
                hinted = self._class_among(name, choices)
                cls = self._found[key] = self.program.class_at(name, place, hinted)
            cls = cls or described_classes().get(name, Unknown)
        else:
            cls = described_classes().get(name) if "." in name else None
        return super()._descriptor_named(tagged, choices) if cls is None else DESCRIPTORS[cls]

    def mentions(self, plain: Any, texts: Container[str]) -> bool:
        """Whether one of the texts is in plain data, or in an unread object that it leads to."""
        pending, seen = [plain], set(self.objects)
        for each in pending:
            if type(each) is str and each in texts:
                return True
            if type(each) is dict and each.get(TAG) == SHARED:
                entry, number = self.entry(each.get("value")), each["value"]
                pending += [entry] * (number not in seen)
                seen.add(number)
            elif type(each) in (list, dict):
                pending += each.values() if type(each) is dict else each
        return False

    def expanded(self, plain: Any, within: frozenset[int] = frozenset()) -> Any:
        """A copy of plain data with the shared objects written out, other than those in cycles."""
        if type(plain) is list:
            return [self.expanded(each, within) for each in plain]
        if type(plain) is not dict:
            return plain
        if plain.get(TAG) != SHARED:
            return {key: self.expanded(each, within) for key, each in plain.items()}
        entry, number = self.entry(plain.get("value")), plain["value"]
        is_data = type(entry) is list or (
            type(entry) is dict
            and "in" not in entry
            and "." not in str(entry.get(TAG, ""))
            and entry.get(TAG) != PROVIDED
        )
        is_flat = len(within) < 3 and number not in within
        return self.expanded(entry, within | {number}) if is_data and is_flat else copy.copy(plain)


def check_depth(plain: Any) -> None:
    """For data that is kept unread. A value takes at most three levels of JSON for each own."""
    if depth_of(plain) > 3 * DEEPEST + 3:
        raise ConversionError("It is nested too deeply.")


class Undecoded:
    """Plain data of a save that has not been read. The next save has it again."""

    __slots__ = ("decoder", "plain")

    def __init__(self, plain: Any, decoder: GraphDecoder) -> None:
        self.plain, self.decoder = plain, decoder

    def adopted_by(self, encoder: GraphEncoder) -> Any:
        return self._adopted(self.plain, encoder)

    def _adopted(self, plain: Any, encoder: GraphEncoder) -> Any:
        if type(plain) is list:
            return [self._adopted(each, encoder) for each in plain]
        if type(plain) is not dict:
            return plain
        tag, value, decoder = plain.get(TAG), plain.get("value"), self.decoder
        if tag == "Entity" and type(value) is int and 0 < value < 1 << 63:
            return {TAG: tag, "value": decoder.entity_named(value)}
        if tag == PROVIDED and (found := decoder.program.renumbered(value, encoder)) is not None:
            return encoder.part(found, Any)
        if tag != SHARED or type(value) is not int or not 0 <= value < len(decoder.table):
            return {key: self._adopted(each, encoder) for key, each in plain.items()}
        if value in decoder.objects:
            return encoder.part(decoder.objects[value], Any)
        entry = decoder.table[value]
        return encoder.in_table(entry, lambda: self._adopted(entry, encoder), can_wait=True)


class UndecodedDescriptor(Atom):
    cls = Undecoded
    is_in_scenes = False

    def contents(self, value: Any) -> Any:
        return value.plain

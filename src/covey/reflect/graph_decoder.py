"""Reading a graph of objects from the plain data of a save, which `graphs` describes."""

import copy
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from covey.reflect.absent import Absent
from covey.reflect.descriptor import (
    DESCRIPTORS,
    Descriptor,
    Mutable,
    described_classes,
    engine_descriptor,
)
from covey.reflect.errors import ConversionError, NotImportedError, UnreadableError, refusals, wrong
from covey.reflect.functions import CodeDescriptor, Twins
from covey.reflect.graphs import (
    PROVIDED,
    SHARED,
    ObjectAddress,
    SavedProgram,
    Undecoded,
    check_depth,
)
from covey.reflect.instances import InstanceDescriptor
from covey.reflect.plain import TAG, Choices, Decoder, unknown_class
from covey.reflect.unknown import Unknown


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
        program: SavedProgram,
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
        self.twins: Twins = {}
        self._unfilled: dict[int, _Entry] = {}
        self._needed: list[int] = []
        self._homeless: dict[int, Any] = {}  # the addresses at which the program had nothing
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
            self.twins.clear()  # A function may close over that object.

    def unsettled(self) -> dict[int, ObjectAddress]:
        """The addresses of the objects that `settle` may yet move, by their ids."""
        own = ((self.objects[n], path) for n, path in self._homeless.items() if n in self.objects)
        return {id(each): ObjectAddress(path, True) for each, path in own}

    def settle(self) -> dict[int, Any]:
        """Move what was read before the program had its object into that object.

        It returns the program's objects, by the ids of those that they are to replace.
        """
        replacements = {}
        for number, address in self._homeless.items():
            with suppress(ConversionError):
                own, target = self.objects.get(number), self.program.object_at(address, self)
                descriptor = DESCRIPTORS[type(own)]
                if (
                    own is not target
                    and type(own) is type(target)
                    and isinstance(descriptor, Mutable)
                ):
                    self._uncommitted.append((descriptor, target, descriptor.split(own)))
                    self.commit()
                    self.objects[number] = replacements[id(own)] = target
        return replacements

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """If the block raises, the objects that it has left half read are forgotten."""
        objects, unknown, uncommitted = len(self.objects), len(self.unknown), self._uncommitted[:]
        try:
            yield
        except Exception:
            while len(self.objects) > objects:
                self.objects.popitem()
            del self.unknown[unknown:]
            self._unfilled, self._needed, self._uncommitted = {}, [], uncommitted
            raise

    def class_named(self, plain: Any) -> Any:
        with refusals():
            name, place = plain
            cls = self.program.class_at(name, place, None) if place else described_classes()[name]
        if cls is None and isinstance(place, str):
            raise NotImportedError(unknown_class(name).cause, name, place)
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
        return self._read(descriptor, plain, inner, hint, None)

    def _placeholder(self, name: str, place: Any, tagged: Any, number: int | None) -> Unknown:
        if not isinstance(place, str):
            raise unknown_class(name)
        check_depth(entry := tagged if number is None else self.table[number])
        self.unknown.append(made := Unknown(name, place, Undecoded(entry, self), number))
        self.on_unknown(made)
        return made

    def _read(
        self, descriptor: Descriptor, tagged: Any, plain: Any, hint: Any, number: int | None
    ) -> Any:
        """Code that the game no longer has costs only the value that needs it."""
        if descriptor.cls is Unknown:
            place = tagged.get("in", tagged.get("by"))
            return self._placeholder(tagged[TAG], place, tagged, number)
        try:
            return self._deeper(descriptor.read, plain, hint)
        except RecursionError:  # Each link of a chain has needed all of the next.
            self.warn(f"A {descriptor.name} is nested too deeply.")
        except ConversionError as problem:
            if isinstance(problem, NotImportedError) and isinstance(descriptor, CodeDescriptor):
                return self._placeholder(problem.name, problem.place, tagged, number)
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
                self._homeless[number] = plain.get("value")  # It becomes an object of its own.
            plain, hint = plain.get("state"), hint if target is None else type(target)
        tagged, (descriptor, plain, hint) = plain, self._identified(plain, hint)
        if not isinstance(descriptor, Mutable):
            depth, self._depth = self._depth, 0
            try:
                made = self._read(descriptor, tagged, plain, hint, number)
                return self.objects.setdefault(number, made)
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
        except UnreadableError as problem:
            self.warn(problem.cause)
            return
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
        if isinstance(home := tagged.get("by"), str):
            if (cls := self._found.get(key := (name, home, 0))) is None:
                cls = self._found[key] = self.program.described_class(name, home)
            return DESCRIPTORS[cls or Unknown]
        if isinstance(place, str):
            if (cls := self._found.get(key := (name, place, id(choices)))) is None:
                hinted = self._class_among(name, choices)
                cls = self._found[key] = self.program.class_at(name, place, hinted)
            cls = cls or self.program.described_class(name, place.partition(":")[0]) or Unknown
            if DESCRIPTORS[cls].is_of_game:  # The file is older than the descriptor.
                earlier = engine_descriptor(cls)
                return earlier if earlier.is_in_scenes else DESCRIPTORS[cls]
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

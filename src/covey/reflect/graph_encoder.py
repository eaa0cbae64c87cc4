"""Writing a graph of objects as the plain data of a save, which `graphs` describes."""

from collections.abc import Callable, Iterable
from types import CellType
from typing import Any, NamedTuple

from covey.reflect.absent import Absent
from covey.reflect.copying import Copier
from covey.reflect.descriptor import DESCRIPTORS, Descriptor, Mutable, described_classes
from covey.reflect.errors import DEEPEST, ConversionError
from covey.reflect.functions import Twins
from covey.reflect.graphs import PROVIDED, SHARED, ObjectAddress, SavedProgram, Undecoded
from covey.reflect.plain import LEAVE_FIELD_OUT, TAG, Encoder, unstorable
from covey.reflect.unknown import Unknown

_DEEPEST_INLINE = DEEPEST // 2


class Location(NamedTuple):
    """Where the value that is being written is held."""

    label: str
    """The field, the resource or the coroutine."""
    describe: Callable[[], str]
    """What names that together with its owner."""
    remedy: str = LEAVE_FIELD_OUT


class GraphEncoder(Encoder):
    """Write everything, and write it all again for as long as `begin_again` returns True."""

    def __init__(self, program: SavedProgram) -> None:
        super().__init__(int, uses_hints=False)
        self.program = program
        self.table: list[Any] = []
        self.place = Location("", str)
        self.left_out: dict[tuple[str, str], str] = {}
        """For each field and cause, the first place where a value could not be stored."""
        self.twins: Twins = {}
        self._path: list[str] = []
        self._tags: dict[Descriptor, dict[str, Any]] = {}
        self._seen: dict[int, Any] | None = {}
        self._shared: dict[int, Any] = {}
        self._numbers: dict[int, tuple[int, Any]] = {}
        self._waiting: list[Callable[[], None]] = []
        self._met_again: dict[int, Any] = {}  # in the table, where they may not be next time
        # A rigid object cannot be filled late, since its hash or its making needs its parts.
        self._rigid = 0  # how many are being written
        self._open: dict[int, int] = {}  # that count, as it was before each that is being written
        self._has_rigid_cycle = self._breaks_cycles = False

    def begin_again(self) -> bool:
        """Whether objects have turned out to need the table that were written in full."""
        is_settled = self._seen is None or not self._shared
        if is_settled and self._has_rigid_cycle == self._breaks_cycles:
            return False
        self._shared |= self._met_again
        self._breaks_cycles = self._has_rigid_cycle
        self.table, self.left_out, self._numbers, self._seen = [], {}, {}, None
        return True

    def is_shared(self, value: Any) -> bool:
        """Count one more holder of an object, without writing it."""
        if self._seen is not None:
            holders = self._shared if id(value) in self._seen else self._seen
            holders[id(value)] = value
            return False
        return id(value) in self._shared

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

    def remedy(self) -> str:
        return self.place.remedy

    def leave_out(self, cause: str) -> None:
        label, whole, _ = self.place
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
        if descriptor.is_of_game:
            return {TAG: name, "by": self.program.home_of(type(descriptor))}
        if described_classes().get(name) is descriptor.cls or name == "Generator":
            return {TAG: name}
        if (place := self.program.place_of_class(descriptor.cls)) is None:
            raise unstorable(descriptor, self.remedy())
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
        if self._open.get(id(value), self._rigid) < self._rigid:
            self._has_rigid_cycle = True
        if (
            address
            or (can_wait and self._depth >= _DEEPEST_INLINE)
            or (can_wait and self._breaks_cycles and _may_close_a_cycle(value, descriptor))
            or type(value) is CellType
            or (type(value) is Unknown and value._number is not None)
            or id(value) in self._shared
            or id(value) in self._numbers
        ):
            return self.in_table(
                value, lambda: self._entry(value, hint, address, can_wait), can_wait
            )
        if self._seen is not None:
            if id(value) in self._seen:
                self._shared[id(value)] = value
                return None
            self._seen[id(value)] = value
        return self._opened(value, hint, is_trusted, can_wait)

    def _opened(self, value: Any, hint: Any, is_trusted: bool, can_wait: bool) -> Any:
        before = self._open[id(value)] = self._rigid
        self._rigid += not can_wait
        plain = self._or_absent(value, hint, is_trusted)
        self._rigid = before
        self._open.pop(id(value), None)
        return plain

    def in_table(self, value: Any, write: Callable[[], Any], can_wait: bool) -> Any:
        """A reference to the value's entry, which `write` gives."""
        if id(value) in self._numbers:
            self._met_again[id(value)] = value
        else:
            self.is_shared(value)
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

    def _entry(self, value: Any, hint: Any, address: ObjectAddress | None, can_wait: bool) -> Any:
        plain = self._opened(value, hint, False, can_wait)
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


def _may_close_a_cycle(value: Any, descriptor: Descriptor) -> bool:
    """Whether it is to be filled only once the rigid objects around it are whole."""
    if isinstance(value, dict | set):
        return not Copier.are_atoms(set(map(type, value)))
    return not descriptor.is_container

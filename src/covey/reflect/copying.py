"""Deep copies. One Copier keeps what they share, shared."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from covey.reflect.descriptor import DESCRIPTORS, Descriptor, Mutable

_DEEPEST = 40
"""Below this, objects are filled later, so that a chain of any length needs no deep recursion."""


class Copier(dict[int, Any]):
    """Makes deep copies for snapshots. It also serves as the memo of `copy.deepcopy`.

    `kept` has what stands for itself in the copies, as a reference to a component does.
    """

    keeps_views = False
    """A view of an array becomes a view of that array's copy."""

    def __init__(self, kept: Mapping[int, Any] | None = None) -> None:
        super().__init__(kept or {})
        self.kept: dict[int, Any] = {}
        self.on_failure: Callable[[Any, Exception], None] | None = None
        """If it is set, it hears of each value that cannot be copied, and that is then shared."""
        self._originals: list[Any] = []  # They must live, or others could get their ids.
        self._unfilled: list[tuple[Mutable, Any, Any]] = []
        self._depth = 0
        self._unhashed = 0  # how many copies are being filled whose hashes depend on their parts

    def whole(self, value: Any) -> Any:
        """Return a complete copy of a value, with all its contents filled in."""
        return self._finished(self.part, value)

    def whole_parts(self, parts: Any) -> Any:
        """A finished copy of what `split` gave."""
        return self._finished(self.parts, parts)

    def _finished(self, begin: Callable[[Any], Any], value: Any) -> Any:
        outer, self._unfilled, self._depth = (self._unfilled, self._depth), [], 0
        try:
            twin = begin(value)
            while self._unfilled:
                self._fill(*self._unfilled.pop())
        finally:
            self._unfilled, self._depth = outer
        return twin

    def part(self, value: Any) -> Any:
        """A copy for a descriptor to store. It may be filled only later."""
        descriptor = DESCRIPTORS[type(value)]
        if descriptor.is_atom:
            return value
        if id(value) in self:
            return self[id(value)]
        try:
            twin = self.copy_of(value, descriptor)
        except Exception as error:
            if self.on_failure is None:
                raise
            self.on_failure(value, error)
            return self.keep(value)
        self._originals.append(value)
        return self.setdefault(id(value), twin)

    def copy_of(self, value: Any, descriptor: Descriptor) -> Any:
        """A subclass may decide otherwise for some values."""
        return descriptor.copy(value, self)

    def keep(self, value: Any) -> Any:
        """Let the value stand for itself."""
        self[id(value)] = self.kept[id(value)] = value
        return value

    def of_world(self, value: Any) -> Any:
        """A world, and an object that is bound to one, stand for themselves except in a clone."""
        return value

    def visit_cells(self, cells: Iterable[Any]) -> None:
        """A function or a coroutine is never copied. A snapshot records its variables."""

    def parts(self, parts: Any) -> Any:
        """A copy of what `split` gave, whose outermost container is nobody's."""
        if type(parts) is dict:
            if self.are_atoms({*map(type, parts), *map(type, parts.values())}):
                return parts.copy()
            return {self.part(key): self.part(each) for key, each in parts.items()}
        if (kind := type(parts)) not in (list, tuple, set, frozenset):
            return self.part(parts)
        items = parts if self.are_atoms(set(map(type, parts))) else map(self.part, parts)
        if kind is list or kind is tuple:
            return kind(items)
        descriptor: Any = DESCRIPTORS[kind]
        return descriptor.with_items(parts, items)

    def filled(self, descriptor: Mutable, value: Any) -> Any:
        """A copy that is known to this Copier before its parts are copied."""
        twin = self[id(value)] = descriptor.blank()
        if (self._depth > _DEEPEST or self._needs_hashes(value)) and descriptor.can_wait:
            self._unfilled.append((descriptor, value, twin))
        else:
            self._fill(descriptor, value, twin)
        return twin

    def _needs_hashes(self, value: Any) -> bool:
        """Whether its keys may lead back to a copy that has no hash yet."""
        is_hashed = self._unhashed and isinstance(value, dict | set)
        return bool(is_hashed) and not self.are_atoms(set(map(type, value)))

    def _fill(self, descriptor: Mutable, value: Any, twin: Any) -> None:
        is_hashed = not descriptor.can_wait
        self._depth += 1
        self._unhashed += is_hashed
        try:
            copied = self.whole_parts if descriptor.needs_whole_parts else self.parts
            descriptor.fill(twin, copied(descriptor.split(value)))
        finally:
            self._depth -= 1
            self._unhashed -= is_hashed

    @staticmethod
    def are_atoms(kinds: Iterable[type]) -> bool:
        """Return whether values of all these classes are shared instead of copied."""
        for kind in kinds:  # noqa: SIM110 (a generator takes twice as long)
            if not DESCRIPTORS[kind].is_atom:
                return False
        return True

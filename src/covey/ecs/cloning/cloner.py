"""Copying every object that a world reaches.

There is no list of what a clone has, since it has all. Only what cannot be copied as it is needs a
rule: either a method `__covey_clone__(self, cloner)`, or an entry in `RULES`.
"""

from __future__ import annotations

import functools
import operator
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn, TypeVar

from covey.ecs._core import Record, clone_owned, has_owner
from covey.ecs.descriptors import RecordDescriptor
from covey.ecs.errors import AccessError, CoveyError
from covey.ecs.field_parts import PartLocations, PendingParts
from covey.reflect.copying import Copier
from covey.reflect.descriptor import DESCRIPTORS, Mutable
from covey.reflect.instances import InstanceDescriptor
from covey.reflect.origins import is_engine, is_external

T = TypeVar("T")
Rule = Callable[[Any, "Cloner"], Any]

RULES: dict[type, Rule] = {}
"""What makes the twin of an object of this class, or of one that derives from it."""
_MOST_NESTED = 50


def share(value: T, cloner: Cloner) -> T:
    """This is the rule for what never changes."""
    return value


def by_attributes(value: T, cloner: Cloner) -> T:
    """This is the rule for what consists of its attributes, whatever its descriptor says."""
    twin: T = cloner.filled(_attributes_of(type(value)), value)
    return twin


class Cloner(Copier):
    """The copier that `copy.deepcopy` uses to clone a world or an app.

    Unlike a snapshot, it also copies the engine's own objects, systems and closures. The copy of an
    object is called its *twin*. A class says how it is copied with a method `__covey_clone__(self,
    cloner)`.
    """

    def __init__(self) -> None:
        super().__init__()
        self.constants: set[int] = set()
        """The ids of the module variables that the clone shares."""
        self.left_behind: dict[int, Any] = {}
        """What the enclosing copy holds as it is, since it met that before any world."""
        self.places, self.ties = PartLocations(), PendingParts()
        self._later: deque[Callable[[], object]] = deque()
        self._last: deque[Callable[[], object]] = deque()
        self._holder: Any = None
        self._nesting = 0
        self._walked: set[int] = set()

    @staticmethod
    def set_rule(kind: type, rule: Rule) -> None:
        """Have `rule(value, cloner)` copy the objects of a class that you cannot give a method."""
        RULES[kind] = rule

    @staticmethod
    def share(*kinds: type) -> None:
        """Let a clone share the objects of these classes, which must never change."""
        RULES.update(dict.fromkeys(kinds, share))

    @staticmethod
    def refuse(what: str, advice: str) -> Rule:
        """Return a rule that raises "deepcopy cannot clone an app that `what`. `advice`"."""

        def raise_error(value: object, cloner: Cloner) -> NoReturn:
            raise AccessError(f"deepcopy cannot clone an app that {what}. {advice}")

        return raise_error

    def finish(self) -> None:
        """Run all the calls that were queued with `later` and `last`."""
        while self._later or self._last:
            self._finished(operator.call, (self._later or self._last).popleft())

    def later(self, fill: Callable[..., object], *arguments: Any) -> None:
        """Call `fill(*arguments, cloner)` when the twin that is being made has become known."""
        self._later.append(functools.partial(fill, *arguments, self))

    def last(self, finish: Callable[[], object]) -> None:
        """Queue a call for when all twins have been filled."""
        self._last.append(finish)

    def pair(self, value: Any, twin: T) -> T:
        """Record that `twin` is the copy of `value`, and return the twin."""
        self[id(value)] = twin
        self._originals.append(value)
        return twin

    def part(self, value: Any) -> Any:
        """Return the twin of a value. Its contents may be filled in only later."""
        rule = _rule_for(type(value))
        if rule is share:
            return value
        key = id(value)
        if key in self:
            return self[key]
        if key in self.constants:
            return value
        if key in self.left_behind:
            raise AccessError(
                f"deepcopy met the {type(value).__name__} of an app before the app itself, and "
                "could not tell whose it is. Assign the attribute that holds the app first."
            )
        self._nesting += 1
        try:
            if self._nesting > _MOST_NESTED:
                self._copy_from_the_end(value)
            twin = rule(value, self)
        except CoveyError:
            raise
        except Exception as error:
            holder = "the app" if self._holder is None else f"a {type(self._holder).__name__}"
            raise AccessError(
                f"deepcopy cannot copy the {type(value).__name__} that {holder} holds: {error}. "
                "To let the clone share it, put @external above its class, or above that of an "
                "object that wraps it."
            ) from error
        finally:
            self._nesting -= 1
        self._originals.append(value)
        return self.setdefault(key, twin)

    def _copy_from_the_end(self, value: Any) -> None:
        """Tuples and frozen objects cannot be filled later, so a chain of them goes backwards."""
        chain, pending = [], [value]
        while pending:
            each = pending.pop()
            if id(each) in self or id(each) in self._walked:
                continue
            descriptor = DESCRIPTORS[type(each)]
            if isinstance(each, tuple):
                pending += each
            elif isinstance(descriptor, InstanceDescriptor) and not descriptor.can_wait:
                pending += descriptor.attributes(each).values()
            else:
                continue
            self._walked.add(id(each))
            chain.append(each)
        for each in reversed(chain[1:]):
            self.part(each)

    def of_world(self, value: Any) -> Any:
        """Return the twin of a world, or of an object that is bound to one."""
        return self.part(value)

    def by_attributes(self, value: T, **replaced: Any) -> T:
        """Return a twin whose attributes are twins too, except for those given by name."""
        descriptor = _attributes_of(type(value))
        twin: T = self.pair(value, descriptor.blank())
        parts = {
            name: each for name, each in descriptor.split(value).items() if name not in replaced
        }
        descriptor.fill(twin, self.parts(parts) | replaced)
        return twin

    def by_ids(self, objects: Mapping[int, Any]) -> dict[int, Any]:
        """Copy a dict of objects by their `id`, and return their twins by the twins' `id`."""
        return {id(twin): twin for twin in map(self.part, objects.values())}

    def _fill(self, descriptor: Mutable, value: Any, twin: Any) -> None:
        outer = self._holder
        self._holder = outer if descriptor.is_container else value
        super()._fill(descriptor, value, twin)
        self._holder = outer

    @staticmethod
    def are_atoms(kinds: Iterable[type]) -> bool:
        """Return whether the objects of all these classes are shared, and not copied."""
        for kind in kinds:  # noqa: SIM110 (a generator takes twice as long)
            if _rule_for(kind) is not share:
                return False
        return True


def _by_class(function: Callable[[Any], T]) -> Callable[[type], T]:
    return functools.lru_cache(4096)(function)


_attributes_of = _by_class(InstanceDescriptor)
_fields_of = _by_class(RecordDescriptor)


@_by_class
def _rule_for(cls: type) -> Rule:
    if issubclass(cls, Record):
        return _clone_record
    if is_external(cls) and not is_engine(cls.__module__):
        return share
    if own := getattr(cls, "__covey_clone__", None):
        rule: Rule = own
        return rule
    if base := next((each for each in cls.__mro__ if each in RULES), None):
        return RULES[base]
    if cls is dict:
        return _clone_dict
    if is_external(cls) or _is_kept_by_snapshots(cls):
        return by_attributes
    is_program = cls is object or cls.__module__ == "typing"
    return share if is_program or DESCRIPTORS[cls].is_atom else _by_descriptor


def _is_kept_by_snapshots(cls: type) -> bool:
    """Whether it is one of the engine's objects that has a descriptor only for saves."""
    descriptor = DESCRIPTORS[cls]
    is_special = not (descriptor.is_in_scenes or descriptor.is_only_attributes)
    return is_special and is_engine(cls.__module__) and InstanceDescriptor.describes(cls)


def _by_descriptor(value: Any, cloner: Cloner) -> Any:
    return DESCRIPTORS[type(value)].copy(value, cloner)


def _clone_dict(table: dict[Any, Any], cloner: Cloner) -> Any:
    is_namespace = "__builtins__" in table and "__name__" in table
    return table if is_namespace else _by_descriptor(table, cloner)


def _clone_record(record: Record, cloner: Cloner) -> Any:
    if has_owner(record):
        return clone_owned(record, cloner)
    return cloner.filled(_fields_of(type(record)), record)

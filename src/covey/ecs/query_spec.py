"""What a query asks for: its terms and filters, read from their annotations."""

import enum
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeAlias, TypeVar, TypeVarTuple, get_args, get_origin

from covey.ecs import mistakes
from covey.ecs.entity import Entity
from covey.ecs.errors import QueryError
from covey.ecs.record_type import is_record_type
from covey.reflect.annotations import unwrap, without_marks, without_none

T = TypeVar("T")
Ts = TypeVarTuple("Ts")


class Mark(enum.Enum):
    """What the `Annotated` aliases carry."""

    MUT = "Mut"
    RES = "Res"
    RES_MUT = "ResMut"
    LOCAL = "Local"
    ATTACHED = "Attached"

    def __repr__(self) -> str:
        return self.value


Mut: TypeAlias = Annotated[T, Mark.MUT]
"""A query term for a component that the system may write, as in `Query[Mut[Position]]`."""


class With(Generic[*Ts]):
    """A query filter for entities that have all of these components, as in `With[Player]`."""


class Without(Generic[*Ts]):
    """A query filter for entities that have none of these components, as in `Without[Dead]`."""


class Changed(Generic[T]):
    """A query filter: the component was written or added since the system last ran."""


class Added(Generic[T]):
    """A query filter for entities that have gained a component since the system last ran."""


class Or(Generic[*Ts]):
    """A query filter that passes if at least one of its filters does.

    A `tuple[...]` among the filters passes if all of its own filters do.
    """


_TEST_OF = {With: "has", Without: "lacks", Changed: "changed", Added: "added"}

Test: TypeAlias = tuple[str, Any]
Clause: TypeAlias = tuple[Test, ...]


@dataclass(frozen=True)
class Term:
    component: Any  # None for the entity itself
    writable: bool = False
    optional: bool = False

    def __str__(self) -> str:
        name = (self.component or Entity).__name__
        return (f"Mut[{name}]" if self.writable else name) + " | None" * self.optional


def is_sparse(component: Any) -> bool:
    return bool(component.__schema__.options.storage == "sparse")


class QuerySpec:
    """An entity matches if it has the required terms, and all tests of one of the clauses hold."""

    def __init__(self, data: Any, filters: tuple[Any, ...], *, writable: bool = False) -> None:
        self.terms: list[Term] = []
        # The position of a term, or a tuple of shapes.
        self.shape: Any = self._read_data(data, writable)
        self.is_nested = isinstance(self.shape, tuple) and self.shape != (*range(len(self.terms)),)
        self._filters = [_filter_text(each) for each in filters]
        required = [term.component for term in self.terms if term.component and not term.optional]
        self.clauses = _all_of([[tuple(("has", c) for c in required)], *map(_clauses, filters)])
        tests = [test for clause in self.clauses for test in clause]
        mentioned = [term.component for term in self.terms] + [component for _, component in tests]
        self.slots: list[Any] = [each for each in dict.fromkeys(mentioned) if each is not None]
        self.watched = {component for kind, component in tests if kind in ("changed", "added")}
        self.reads_changes = bool(self.watched)
        self.present = self._in_every_clause(lacks=False)
        self.absent = self._in_every_clause(lacks=True)
        self.drivers = [each for each in self.slots if each in self.present and is_sparse(each)]
        self.row_clauses = self._row_clauses()
        # Tuples cache their hash, so the core only recycles those that can have none.
        self.is_unhashable = any(component.__hash__ is None for component in required)
        self.key = (tuple(self.terms), self.shape, tuple(self.clauses), tuple(self._filters))

    def __str__(self) -> str:
        def text(shape: Any) -> str:
            if isinstance(shape, tuple):
                return f"tuple[{', '.join(map(text, shape))}]"
            return str(self.terms[shape])

        return f"Query[{', '.join([text(self.shape), *self._filters])}]"

    def accepts(self, types: frozenset[type]) -> bool:
        """Whether a table with these types may hold a match."""
        return any(
            all(is_sparse(c) or (c in types) != (kind == "lacks") for kind, c in clause)
            for clause in self.clauses
        )

    def assemble(self, items: Any, shape: Any = None) -> Any:
        """Arrange one item per term in the shape of the data."""
        shape = self.shape if shape is None else shape
        if isinstance(shape, tuple):
            return tuple(
                [items[at] if type(at) is int else self.assemble(items, at) for at in shape]
            )
        return items[shape]

    def check_columns(self) -> None:
        """Raise unless whole tables match."""
        self.check_in_tables("columns()")
        if self.reads_changes:
            raise QueryError(
                f"columns() gives whole tables, but {self} has a Changed or Added filter, which "
                "picks single rows. Loop over the query or its blocks(), or drop the filter."
            )

    def check_in_tables(self, method: str) -> None:
        if sparse := [each.__name__ for each in self.slots if is_sparse(each)]:
            raise QueryError(
                f"{method} gives the rows of tables, but {sparse[0]} in {self} has sparse storage. "
                f"Loop over the query, or keep {sparse[0]} in tables."
            )

    def _read_data(self, data: Any, writable: bool) -> Any:
        if isinstance(data, tuple) or get_origin(data) is tuple:
            inner = data if isinstance(data, tuple) else get_args(data)
            return tuple(self._read_data(each, writable) for each in inner)
        self.terms.append(_read_term(data, writable))
        return len(self.terms) - 1

    def _in_every_clause(self, *, lacks: bool) -> frozenset[Any]:
        sets = [{c for kind, c in clause if (kind == "lacks") == lacks} for clause in self.clauses]
        return frozenset(set.intersection(*sets))

    def _row_clauses(self) -> list[Clause]:
        """The tests that `accepts` leaves open, and that must be made row by row."""

        def is_open(test: Test) -> bool:
            return test[0] in ("changed", "added") or is_sparse(test[1])

        if not any(is_open(test) for clause in self.clauses for test in clause):
            return []
        common = set.intersection(*map(set, self.clauses))
        rest = [
            tuple(t for t in clause if is_open(t) or t not in common) for clause in self.clauses
        ]
        return rest if all(rest) else []


def _read_term(data: Any, writable: bool) -> Term:
    inner, marks, optional = unwrap(data)
    if inner is Entity and Mark.MUT not in marks:
        return Term(None)
    if _is_filter(inner):
        raise QueryError(
            f"{_filter_text(inner)} is a filter, and not data. Put it after the data, as in "
            "Query[Position, With[Ball]] or world.query(Position, where=With[Ball])."
        )
    _check_component(inner, "A query's data")
    frozen = inner.__schema__.options.frozen
    if frozen and Mark.MUT in marks:
        raise QueryError(
            f"{inner.__name__} is frozen, so there is no Mut[{inner.__name__}]. "
            "Read it, and insert a new one to change it."
        )
    return Term(inner, (writable or Mark.MUT in marks) and not frozen, optional)


def _check_component(component: Any, user: str) -> None:
    if is_record_type(component, "component"):
        return
    advice = "It takes classes that derive from Component."
    if is_record_type(component, "resource"):
        advice = f"Ask for it in a parameter of its own, Res[{component.__name__}]."
    raise QueryError(f"{user} names {mistakes.shown(component)}, which is no component. {advice}")


def _is_filter(annotation: Any) -> bool:
    return any((get_origin(annotation) or annotation) is kind for kind in (*_TEST_OF, Or))


def _clauses(annotation: Any) -> list[Clause]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if isinstance(annotation, tuple) or origin is tuple:
        return _all_of([_clauses(each) for each in arguments or annotation])
    if not _is_filter(annotation):
        name = mistakes.name_of(without_marks(without_none(annotation)[0])[0])
        raise QueryError(
            f"{name} stands where a query's filters go. To fetch several components write "
            f"Query[tuple[..., {name}]]; to only require it write With[{name}]."
        )
    if not arguments:
        raise QueryError(f"{(origin or annotation).__name__} needs arguments, as in With[Ball].")
    if origin is Or:
        return [clause for each in arguments for clause in _clauses(each)]
    components = list(_flat(arguments))
    for component in components:
        _check_component(component, f"{origin.__name__}[...]")
    return [tuple((_TEST_OF[origin], component) for component in components)]


def _flat(arguments: tuple[Any, ...]) -> Iterator[Any]:
    for each in arguments:
        yield from _flat(get_args(each)) if get_origin(each) is tuple else (each,)


def _all_of(alternatives: list[list[Clause]]) -> list[Clause]:
    return [tuple(dict.fromkeys(sum(chosen, ()))) for chosen in itertools.product(*alternatives)]


def _filter_text(annotation: Any) -> str:
    if isinstance(annotation, tuple):
        return ", ".join(map(_filter_text, annotation))
    if get_origin(annotation) is None:
        return mistakes.name_of(annotation)
    arguments = ", ".join(map(_filter_text, get_args(annotation)))
    return f"{mistakes.name_of(get_origin(annotation))}[{arguments}]"

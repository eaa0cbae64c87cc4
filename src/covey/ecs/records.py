"""The classes that users derive their data from: Component, Resource and Event."""

from typing import Any, ClassVar, Literal, Self, dataclass_transform, final

from covey.ecs._core import Record, Schema, field_values, from_values, has_owner
from covey.ecs.entity import Entity
from covey.ecs.fields import field
from covey.ecs.ownership import duplicate, hand_over
from covey.ecs.printing import brief
from covey.ecs.record_type import RecordType


class Fields(Record, metaclass=RecordType):
    """The base of every kind of record, which makes it behave as a value."""

    __schema__: ClassVar[Schema]
    _role: ClassVar[str]
    _aliases: ClassVar[dict[str, tuple[str, int]]] = {}
    """Second names for single parts of vector fields, as `{"x": ("translation", 0)}`."""
    _keywords: ClassVar[tuple[str, ...]] = ()
    """Properties that the constructor takes by name, and assigns after the fields."""

    def __init_subclass__(
        cls,
        *,
        name: str | None = None,
        category: str | None = None,
        frozen: bool = False,
        transient: bool = False,
        version: int = 1,
    ) -> None:
        """Tells type checkers what the class line takes. RecordType is what reads it."""
        super().__init_subclass__()

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        assert isinstance(other, Record)
        fields = zip(self.__schema__.fields, field_values(self), field_values(other), strict=True)
        return all(each.type.equal(mine, theirs) for each, mine, theirs in fields)

    def __repr__(self) -> str:
        try:
            values = zip(self.__schema__.by_name, field_values(self), strict=False)
        except Exception as error:
            return f"<{type(self).__name__}: {type(error).__name__}>"
        show = brief if has_owner(self) else repr
        shown = ", ".join(f"{name}={show(value)}" for name, value in values if name[0] != "_")
        return f"{type(self).__name__}({shown})"

    def __reduce__(self) -> tuple[Any, ...]:
        return from_values, (type(self), field_values(self))

    def _duplicate(self) -> Self:
        """A copy that shares no mutable object with this one."""
        return from_values(type(self), duplicate(field_values(self)))

    def _handed_over(self, objects: list[Any], may_lend: bool) -> tuple[list[Any], bool]:
        """The core calls this for a value that goes to an entity, and holds mutable objects."""
        return hand_over(objects, may_lend)

    @classmethod
    def _has_constant_default(cls) -> bool:
        """Whether `cls()` is always the same, so that one value can serve for all."""
        is_plain = cls.__init__ is Record.__init__ and not hasattr(cls, "__post_init__")
        return is_plain and not any(each.options.default_factory for each in cls.__schema__.fields)

    @classmethod
    def _default_objects(cls, constants: dict[str, Any]) -> list[Any]:
        """The object fields of a value that compiled code made, and gave these constants."""
        fields = [each for each in cls.__schema__.fields if each.type.has_object and not each.cell]
        values = [constants[f.name] if f.name in constants else f.make_default() for f in fields]
        return [f.type.encode(value, f.label)[-1] for f, value in zip(fields, values, strict=True)]


@dataclass_transform(field_specifiers=(field,))
class Component(Fields):
    """The base class of the data that entities have. Subclass it, and annotate the fields."""

    _role: ClassVar[str] = "component"

    def __init_subclass__(
        cls,
        *,
        storage: Literal["table", "sparse"] = "table",
        requires: "tuple[type[Component], ...] | type[Component]" = (),
        name: str | None = None,
        category: str | None = None,
        frozen: bool = False,
        transient: bool = False,
        version: int = 1,
    ) -> None:
        super().__init_subclass__()


@dataclass_transform(field_specifiers=(field,))
class Resource(Fields):
    """The base class of data that a world has only one of. Subclass it, and annotate the fields."""

    _role: ClassVar[str] = "resource"


@dataclass_transform(field_specifiers=(field,))
class Event(Fields):
    """The base class of messages between systems. Subclass it, and annotate the fields."""

    _role: ClassVar[str] = "event"


@dataclass_transform(field_specifiers=(field,))
class Nested(Fields):
    """A few numbers with methods, which are reached in place as a field of another record."""

    _role: ClassVar[str] = "nested"


class Name(Component):
    """A component that gives its entity a label for people and tools to read."""

    value: str = ""

    def __str__(self) -> str:
        return self.value


@final
class ChildOf(Component, frozen=True):
    """A component that makes its entity a child of another. Despawning a parent despawns it too."""

    parent: Entity

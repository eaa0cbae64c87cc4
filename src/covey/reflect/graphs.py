"""Plain data for a save, which keeps shared objects shared, and loses no more than it must.

An object that has several holders, or lies deep in a chain, is written once into a table, and its
holders have `{"$type": "$shared", "value": number}`. What the program makes anew in each run, as
the world or a system's arguments, is `{"$type": "$provided", "value": address}`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from covey.reflect.errors import DEEPEST, ConversionError
from covey.reflect.plain import TAG, depth_of
from covey.reflect.scalars import Atom

if TYPE_CHECKING:
    from covey.reflect.graph_decoder import GraphDecoder
    from covey.reflect.graph_encoder import GraphEncoder

SHARED, PROVIDED = "$shared", "$provided"


class ObjectAddress(NamedTuple):
    path: list[Any]
    has_state: bool = False
    """The object's contents are saved too, and are loaded into the one that the program has."""


class SavedProgram(Protocol):
    """The game that a save is of."""

    def address_of(self, value: Any, encoder: GraphEncoder) -> ObjectAddress | None: ...

    def object_at(self, path: Any, decoder: GraphDecoder) -> Any:
        """Raises ConversionError if the game has no such object."""

    def renumbered(self, path: Any, encoder: GraphEncoder) -> Any:
        """The object at an address that holds only within one save; or else None."""

    def place_of_class(self, cls: type) -> str | None:
        """None is for a class that no file may name."""

    def home_of(self, cls: type) -> str:
        """What files call the module of the class."""

    def described_class(self, name: str, home: str) -> Any:
        """The class that a descriptor of that module describes, or None."""

    def find(self, name: str) -> Any: ...

    def class_at(self, name: str, place: str, hinted: Any) -> Any: ...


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

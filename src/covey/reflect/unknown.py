"""What stands in the place of a saved object until the game has its class."""

from typing import TYPE_CHECKING, Any, NoReturn

from covey.reflect.descriptor import Descriptor

if TYPE_CHECKING:
    from covey.reflect.graphs import Undecoded


class Unknown:
    """Any use of it says what it stands for. The next save has the object again."""

    __slots__ = ("_data", "_name", "_number", "_place")
    _data: "Undecoded"
    _name: str
    _place: str
    """A class as `module:class`, a whole module as `module:`, or just that of a descriptor."""
    _number: int | None  # in the table of shared objects

    def __init__(self, name: str, place: str, data: "Undecoded", number: int | None) -> None:
        self._name, self._place, self._data, self._number = name, place, data, number

    def __repr__(self) -> str:
        return f"<{self._name}, whose class is not known>"

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name if name in self.__slots__ else self._advice())

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self.__slots__:
            raise AttributeError(self._advice())
        object.__setattr__(self, name, value)

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError(self._advice())

    __call__ = __getitem__ = __setitem__ = __iter__ = __lt__ = __gt__ = __index__ = _refuse

    def _advice(self) -> str:
        return (
            f"This {self._name} came from a save, and its class is not known. Import "
            f"{self._place.partition(':')[0]}, or pass the class to load in types=."
        )


class UnknownDescriptor(Descriptor):
    cls = Unknown
    prefix = "covey."
    is_atom = True
    is_in_scenes = False
    why_not_in_scenes = (
        "It came from a save, and its class is not known. Import that, or write a .covey save."
    )

    def contents(self, value: Any) -> Any:
        return value._data.plain

    def write(self, value: Any, hint: Any, encoder: Any) -> Any:
        return value._data.adopted_by(encoder)

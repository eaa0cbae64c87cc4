"""What stands in the place of a value that a save could not hold."""

from typing import Any, NoReturn

from covey.reflect.scalars import Atom


class Absent:
    """Stands in for a value that a save could not hold. It is false, and any use of it raises."""

    __slots__ = ("_kind",)

    def __init__(self, kind: str) -> None:
        self._kind = kind

    def __repr__(self) -> str:
        return f"<{self._kind} that was not saved>"

    def __bool__(self) -> bool:
        return False

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(self._advice()) if name != "_kind" else AttributeError(name)

    def __call__(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError(self._advice())

    def _advice(self) -> str:
        return f"This {self._kind} was not saved. Make it again in an observer of OnLoad."


class AbsentDescriptor(Atom):
    """Describes Absent. Subclass both to give a class of your own a stand-in that works."""

    cls = Absent
    parts = str
    prefix = "covey."
    is_in_scenes = False
    why_not_in_scenes = "It is a value that was not saved. Make it again in an observer of OnLoad."

    def split(self, value: Any) -> Any:
        """Return the name of the class that the value stands in for."""
        return value._kind

    def join(self, parts: Any) -> Any:
        """Make the stand-in for a class of that name."""
        return Absent(parts)

    def token(self, value: Any) -> str:
        """Return the text for a digest, in which a stand-in counts as None."""
        return "None"

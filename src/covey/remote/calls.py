"""What every method is made of."""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar

import msgspec

from covey.remote.context import RequestContext

Id = Annotated[int | str, msgspec.Meta(description="An entity's id, or its digits in a string.")]
Name = Annotated[str, msgspec.Meta(max_length=200, description="A type, as scenes name it.")]
Names = Annotated[list[Name], msgspec.Meta(max_length=128)]
Path = Annotated[str, msgspec.Meta(max_length=1000, description="As in items[2].size.x")]


class Params(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """A misspelt filter must not pass for no filter."""


class Call(Params):
    """A subclass is a method: its fields are the parameters, and its docstring is its summary."""

    method: ClassVar[str]
    result: ClassVar[dict[str, Any]] = {"type": "null"}
    """The JSON Schema of what `run` returns."""

    @abstractmethod
    def run(self, context: RequestContext) -> Any:
        """Raises Refusal before it has changed anything.

        As a generator, it waits for the next update at each `yield`.
        """


def object_of(**properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties}


INTEGER = {"type": "integer"}
OBJECT = {"type": "object"}
NAMES = {"type": "array", "items": {"type": "string"}}

"""Resources such as Physics, which are Python objects. Their packages' rules do all the work."""

import inspect
from dataclasses import dataclass
from typing import Any

from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import BIT, Arguments, Llvm, Value
from covey.jit.compiler.members import InstanceKind
from covey.jit.extension import KernelView, extension_of
from covey.jit.refusal import Refusal


@dataclass(frozen=True)
class ServiceKind(InstanceKind):
    """The kind of a resource that is a Python object, whose methods an extension compiles."""

    position: int
    """That of its parameter."""
    is_writable: bool

    def _check_offered(self, name: str) -> None:
        if not hasattr(self.cls, name) and not name.startswith("_"):
            raise Refusal(self.missing(name))
        if not extension_of(inspect.getattr_static(self.cls, name, None)):
            offered = [each for each in dir(self.cls) if extension_of(getattr(self.cls, each))]
            raise Refusal(
                f"Compiled code cannot use {self}.{name}. Leave that to an interpreted system. "
                f"It can call {', '.join(each for each in offered if each[0] != '_')}."
            )

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        self._check_offered(name)
        return super().attribute(c, value, name)

    def set_attribute(self, c: Code, value: Value, name: str, new: Value) -> None:
        raise self.cannot(f"assign .{name} of")

    def method(self, c: Code, value: Value, name: str, arguments: Arguments) -> Value:
        self._check_offered(name)
        return super().method(c, value, name, arguments)

    def hook(self, name: str) -> Any:
        return extension_of(found := super().hook(name)) and found

    def truth(self, c: Code, value: Value) -> Llvm:
        return BIT(1) if self.lacks("__len__") else c.compare("!=", self.length(c, value), 0)

    def for_message(self, c: Code, value: Value) -> Any:
        return ["argument", self.position]


def viewed(c: Code, cls: Any, view: KernelView) -> Value:
    """Return the Value of the data in one of the Views that a class lists."""
    given = c.unit.program.supplied.get((cls, view))
    if given is None:
        raise Refusal(f"Compiled code can use only a {cls.__name__} that its system asks for.")
    return c.constant(given)

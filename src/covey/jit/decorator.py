"""The `@compiled` decorator. Nothing is compiled, or imported for it, until a schedule is built."""

import functools
import os
import types
from collections.abc import Callable
from typing import Any, TypeVar, overload

from covey.ecs._core import Argument, Cursor
from covey.ecs.errors import CompileError
from covey.ecs.scopes import remember_names
from covey.ecs.system import SystemFunction, SystemRunner
from covey.ecs.world import World
from covey.jit.pickled_sources import PickledSources

F = TypeVar("F", bound=Callable[..., Any])


@overload
def compiled(function: F, /) -> F: ...
@overload
def compiled(*, fastmath: bool = False) -> Callable[[F], F]: ...
def compiled(function: Any = None, /, *, fastmath: bool = False) -> Any:
    """Run this system as native code, without the GIL, and with the interpreter's results.

    `fastmath` gives up those exact results, and the arithmetic exceptions of floats, for 32-bit
    arithmetic on `f32` fields and vectors. With COVEY_INTERPRET=1 set, nothing is compiled.
    """
    if function is None:
        return functools.partial(compiled, fastmath=fastmath)
    if not isinstance(function, types.FunctionType):
        raise CompileError(f"@compiled goes directly above a `def`, and {function!r} is not one.")
    remember_names(function)
    # A copy, so that after `fast = compiled(move)` the plain `move` is still interpreted.
    copy = types.FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    for name in (*functools.WRAPPER_ASSIGNMENTS, "__kwdefaults__"):
        setattr(copy, name, getattr(function, name))
    vars(copy).update(vars(function), __covey_backend__=functools.partial(_bind, copy, fastmath))
    vars(copy)["__covey_sources__"] = PickledSources(copy)
    return copy


def _bind(
    function: types.FunctionType,
    fastmath: bool,
    system: SystemFunction,
    world: World,
    cursor: Cursor,
    arguments: list[Argument],
) -> SystemRunner:
    if os.environ.get("COVEY_INTERPRET", "") not in ("", "0"):
        return system.interpreted(world, cursor, arguments)
    if getattr(system.function, "__func__", system.function) is not function:
        raise CompileError(
            f"{system.name} is wrapped by another decorator, which compiled code cannot run. "
            "Put @compiled outermost, on a plain function or a method."
        )
    if system.role == "observer":
        raise CompileError(f"The observer {system.name} cannot be compiled. Remove @compiled.")
    from covey.jit.runner import CompiledRunner

    return CompiledRunner(system, fastmath, world, cursor, arguments)

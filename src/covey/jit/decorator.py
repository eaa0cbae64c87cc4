"""The `@compiled` decorator. Nothing is compiled, or imported for it, until it is needed."""

import functools
import os
import types
from collections.abc import Callable
from typing import Any, TypeVar, overload

from covey.ecs._core import Argument, Cursor, running_system
from covey.ecs.errors import CompileError, CoveyError
from covey.ecs.parameters import fields_of_group, parameter_for
from covey.ecs.scopes import remember_names, scope_of_function
from covey.ecs.system import SystemFunction, SystemRunner
from covey.ecs.world import World
from covey.jit.laziness import LazyStopwatch, is_eager
from covey.jit.pickled_sources import PickledSources
from covey.jit.runner import CompiledRunner, LazyRunner
from covey.reflect.annotations import evaluate
from covey.reflect.functions import plain_of

F = TypeVar("F", bound=Callable[..., Any])


@overload
def compiled(function: F, /) -> F: ...
@overload
def compiled(*, fastmath: bool = False, lazy: bool = False) -> Callable[[F], F]: ...
def compiled(function: Any = None, /, *, fastmath: bool = False, lazy: bool = False) -> Any:
    """Run this system as native code, without the GIL, and with the interpreter's results.

    A function that takes none of a system's parameters runs natively when Python calls it.

    `fastmath` gives up those exact results, and the arithmetic exceptions of floats, for 32-bit
    arithmetic on `f32` fields and vectors. With COVEY_INTERPRET=1 set, nothing is compiled.

    With `lazy`, the function is interpreted until it gets many items or has taken some time, so
    that a plugin's systems cost a game nothing to compile while it makes little use of them.
    """
    if fastmath and lazy:
        raise CompileError(
            "@compiled takes fastmath or lazy, but not both, since the results would change when "
            "the kernel took over from the interpreter. Drop one of them."
        )
    if function is None:
        return functools.partial(compiled, fastmath=fastmath, lazy=lazy)
    if not isinstance(function, types.FunctionType):
        raise CompileError(f"@compiled goes directly above a `def`, and {function!r} is not one.")
    remember_names(function)
    # A copy, so that after `fast = compiled(move)` the plain `move` is still interpreted.
    copy = types.FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    for name in (*functools.WRAPPER_ASSIGNMENTS, "__kwdefaults__"):
        setattr(copy, name, getattr(function, name))
    vars(copy).update(vars(function), __covey_backend__=functools.partial(_bind, copy))
    vars(copy)["__covey_calls__"] = _Calls(fastmath, lazy)
    vars(copy)["__covey_sources__"] = PickledSources(copy)
    return copy if _takes_what_systems_take(copy) else _callable(copy)


def _takes_what_systems_take(function: types.FunctionType) -> bool:
    """A name that is not defined yet stands for some class, as `Later` in "Query[Later]" does."""
    look_up = scope_of_function(function)

    def meaning(name: str) -> Any:
        try:
            return look_up(name)
        except (KeyError, NameError):
            return type(name, (), {})

    for name, annotation in function.__annotations__.items():
        try:
            meant = None if name == "return" else evaluate(annotation, meaning)
            if parameter_for(meant) or fields_of_group(meant):
                return True
        except CoveyError:  # It is a system's, with a mistake that is reported when that is added.
            return True
        except Exception:
            continue
    return False


class _Calls:
    """What a function keeps between its calls. A pickle or a copy of it starts afresh."""

    def __init__(self, fastmath: bool, is_lazy: bool) -> None:
        self.fastmath, self.is_lazy = fastmath, is_lazy
        self.stopwatch = LazyStopwatch()
        self.caller: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Calls, (self.fastmath, self.is_lazy)


def _callable(function: types.FunctionType) -> Any:
    """The wrapper has the function's globals, by which saves and reloads know whose it is."""
    call = _call

    def template(*arguments: Any, **keywords: Any) -> Any:
        return call(function, arguments, keywords)

    code, closure = template.__code__, template.__closure__
    wrapper = types.FunctionType(code, function.__globals__, None, None, closure)
    functools.update_wrapper(wrapper, function)
    vars(wrapper)["__covey_plain__"] = function
    return wrapper


def _call(function: types.FunctionType, arguments: Any, keywords: Any) -> Any:
    # While a compiled system waits for its kernel, its helpers are interpreted with it.
    if _is_switched_off() or getattr(running_system(), "is_deferred", False):
        return function(*arguments, **keywords)
    calls = vars(function)["__covey_calls__"]
    if calls.caller is None and calls.is_lazy and not is_eager():
        values = [*arguments, *keywords.values()]
        if not calls.stopwatch.is_due(
            values, lambda: _caller(function).work_ahead(arguments, keywords)
        ):
            return calls.stopwatch.call(function, *arguments, **keywords)
    if calls.caller is None or calls.caller.watch.has_changed():
        calls.caller = _caller(function)
    return calls.caller(arguments, keywords)


def _caller(function: types.FunctionType) -> Any:
    from covey.jit.calls import Caller

    return Caller(function, vars(function)["__covey_calls__"].fastmath)


def _is_switched_off() -> bool:
    return os.environ.get("COVEY_INTERPRET", "") not in ("", "0")


def _bind(
    function: types.FunctionType,
    system: SystemFunction,
    world: World,
    cursor: Cursor,
    arguments: list[Argument],
) -> SystemRunner:
    if _is_switched_off():
        return system.interpreted(world, cursor, arguments)
    if plain_of(getattr(system.function, "__func__", system.function)) is not function:
        raise CompileError(
            f"{system.name} is wrapped by another decorator, which compiled code cannot run. "
            "Put @compiled outermost, on a plain function or a method."
        )
    if system.role == "observer":
        raise CompileError(f"The observer {system.name} cannot be compiled. Remove @compiled.")
    calls = vars(function)["__covey_calls__"]
    kind = LazyRunner if calls.is_lazy else CompiledRunner
    return kind(system, calls.fastmath, world, cursor, arguments)

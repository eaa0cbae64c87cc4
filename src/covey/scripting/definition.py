"""Checking the class statement of a script."""

import inspect
import sys
import types
from collections.abc import Callable
from typing import Any, TypeVar

from covey.ecs import mistakes
from covey.ecs.errors import CompileError, ScheduleError
from covey.ecs.scopes import remember_names

F = TypeVar("F", bound=Callable[..., Any])

FRAME_HOOKS = ("fixed_update", "update", "late_update")
HOOKS = ("start", *FRAME_HOOKS, "stop")

_placeholders: set[object] = set()


def placeholder(hook: F) -> F:
    """Mark a hook of the base class, which is never run."""
    _placeholders.add(hook)
    return hook


def is_script(cls: type) -> bool:
    return getattr(cls, "_is_script", False)


def hook_of(cls: type, name: str) -> Callable[..., Any] | None:
    found: Callable[..., Any] = getattr(cls, name)
    return None if found in _placeholders else found


def check_definition(cls: type, base: type) -> None:
    if sys.version_info >= (3, 14):
        annotated = inspect.get_annotations(cls, format=3)  # 3 leaves unknown names as references
    else:
        annotated = inspect.get_annotations(cls)
    for name in annotated:
        if name in vars(base) and name[0] != "_":
            raise TypeError(
                f"{cls.__name__} cannot have a field called {name}, since every script has a "
                f"`self.{name}` already. Give the field another name."
            )
    for name in HOOKS:
        _check_hook(f"{cls.__name__}.{name}", inspect.getattr_static(cls, name), name == "start")


def _check_hook(name: str, hook: object, may_be_async: bool) -> None:
    if not isinstance(hook, types.FunctionType):
        raise TypeError(
            f"{name} is a hook, and must be a plain method, not {mistakes.shown(hook)}. "
            "If it is meant for something else, give it another name."
        )
    if hasattr(hook, "__covey_backend__"):
        raise CompileError(
            f"{name} cannot be compiled: a script is called from Python, one entity at a time. "
            "Remove @compiled, or move the work to a @compiled system that loops over a Query."
        )
    plain = inspect.unwrap(hook)
    if not inspect.signature(hook).parameters:
        raise TypeError(f"{name} is a method, so its first parameter must be self.")
    yields = inspect.isgeneratorfunction(plain) or inspect.isasyncgenfunction(plain)
    if yields or (inspect.iscoroutinefunction(plain) and not may_be_async):
        raise ScheduleError(
            f"{name} is a generator or an async function, so calling it would not run its body. "
            "To wait, use `await` in an `async def start`, or call self.start_coroutine(...)."
        )
    remember_names(plain)


def signature_of(cls: type, hook: Callable[..., Any]) -> Callable[..., Any]:
    """A method with the hook's parameters, to be read as a system and never called."""
    plain = inspect.unwrap(hook)
    if inspect.iscoroutinefunction(plain):  # As a system it would be refused.
        code = plain.__code__.replace(co_flags=plain.__code__.co_flags & ~inspect.CO_COROUTINE)
        hook = types.FunctionType(code, plain.__globals__, None, None, plain.__closure__)
        hook.__annotations__ = plain.__annotations__
        vars(hook).update(vars(plain))
    return types.MethodType(hook, cls)

"""`f(**given)`, where what `f` takes says which keys to look for."""

import dataclasses
import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from covey.ecs._core import MISSING
from covey.ecs.record_type import is_record_type
from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import contains
from covey.jit.compiler.kinds import Arguments, Value
from covey.jit.compiler.lists import list_of
from covey.jit.compiler.operations import item
from covey.jit.compiler.prelude import dicts, texts
from covey.jit.compiler.text import TEXT
from covey.jit.compiler.tuples import make_tuple
from covey.jit.objects import is_library
from covey.jit.refusal import Refusal

Defaults = dict[str, Callable[[], Value] | None]


def call_with_keywords(
    c: Code, target: Value, given: Value, *, method: str | None, arguments: Arguments
) -> Value:
    if not issubclass(given.kind.python_type or object, dict):
        raise Refusal(f"In compiled code, `**` takes a dict, and not {given.kind}.")
    if (target.kind, method) == (TEXT, "format"):
        named = c.run(dicts.with_keywords, c.run(dict, **arguments.named), given)
        return c.run(texts.filled_in, target, list_of(c, arguments.positional), named)
    name, defaults = _defaults_of(c, target, method, len(arguments.positional))
    wanted = [each for each in defaults if each not in arguments.named]
    c.run(dicts.check_keywords, c.constant(name), given, make_tuple([*map(c.constant, wanted)]))

    def argument(key: str) -> Value:
        error = TypeError(f"{name}() missing 1 required argument: {key!r}")
        found = partial(item, c, given, c.constant(key))
        is_given = contains(c, given, c.constant(key)).only
        return c.either(is_given, found, defaults[key] or partial(c.fail, error))

    whole = Arguments(arguments.positional, arguments.named | {k: argument(k) for k in wanted})
    if method is None:
        return target.kind.call(c, target, whole)
    return target.kind.method(c, target, method, whole)


def _defaults_of(c: Code, target: Value, method: str | None, skipped: int) -> tuple[str, Defaults]:
    """Its name, and for each parameter after so many, what writes the default if it has one."""
    function: Any = getattr(target.kind, "target", None)
    if method is not None:
        owner = function or target.kind.python_type
        is_bound = not function and inspect.isfunction(inspect.getattr_static(owner, method, None))
        function, skipped = getattr(owner, method, None), skipped + is_bound
    if not callable(function) or is_library(function) or inspect.isbuiltin(function):
        raise Refusal(
            "Compiled code passes `**` to str.format and to your own classes, methods and "
            "top-level functions. Name each argument."
        )
    options: dict[str, Any] = {}
    if is_record_type(function):
        options = {each.name: each.options for each in function.__schema__.fields}
    else:
        fields = getattr(function, "__dataclass_fields__", {})
        for name, parameter in inspect.signature(function).parameters.items():
            if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                is_made = name in fields and callable(fields[name].default_factory)
                options[name] = fields[name] if is_made else parameter
    rest = [*options.items()][skipped:]
    return function.__name__, {name: _default(c, name, each) for name, each in rest}


def _default(c: Code, name: str, options: Any) -> Callable[[], Value] | None:
    if all(
        options.default is not e for e in (MISSING, dataclasses.MISSING, inspect.Parameter.empty)
    ):
        return partial(c.constant, options.default)
    factory = getattr(options, "default_factory", None)

    def make() -> Value:
        with c.at_site(((factory, name), None)):
            return c.run(factory)

    return make if callable(factory) else None

"""The functions and classes that have a rule of their own, and are not compiled from source."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from covey.jit.compiler.kinds import Value

if TYPE_CHECKING:
    from covey.jit.compiler.code import Code

Rule = Callable[..., Value | None]
R = TypeVar("R", bound=Rule)

_rules: dict[int, tuple[Any, Rule]] = {}
_method_rules: dict[tuple[type, str], Rule] = {}


def compiles(*functions: Any) -> Callable[[R], R]:
    """Decorate a rule that compiles these functions. It takes a Code, and then their Values."""

    def register(rule: R) -> R:
        _rules.update({id(function): (function, rule) for function in functions})
        return rule

    return register


def rule_for(function: object) -> Rule | None:
    return _rules.get(id(function), (None, None))[1]


def takes_unions(rule: R) -> R:
    """The rule is applied once, and not for each kind that its arguments may have."""
    vars(rule)["takes_unions"] = True
    return rule


def compiled_as(replacements: dict[Any, Any]) -> None:
    """Have calls of each key go to its value, which is a function of the prelude."""
    for function, replacement in replacements.items():
        compiles(function)(takes_unions(partial(_run, replacement)))


def _run(function: Any, c: "Code", /, *positional: Value, **named: Value) -> Value:
    return c.run(function, *positional, **named)


def takes_floats(rule: R) -> R:
    """The rule makes a float of each number, so one that may be an int needs no case of its own."""
    vars(rule)["takes_floats"] = True
    return rule


def compiles_method(cls: type, *names: str) -> Callable[[R], R]:
    """Register a rule for a library's bound methods. Their owner is its first Value."""

    def register(rule: R) -> R:
        _method_rules.update({(cls, name): rule for name in names})
        return rule

    return register


def method_rule_for(owner: object, name: str) -> Rule | None:
    classes = owner.__mro__ if isinstance(owner, type) else type(owner).__mro__
    return next((_method_rules[cls, name] for cls in classes if (cls, name) in _method_rules), None)

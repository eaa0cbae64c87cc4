"""The functions and classes that have a rule of their own, and are not compiled from source."""

from collections.abc import Callable
from typing import Any, TypeVar

from covey.jit.compiler.kinds import Value

Rule = Callable[..., Value | None]
R = TypeVar("R", bound=Rule)

_rules: dict[int, tuple[Any, Rule]] = {}


def compiles(*functions: Any) -> Callable[[R], R]:
    """Register a rule. It takes a Code, and then the function's arguments as Values."""

    def register(rule: R) -> R:
        _rules.update({id(function): (function, rule) for function in functions})
        return rule

    return register


def rule_for(function: object) -> Rule | None:
    return _rules.get(id(function), (None, None))[1]

"""Classes that are made from an Enum, as `State[Game]` is."""

import enum
import functools
from collections.abc import Callable
from typing import Any, TypeAlias

from covey.ecs.pickling import Derivation

Maker: TypeAlias = Callable[[type[enum.Enum]], Any]

made: dict[tuple[Maker, type[enum.Enum]], Any] = {}
"""A reload that changes an Enum's members makes its classes again."""


def once_per_enum(make: Maker) -> Maker:
    """Decorate a function that makes a class from an Enum, so that each is made only once."""

    def make_picklable(members: type[enum.Enum]) -> Any:
        cls = make(members)
        Derivation(class_for, members).attach_to(cls)
        return cls

    @functools.wraps(make)
    def class_for(members: type[enum.Enum]) -> Any:
        key = make_picklable, members
        return made[key] if key in made else made.setdefault(key, make_picklable(members))

    return class_for

"""Classes that are made from an Enum, as `State[Game]` is."""

import enum
import functools
from collections.abc import Callable
from typing import Any, TypeAlias

Maker: TypeAlias = Callable[[type[enum.Enum]], Any]

made: dict[tuple[Maker, type[enum.Enum]], Any] = {}
"""A reload that changes an Enum's members makes its classes again."""


def once_per_enum(make: Maker) -> Maker:
    @functools.wraps(make)
    def class_for(members: type[enum.Enum]) -> Any:
        if (make, members) not in made:
            made.setdefault((make, members), make(members))
        return made[make, members]

    return class_for

"""Finding the function of a one-off system, since the world knows that by its identity."""

import functools
from types import CellType
from typing import Any

from covey import World
from covey.ecs.program import fixed_objects, namespaces_of
from covey.reflect.descriptor import DESCRIPTORS
from covey.reflect.origins import module_in_files


def callables_of_program(world: World) -> dict[str, Any]:
    """Those that its definitions close over, and the partials of its modules, by their names."""
    cells = {name: each for name, each in fixed_objects(world).items() if type(each) is CellType}
    enclosed = {
        name: each
        for name, cell in cells.items()
        for each in DESCRIPTORS[CellType].split(cell)
        if callable(each)
    }
    return enclosed | {
        f"{module_in_files(names)}:{name}": each
        for names in namespaces_of(world)
        for name, each in list(names.items())
        if type(each) is functools.partial
    }

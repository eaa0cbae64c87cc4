"""Taking one field's values out of a world: an array for each leaf, or else a list of objects."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from covey.ecs._core import Field, Part, leaf_values
from covey.plugin import read_field


def column_of_parts(field: Field, parts: Sequence[Part]) -> list[Any]:
    """Return a copy of the field's column, through all of these parts of tables."""
    if field.type.has_object:
        return [each for part in parts for each in part.objects[field.object_column][:]]
    return [np.concatenate([part.column(leaf.position) for part in parts]) for leaf in field.leaves]


def column_of_record(field: Field, record: Any) -> list[Any]:
    """Return the field's column for a single record, such as a resource."""
    if field.type.has_object:
        return [read_field(record, field.name)]
    numbers = leaf_values(record)
    return [np.array([numbers[leaf.position]], leaf.dtype) for leaf in field.leaves]

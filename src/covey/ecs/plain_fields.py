"""The fields of records as scenes have them, a column at a time."""

import itertools
from typing import Any

import numpy as np

from covey.ecs._core import Field
from covey.reflect.columns import plain_numbers
from covey.reflect.errors import ConversionError
from covey.reflect.plain import Encoder


def plain_value(field: Field, value: Any, encoder: Encoder) -> Any:
    if field.type.has_object:
        return field.type.write_field(value, encoder)
    pairs = zip(field.check(value), field.leaves, strict=True)
    return plain_column(field, [np.array([each], leaf.dtype) for each, leaf in pairs], encoder)[0]


def plain_objects(names: Any, columns: list[list[Any]], count: int) -> list[dict[str, Any]]:
    rows = zip(*columns, strict=True) if columns else [()] * count
    return list(map(dict, map(zip, itertools.repeat(names), rows)))


def plain_object_column(field: Field, values: list[Any], encoder: Encoder) -> list[Any]:
    if field.type.annotation is str and set(map(type, values)) == {str}:
        return values
    plains: list[Any] = []
    try:
        plains.extend(field.type.write_field(each, encoder) for each in values)
    except ConversionError as problem:
        problem.row = len(plains)
        raise
    return plains


def plain_column(field: Field, leaves: list[Any], encoder: Encoder) -> list[Any]:
    kind = field.type
    if kind.is_scalar:
        return _numbers(leaves[0])
    if kind.nested is not None:
        return plain_objects(kind.part_names, list(map(_numbers, leaves)), len(leaves[0]))
    if len(leaves) > 1 or kind.form == "numbers":
        return list(map(list, zip(*map(_numbers, leaves), strict=True)))
    codes, plains = leaves[0].tolist(), {}
    if kind.form == "entity":
        return [encoder.name_of_entity(code) if code else None for code in codes]
    for code in dict.fromkeys(codes):
        try:
            plains[code] = field.type.write_field(kind.decode(code), encoder)
        except (ConversionError, ValueError) as error:
            problem = error if isinstance(error, ConversionError) else ConversionError(str(error))
            problem.row = codes.index(code)
            raise problem from None
    return [plains[code] for code in codes]


def _numbers(column: Any) -> list[Any]:
    """An f32 becomes the shortest number that is read as it again."""
    if column.dtype == np.float32:
        bits, places = np.unique(column.view(np.uint32), return_inverse=True)
        values = bits.view(np.float32)
        with np.errstate(all="ignore"):
            short = values.astype(str).astype(np.float64)
            # Reading rounds twice, which for a very few numbers gives a neighbour.
            column = np.where(short.astype(np.float32) == values, short, values)[places]
    return plain_numbers(column)

"""Making a plugin's native functions and Python data reachable from compiled systems."""

from covey.ecs.heap.shapes import (
    NOTHING,
    DictShape,
    HandleShape,
    InstanceShape,
    ListShape,
    NumberShape,
    TextShape,
    TupleShape,
    UnionShape,
    VectorShape,
)
from covey.jit.extension import CompilerExtension, View

__all__ = [
    "NOTHING",
    "CompilerExtension",
    "DictShape",
    "HandleShape",
    "InstanceShape",
    "ListShape",
    "NumberShape",
    "TextShape",
    "TupleShape",
    "UnionShape",
    "VectorShape",
    "View",
]

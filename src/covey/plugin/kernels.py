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
from covey.jit.extension import CompilerExtension, KernelView

__all__ = [
    "NOTHING",
    "CompilerExtension",
    "DictShape",
    "HandleShape",
    "InstanceShape",
    "KernelView",
    "ListShape",
    "NumberShape",
    "TextShape",
    "TupleShape",
    "UnionShape",
    "VectorShape",
]

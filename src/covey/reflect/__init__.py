"""One description of each type, for snapshots, saves, scenes, the checksum and the tools."""

from covey.reflect import (
    absent,
    arrays,
    containers,
    functions,
    instances,
    iterators,
    scalars,
    standard,
)  # noqa: F401
from covey.reflect.descriptor import Descriptor

__all__ = ["Descriptor"]

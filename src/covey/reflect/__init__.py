"""One description of each type, for snapshots, saves, scenes, the checksum and the tools."""

from covey.reflect import (  # noqa: F401
    absent,
    arrays,
    containers,
    functions,
    instances,
    iterators,
    scalars,
    standard,
)
from covey.reflect.descriptor import Descriptor

__all__ = ["Descriptor"]

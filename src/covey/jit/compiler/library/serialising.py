"""`json.dumps` and `dataclasses.asdict`."""

import dataclasses
import json

from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import NONE, Value
from covey.jit.compiler.prelude import intrinsics, serialising
from covey.jit.compiler.registry import compiled_as, compiles
from covey.jit.compiler.tuples import make_tuple

compiled_as({json.dumps: serialising.dumps, dataclasses.asdict: serialising.as_dict})


@compiles(intrinsics.dataclass_fields)
def _dataclass_fields(c: Code, value: Value) -> Value:
    if not dataclasses.is_dataclass(cls := value.kind.python_type):
        return NONE
    names = [each.name for each in dataclasses.fields(cls)]
    return make_tuple(
        [make_tuple([c.constant(n), value.kind.attribute(c, value, n)]) for n in names]
    )

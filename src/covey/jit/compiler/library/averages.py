"""`math.fsum` and `statistics`."""

import math
import statistics

from covey.jit import faults
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import Value
from covey.jit.compiler.prelude import averages, intrinsics
from covey.jit.compiler.registry import compiled_as, compiles
from covey.jit.refusal import Refusal

_NAMES = ("fmean", "mean", "median", "median_high", "median_low", "mode")
compiled_as({getattr(statistics, name): getattr(averages, name) for name in _NAMES})
compiled_as({math.fsum: averages.fsum})


@compiles(intrinsics.lack_data)
def _lack_data(c: Code, function: Value) -> Value:
    return c.fail(faults.lack_of_data, function, raises=statistics.StatisticsError)


@compiles(intrinsics.check_for_mean)
def _check_for_mean(c: Code, item: Value) -> None:
    if item.kind.python_type not in (bool, int, float):
        raise Refusal(
            f"In compiled code, statistics.mean takes ints and floats, not {item.kind}. "
            "Use statistics.fmean."
        )

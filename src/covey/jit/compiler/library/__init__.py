"""The rules for the functions of Python, its standard library and NumPy."""

from covey.jit.compiler.library import (  # noqa: F401 (they register their rules)
    averages,
    built_in,
    combining,
    containers,
    copying,
    from_source,
    intrinsics,
    iteration,
    mathematics,
    numpy,
    objects,
    output,
    randomness,
    regular_expressions,
    serialising,
)

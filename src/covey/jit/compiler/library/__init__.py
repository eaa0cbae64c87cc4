"""The rules for the functions of Python, its standard library and NumPy."""

from covey.jit.compiler.library import (  # noqa: F401 (they register their rules)
    built_in,
    containers,
    intrinsics,
    iteration,
    mathematics,
    numpy,
    objects,
    output,
    randomness,
)

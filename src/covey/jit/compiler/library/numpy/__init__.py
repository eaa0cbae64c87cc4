"""The rules of NumPy's functions, and of the methods of arrays."""

from covey.jit.compiler.library.numpy import (  # noqa: F401 (they register their rules)
    creation,
    elementwise,
    iteration,
    joining,
    ordering,
    products,
    rearranging,
    reductions,
    searching,
)

"""Looping over all the positions of an array."""

from dataclasses import dataclass

import numpy as np

from covey.jit.compiler.arrays.views import ArrayView, product
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import Compound, Llvm, Value
from covey.jit.compiler.library.numpy.arguments import shape_in, with_array
from covey.jit.compiler.loops import Sequence, lazy
from covey.jit.compiler.numbers import integer
from covey.jit.compiler.registry import compiles
from covey.jit.compiler.tuples import Tuple, make_tuple


@dataclass(frozen=True)
class Positions(Compound, Sequence):
    """Its member is a shape. If an array follows that, each position comes with its element."""

    def length(self, c: Code, value: Value) -> Llvm:
        return product(c, self.first(value).parts)

    def element(self, c: Code, value: Value, index: Llvm) -> Value:
        shape, *arrays = self.split(value)
        indices = [index]
        for size in shape.parts[:0:-1]:
            indices[:1] = c.b.udiv(indices[0], size), c.b.urem(indices[0], size)
        position = make_tuple([*map(integer, indices)])
        if not arrays:
            return position
        view = ArrayView.of(arrays[0])
        return make_tuple([position, view.read(c, view.address(c, indices))])


def _begin(c: Code, *members: Value) -> Value:
    kind = Positions(tuple(each.kind for each in members))
    return kind.iterate(c, kind.join(members))


@compiles(np.ndindex)
def _nd_index(c: Code, *shape: Value) -> Value:
    given = shape[0] if len(shape) == 1 and isinstance(shape[0].kind, Tuple) else make_tuple(shape)
    return lazy("np.ndindex", _begin, make_tuple([*map(integer, shape_in(c, given))]))


@compiles(np.ndenumerate)
def _nd_enumerate(c: Code, arr: Value) -> Value:
    return with_array(c, arr, lambda v: lazy("np.ndenumerate", _begin, v.shape_value, v.result(c)))

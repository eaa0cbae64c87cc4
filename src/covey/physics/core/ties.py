"""Which bodies the joints tie together."""

import cython
from cython import cast, pointer
from cython.cimports.covey.physics.core.layout import Engine, Node, Tie


@cython.cfunc
@cython.exceptval(check=False)
def first_tie(engine: pointer[Engine], node: pointer[Node]) -> pointer[Tie]:
    """NULL if it has none. `next_tie` gives the others."""
    ties: pointer[Tie] = cast(pointer[Tie], engine.ties.items)
    low: cython.Py_ssize_t = 0
    high: cython.Py_ssize_t = engine.ties.count
    while low < high:
        middle: cython.Py_ssize_t = (low + high) // 2
        if ties[middle].first < node.entity:
            low = middle + 1
        else:
            high = middle
    return ties + low if low < engine.ties.count and ties[low].first == node.entity else cython.NULL


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def next_tie(engine: pointer[Engine], tie: pointer[Tie]) -> pointer[Tie]:
    end: pointer[Tie] = cast(pointer[Tie], engine.ties.items) + engine.ties.count
    return tie + 1 if tie + 1 < end and tie[1].first == tie.first else cython.NULL


@cython.cfunc
@cython.exceptval(check=False)
def pass_through(engine: pointer[Engine], a: pointer[Node], b: pointer[Node]) -> cython.bint:
    """Whether a joint keeps the two from colliding."""
    tie: pointer[Tie] = first_tie(engine, a)
    while tie != cython.NULL and (tie.second != b.entity or tie.collides != 0):
        tie = next_tie(engine, tie)
    return tie != cython.NULL

"""A quick deep copy of plain data, for snapshots and restores."""

import copyreg

import cython
from cython import cast

from covey.ecs.heap._runtime import copy_set
from covey.reflect.descriptor import DESCRIPTORS

DEEPEST_PLAIN = cython.declare(cython.int, 32)  # It bounds the use of the C stack.
new_object = cython.declare(object, copyreg.__newobj__)
reducers = cython.declare(dict, copyreg.dispatch_table)
object_reduce_ex = cython.declare(object, object.__reduce_ex__)
object_eq = cython.declare(object, object.__eq__)
object_reduce = cython.declare(object, object.__reduce__)
object_getstate = cython.declare(object, object.__getstate__)


@cython.ccall
def copy_plain(value: object, copier: object, place: object, depth: cython.int) -> object:
    """Copy lists, dicts, sets and ordinary instances, and leave all else to `copier.value`.

    The copier is a dict of copies by id. Both fill it, so what objects share stays shared.
    """
    kind = type(value)
    if value is None or kind is str or kind is int or kind is float or kind is bool:
        return value
    is_container: cython.bint = kind is list or kind is dict or kind is set
    if depth > DEEPEST_PLAIN or not (is_container or is_ordinary(value)):
        return copier.value(value, place)
    if not is_container and kind.__eq__ is object_eq and copier.is_named(value):
        return copier.value(value, place)
    if not isinstance(copier, dict):
        raise TypeError("A copier must be a dict of its copies, by the ids of their originals.")
    memo: dict = cast(dict, copier)
    identity = cast(cython.size_t, cast(cython.p_void, value))
    if identity in memo:
        return memo[identity]
    if kind is list:
        twin = memo[identity] = []
        for item in cast(list, value):
            cast(list, twin).append(copy_plain(item, copier, place, depth + 1))
    elif kind is dict:
        twin = memo[identity] = {}
        copy_items(value, twin, copier, place, depth)
    elif kind is set:
        # As in deepcopy, the items are whole before they are hashed.
        items: list = [copy_plain(item, copier, place, depth + 1) for item in cast(set, value)]
        twin = memo[identity] = copy_set(value, items)
    else:
        return copy_instance(value, identity, copier, place, depth)
    return twin


@cython.cfunc
def copy_items(
    source: dict, target: dict, copier: object, place: object, depth: cython.int
) -> cython.int:
    for key, item in source.items():
        copied = copy_plain(item, copier, place, depth + 1)
        target[copy_plain(key, copier, place, depth + 1)] = copied
    return 0


@cython.cfunc
def is_ordinary(value: object) -> cython.bint:
    """Whether the value's class leaves copying wholly to `object`."""
    kind = type(value)
    return (
        kind.__new__ is object.__new__
        and kind.__reduce_ex__ is object_reduce_ex
        and kind.__reduce__ is object_reduce
        and kind.__getstate__ is object_getstate
        and kind not in reducers
        and DESCRIPTORS[kind].is_only_attributes
        and not hasattr(value, "__deepcopy__")
        and not hasattr(value, "__setstate__")
    )


@cython.cfunc
def copy_instance(
    value: object, identity: object, copier: object, place: object, depth: cython.int
) -> object:
    make, arguments, state, _, _ = object_reduce_ex(value, 4)
    if make is not new_object or len(arguments) > 1:
        return copier.value(value, place)
    twin = cast(dict, copier)[identity] = object.__new__(type(value))
    attributes, slots = state if type(state) is tuple else (state, None)
    if attributes:
        copy_items(attributes, twin.__dict__, copier, place, depth)
    if slots:
        for name, item in cast(dict, slots).items():
            setattr(twin, name, copy_plain(item, copier, place, depth + 1))
    return twin

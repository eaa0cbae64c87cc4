"""What reading `Assets[T]` compiles to: look-ups in a copy of the assets that have loaded."""

from covey import AssetError
from covey.assets.store import LOADED, OTHERS, Assets, look_up, type_error
from covey.jit.compiler.code import Code
from covey.jit.compiler.deferred import defer_method
from covey.jit.compiler.handles import HANDLE
from covey.jit.compiler.kinds import NONE, Value
from covey.jit.compiler.numbers import integer
from covey.jit.compiler.registry import compiles
from covey.jit.compiler.services import viewed
from covey.jit.refusal import Refusal


@compiles(Assets.get)
def _get(c: Code, assets: Value, handle: Value) -> Value:
    return _look_up(c, assets, handle, "get")


@compiles(Assets.find)
def _find(c: Code, assets: Value, handle: Value) -> Value:
    return NONE if handle.kind == NONE.kind else _look_up(c, assets, handle, "find")


def _look_up(c: Code, assets: Value, handle: Value, method: str) -> Value:
    def unless_missing(found: Value) -> Value:
        if found.kind == NONE.kind:
            others = viewed(c, assets.kind.python_type, OTHERS)
            with c.b.if_else(others.kind.contains(c, others, number)) as (known, unknown):
                with known:
                    if method == "get":
                        is_wrong = others.kind.item(c, others, number).only
                        c.fail_if(is_wrong, type_error, assets, handle, raises=AssetError)
                with unknown:  # That loads a file which nobody has asked for.
                    defer_method(c, assets, method, handle)
        return found

    if handle.kind != HANDLE:
        raise Refusal(TypeError(f"Assets.{method} takes a Handle, not {handle.kind}."))
    loaded, number = viewed(c, assets.kind.python_type, LOADED), integer(handle.only)
    return c.split(unless_missing, c.run(look_up, loaded, number))


@compiles(Assets.__contains__)
def _contains(c: Code, assets: Value, handle: Value) -> Value:
    if handle.kind != HANDLE:
        return c.constant(False)
    found = c.run(look_up, viewed(c, assets.kind.python_type, LOADED), integer(handle.only))
    return c.split(lambda each: c.constant(each.kind != NONE.kind), found)


@compiles(Assets.__len__)
def _length(c: Code, assets: Value) -> Value:
    loaded = viewed(c, assets.kind.python_type, LOADED)
    return loaded.kind.item(c, loaded, c.constant(0))

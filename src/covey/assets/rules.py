"""What reading `Assets[T]` compiles to: look-ups in a copy of the assets that have loaded."""

from covey.assets.store import LOADED, OTHERS, Assets, type_error
from covey.ecs.errors import AssetError
from covey.jit.compiler.code import Code
from covey.jit.compiler.deferred import defer_method
from covey.jit.compiler.handles import HANDLE
from covey.jit.compiler.kinds import NONE, Arguments, Value
from covey.jit.compiler.numbers import boolean, integer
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
    return c.split(unless_missing, loaded.kind.method(c, loaded, "get", Arguments([number], {})))


@compiles(Assets.__contains__)
def _contains(c: Code, assets: Value, handle: Value) -> Value:
    if handle.kind != HANDLE:
        return c.constant(False)
    loaded = viewed(c, assets.kind.python_type, LOADED)
    return boolean(loaded.kind.contains(c, loaded, integer(handle.only)))


@compiles(Assets.__len__)
def _length(c: Code, assets: Value) -> Value:
    return c.run(len, viewed(c, assets.kind.python_type, LOADED))

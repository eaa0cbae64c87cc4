"""What reading `Assets[T]` compiles to: look-ups in a copy of the assets that have loaded."""

from covey.assets.store import LOADED, OF_OTHER_TYPES, Assets, type_error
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
    def unless_missing(found: Value) -> Value:
        if found.kind == NONE.kind:
            others = viewed(c, assets.kind.python_type, OF_OTHER_TYPES)
            is_wrong = others.kind.contains(c, others, integer(handle.only))
            c.fail_if(is_wrong, type_error, assets, handle, raises=AssetError)
            defer_method(c, assets, "get", handle)  # That loads a file which nobody has asked for.
        return found

    if handle.kind != HANDLE:
        raise Refusal(TypeError(f"Assets.get takes a Handle, not {handle.kind}."))
    loaded = viewed(c, assets.kind.python_type, LOADED)
    found = loaded.kind.method(c, loaded, "get", Arguments([integer(handle.only)], {}))
    return c.split(unless_missing, found)


@compiles(Assets.__contains__)
def _contains(c: Code, assets: Value, handle: Value) -> Value:
    if handle.kind != HANDLE:
        return c.constant(False)
    loaded = viewed(c, assets.kind.python_type, LOADED)
    return boolean(loaded.kind.contains(c, loaded, integer(handle.only)))


@compiles(Assets.__len__)
def _length(c: Code, assets: Value) -> Value:
    return c.run(len, viewed(c, assets.kind.python_type, LOADED))

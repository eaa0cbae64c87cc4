"""Loading wgpu, and finding the adapters that a device can be opened on."""

from __future__ import annotations

import contextlib
import copy
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import wgpu

_FASTEST_FIRST = ("DiscreteGPU", "IntegratedGPU", "Unknown", "CPU")
_CHOOSING_VARIABLES = ("WGPU_BACKEND_TYPE", "WGPUPY_WGPU_ADAPTER_NAME")


def adapters() -> Iterator[wgpu.GPUAdapter]:
    """wgpu's own choice, and then the others, unless the player has chosen by a variable."""
    import wgpu

    first = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
    yield first
    if not any(map(os.environ.get, _CHOOSING_VARIABLES)):
        others = [each for each in wgpu.gpu.enumerate_adapters_sync() if each.info != first.info]
        yield from sorted(others, key=lambda each: _FASTEST_FIRST.index(each.info["adapter_type"]))


def parse_types_quickly(ffi: Any) -> None:
    """To parse one new type, cffi declares all of wgpu's 450 typedefs again.

    A first frame uses so many types that this would take over a second. So each is parsed by a
    copy of the parser that knows only the typedefs that it mentions. cffi has no public way to do
    that, so if its internals change, types are parsed slowly.
    """
    parser: Any = getattr(ffi, "_parser", None)
    if not isinstance(getattr(parser, "_declarations", None), dict):
        return
    parse_type = type(parser).parse_type

    def parse_alone(text: str) -> Any:
        words = set(re.findall(r"\w+", text))
        if words & {"struct", "union", "enum"}:
            return parse_type(parser, text)
        small: Any = copy.copy(parser)
        known = small._declarations
        small._declarations = {key: known[key] for w in words if (key := f"typedef {w}") in known}
        return parse_type(small, text)

    parser.parse_type = parse_alone


@contextlib.contextmanager
def runtime_folder() -> Iterator[None]:
    """Mesa looks for Wayland, and prints what reads as an error where this variable is not set."""
    if sys.platform != "linux" or os.environ.get("XDG_RUNTIME_DIR"):
        yield
        return
    with tempfile.TemporaryDirectory() as empty:
        os.environ["XDG_RUNTIME_DIR"] = empty
        try:
            yield
        finally:
            del os.environ["XDG_RUNTIME_DIR"]

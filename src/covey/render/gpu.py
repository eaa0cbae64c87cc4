"""The graphics device, of which a process has one."""

from __future__ import annotations

import contextlib
import copy
import os
import re
import sys
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from covey.ecs.cloning.cloner import RULES, refuse, share
from covey.ecs.errors import CoveyError

if TYPE_CHECKING:
    import wgpu

DRIVER_ADVICE = (
    "Install a Vulkan driver. On Debian or Ubuntu: apt install mesa-vulkan-drivers libvulkan1"
    if sys.platform == "linux"
    else "Update the driver of your graphics card."
)

# Other devices offer more, but a game that relied on that would fail on some players' machines.
_PORTABLE_LIMITS = {"min-uniform-buffer-offset-alignment": 256, "max-bind-groups": 4}


class GpuError(CoveyError):
    """There is no graphics device to draw with."""


@dataclass(frozen=True)
class Gpu:
    """A resource of the render world: wgpu's `device`, and its `queue`."""

    device: wgpu.GPUDevice
    queue: wgpu.GPUQueue


_lock = threading.Lock()
_shared: list[Gpu] = []


def shared_gpu() -> Gpu:
    """Making a device is slow, so all apps, and the threads that load shaders, use the same."""
    with _lock:
        if not _shared:
            _shared.append(_open())
        return _shared[0]


def _open() -> Gpu:
    try:
        import wgpu
        from wgpu.backends import wgpu_native

        _parse_types_quickly(wgpu_native.ffi)
        with _runtime_folder():
            adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
            device = adapter.request_device_sync(required_limits=dict(_PORTABLE_LIMITS))
    except (RuntimeError, OSError, ValueError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise GpuError(f"No graphics device was found ({cause}). {DRIVER_ADVICE}") from None
    _set_rules_for_clones(wgpu)
    return Gpu(device, device.queue)


def _set_rules_for_clones(library: Any) -> None:
    """A clone shares the device, and those of its objects that never change."""
    kinds = "Device Queue ShaderModule BindGroupLayout PipelineLayout RenderPipeline Sampler"
    RULES.update({getattr(library, f"GPU{kind}"): share for kind in kinds.split()})
    RULES[library.GPUObjectBase] = refuse(
        "holds a buffer or a texture of the graphics device",
        "Keep that in a resource that RenderStartup inserts, and the clone makes its own.",
    )


def _parse_types_quickly(ffi: Any) -> None:
    """To parse one new type, cffi declares all of wgpu's 450 typedefs again.

    A first frame uses so many types that this would take over a second. So each is parsed by a
    copy of the parser that knows only the typedefs that it mentions.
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
def _runtime_folder() -> Iterator[None]:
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

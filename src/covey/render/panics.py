"""The calls that wgpu-native answers with a Rust panic, and so with abort(), on a lost device.

They are wrapped within wgpu itself, so that a game's own passes and the editor's are covered too.
No public call of wgpu does that, or stops a wait for a lost device, so this uses its internals.
"""

from collections.abc import Callable
from typing import Any

from covey.plugin.native import call_guarded

_FATAL_CALLS = (
    "wgpuBufferGetMappedRange",
    "wgpuDevicePoll",
    "wgpuQueueSubmit",
    "wgpuSurfaceConfigure",
    "wgpuSurfaceGetCurrentTexture",
)
_SECONDS_BETWEEN_CHECKS = 0.1

panicked: list[str] = []
"""The calls that have panicked. Rust frees nothing on a thread after that, so drawing must end."""
abandoned: dict[object, object] = {}
"""Lost devices, by their handles and those of their queues. wgpu may still call back into them."""


def guard_fatal_calls(check_device: Callable[[object], None]) -> None:
    """`check_device` takes the handle that a call is on, and raises if that must not be made."""
    from wgpu.backends.wgpu_native import _api

    for name in _FATAL_CALLS:
        # What a debugger or a test has put in the place of wgpu's own function stays.
        if getattr(_api.libf, name).__module__.startswith("wgpu."):
            setattr(_api.libf, name, _guarded(_api, name, check_device))

    def wait(promise: Any) -> None:  # What a lost device has promised never comes.
        while not promise._thread_event.wait(_SECONDS_BETWEEN_CHECKS):
            check_device(None)

    _api.GPUPromise._sync_wait = wait


def abandon(device: Any) -> None:
    """Keep wgpu from polling a lost device, as it does to release it and to open another."""
    from wgpu.backends.wgpu_native import _api

    calls: Any = _api.libf
    abandoned.update(dict.fromkeys((device._internal, device.queue._internal), device))
    device.destroy()
    calls.wgpuDeviceAddRef(device._internal)
    calls.wgpuInstanceProcessEvents = lambda instance: None  # No request waits for it.


def _guarded(api: Any, name: str, check_device: Callable[[object], None]) -> Callable[..., Any]:
    cast = api.ffi.cast
    address = int(cast("uintptr_t", getattr(api.lib, name)))

    def call(*arguments: Any) -> Any:
        check_device(arguments[0])
        result = call_guarded(address, *[int(cast("uintptr_t", each)) for each in arguments])
        if result is None:  # The call was the first to learn of the loss.
            panicked.append(name)
            check_device(arguments[0])
        return cast("void *", result)

    return call

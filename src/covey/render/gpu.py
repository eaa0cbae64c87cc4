"""The graphics device, of which a process has one at a time."""

from __future__ import annotations

import contextlib
import functools
import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias, TypeVar

from covey import CoveyError
from covey.plugin import Cloner
from covey.render import panics
from covey.render.adapters import adapters, parse_types_quickly, runtime_folder

if TYPE_CHECKING:
    import wgpu

DRIVER_ADVICE = (
    "Install a Vulkan driver. On Debian or Ubuntu: apt install mesa-vulkan-drivers libvulkan1"
    if sys.platform == "linux"
    else "Update the driver of your graphics card."
)

# Other devices offer more, but a game that relied on that would fail on some players' machines.
_PORTABLE_LIMITS = {"min-uniform-buffer-offset-alignment": 256, "max-bind-groups": 4}
_RESET_SECONDS = 5.0  # how long a driver that is starting again may refuse a new device

_log = logging.getLogger("covey")

P = ParamSpec("P")
T = TypeVar("T")
Requirement: TypeAlias = "Callable[[wgpu.GPUAdapter], None]"
"""Raises GpuError, with the reason, for an adapter that will not do."""


class GpuError(CoveyError):
    """There is no graphics device to draw with."""


class Gpu:
    """The graphics device, as wgpu's `device` and `queue`. It is a resource of the render world."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        import wgpu
        from wgpu.backends.wgpu_native import _api

        self.device = device
        self.queue = device.queue
        self._calls: Any = _api.libf
        self._refusal = wgpu.GPUError
        self._empty_layout = _api.ffi.new("WGPUPipelineLayoutDescriptor *")
        self._caches: dict[object, Callable[..., Any]] = {}

    def __covey_clone__(self, cloner: object) -> Gpu:
        return self

    def is_lost(self) -> bool:
        """Return whether the device has been lost, as it is when its driver restarts."""
        if panics.panicked:
            return True
        # wgpu tells that only by refusing to make things. Each frame asks several times, and the
        # public create_pipeline_layout takes over twice as long.
        calls, device = self._calls, self.device._internal
        try:
            layout = calls.wgpuDeviceCreatePipelineLayout(device, self._empty_layout)
        except self._refusal:
            return True
        calls.wgpuPipelineLayoutRelease(layout)
        return False

    @contextlib.contextmanager
    def _ignoring_loss(self) -> Iterator[None]:
        """For a block whose work is done again on the next device. Any call in it may fail."""
        try:
            yield
        except Exception:
            if not self.is_lost():
                raise


_lock = threading.RLock()
_shared: list[Gpu] = []
_missing: list[Gpu] = []  # the one that was lost, until there is another
_spare: ContextVar[Gpu | None] = ContextVar("spare", default=None)  # see `on_any_device`


def shared_gpu() -> Gpu:
    """Return the device that all apps and threads of the process share, and open it if need be.

    It may have been lost. It is replaced only between frames, so a frame has one throughout.
    """
    with _lock:
        return _spare.get() or (_shared[0] if _shared else working_gpu())


def working_gpu(*requirements: Requirement) -> Gpu:
    """The shared device, after it has been replaced if it was lost or fails a requirement."""
    _check_panics()
    with _lock:
        if not _shared and not _missing:
            _shared.append(_open(*requirements))
        elif not _shared:  # The wait for a new one is over.
            _shared.append(_open_after_loss(0.0, *requirements))
        elif _shared[0].is_lost():
            _missing.append(_shared.pop())
            _abandon(_missing[0])
            _shared.append(_open_after_loss(_RESET_SECONDS, *requirements))
        else:
            try:
                for check in requirements:
                    check(_shared[0].device.adapter)
            except GpuError:
                _shared.insert(0, _open(*requirements))
                _abandon(_shared.pop())
        return _shared[0]


def per_device(make: Callable[P, T]) -> Callable[P, T]:
    """Cache a function as `functools.cache` does, but only for as long as the device lasts."""

    @functools.wraps(make)
    def cached(*arguments: P.args, **named: P.kwargs) -> T:
        caches = shared_gpu()._caches
        if make not in caches:
            caches[make] = functools.cache(make)
        made: T = caches[make](*arguments, **named)
        return made

    return cached


def again_after_loss(action: Callable[[], T]) -> T:
    """Do something that needs one device throughout. If that is lost meanwhile, do it again."""
    with working_gpu()._ignoring_loss():
        return action()
    return action()


def on_any_device(check: Callable[[], object]) -> None:
    """Run a check on the shared device, or on one of its own if that is lost.

    Any thread may call it at any time, so it must not replace the device that a frame is using.
    """
    gpu = shared_gpu()
    with gpu._ignoring_loss():
        check()
        return
    _check_panics()
    with _lock:
        _abandon(gpu)
        token = _spare.set(spare := _open_within(_RESET_SECONDS))
    try:
        with spare._ignoring_loss():
            check()
    finally:
        _spare.reset(token)
        _abandon(spare)


def _abandon(gpu: Gpu) -> None:
    gpu._caches.clear()
    panics.abandon(gpu.device)


def _open_after_loss(seconds: float, *requirements: Requirement) -> Gpu:
    gpu = _open_within(seconds, *requirements)
    _missing.clear()
    summary = gpu.device.adapter.summary
    _log.warning("The graphics device was lost. Drawing goes on with %s.", summary)
    return gpu


def _open_within(seconds: float, *requirements: Requirement) -> Gpu:
    deadline = time.monotonic() + seconds
    while True:
        try:
            return _open(*requirements)
        except GpuError as error:
            if time.monotonic() >= deadline:
                raise GpuError(f"The graphics device was lost. {error}") from None
            time.sleep(seconds / 10)


def _open(*requirements: Requirement) -> Gpu:
    """Try each adapter. If none will do, the error is about the first."""
    errors: list[Exception] = []
    try:
        _prepare_library()
        with runtime_folder():
            for adapter in adapters():
                try:
                    for check in requirements:
                        check(adapter)
                    return Gpu(adapter.request_device_sync(required_limits=dict(_PORTABLE_LIMITS)))
                except (GpuError, RuntimeError) as error:
                    errors.append(error)
    except (RuntimeError, OSError, ValueError) as error:
        errors.append(error)
    if isinstance(errors[0], GpuError):
        raise errors[0]
    cause = str(errors[0]).partition("\n")[0].rstrip(".")
    raise GpuError(f"No graphics device was found ({cause}). {DRIVER_ADVICE}")


def _check_panics() -> None:
    if panics.panicked:
        raise GpuError(
            f"The graphics device failed in {panics.panicked[0]}, and wgpu cannot go on after "
            "that. Start the game again. If it happens often, update the graphics driver."
        )


def _check_device(handle: object) -> None:
    _check_panics()
    if handle in panics.abandoned or any(each.is_lost() for each in _shared[:]):
        raise GpuError("The graphics device was lost. The next frame is drawn with a new one.")


@functools.cache
def _prepare_library() -> None:
    import wgpu
    from wgpu.backends import wgpu_native

    parse_types_quickly(wgpu_native.ffi)
    panics.guard_fatal_calls(_check_device)
    _set_rules_for_clones(wgpu)


def _set_rules_for_clones(library: Any) -> None:
    """A clone shares the device, and those of its objects that never change."""
    kinds = "Device Queue ShaderModule BindGroupLayout PipelineLayout RenderPipeline Sampler"
    Cloner.share(*(getattr(library, f"GPU{kind}") for kind in kinds.split()))
    refusal = Cloner.refuse(
        "holds a buffer or a texture of the graphics device",
        "Keep that in a resource that RenderStartup inserts, and the clone makes its own.",
    )
    Cloner.set_rule(library.GPUObjectBase, refusal)

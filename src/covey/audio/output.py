"""The sound device, which pulls samples from a mixer on a thread of its own."""

import contextlib
import ctypes
import logging
import os
import sys
import threading
import time
from collections.abc import Iterator

from covey.audio._mixer import Mixer, silent_handler
from covey.audio.library import load_miniaudio

RATE = 48_000
# miniaudio's order, less JACK, which prints errors where no server runs, and the null backend.
BACKENDS = (
    "wasapi",
    "dsound",
    "winmm",
    "coreaudio",
    "sndio",
    "audio4",
    "oss",
    "pulseaudio",
    "alsa",
)
# The callback never waits for the GIL, so the buffer only has to cover the system's own delays.
_PERIOD_MILLISECONDS = 10
_PERIODS = 4
_PATIENCE = 2.0  # seconds that closing waits for a driver
_SLOW_OPENING = 0.25  # seconds


class Output:
    """Opens the default device in the background."""

    def __init__(self, channels: int) -> None:
        mixer = Mixer(RATE, channels)
        self.mixer: Mixer | None = mixer
        """It takes channels at once. It becomes None if there turns out to be no device."""
        self._is_open = False
        self._deadline = time.monotonic() + _SLOW_OPENING
        self._closing = threading.Event()
        self._process = os.getpid()
        # One thread opens and closes the device, as COM on Windows requires.
        self._thread = threading.Thread(
            target=self._run, args=(mixer,), name="covey-sound", daemon=True
        )
        self._thread.start()

    @property
    def is_late(self) -> bool:
        """Whether the device is taking long to open, as a wireless one may."""
        return not self._is_open and time.monotonic() >= self._deadline

    def close(self) -> None:
        if os.getpid() == self._process:  # A forked child has neither thread nor device.
            self._closing.set()
            if threading.current_thread() is not self._thread:
                self._thread.join(_PATIENCE)

    def _run(self, mixer: Mixer) -> None:
        cause = "no sound device was found"
        try:
            with _alsa_silenced():
                if any(self._play_through(backend, mixer) for backend in BACKENDS):
                    return
        except ImportError as error:
            cause = str(error)
        self.mixer = None
        logging.getLogger("covey").info("The game runs silently: %s.", cause)

    def _play_through(self, backend: str, mixer: Mixer) -> bool:
        """Play until closed. False at once if this backend has no device."""
        ffi, lib = load_miniaudio()
        callback, user_data = mixer.device_callback(ffi.offsetof("ma_device", "pUserData"))
        config = lib.ma_device_config_init(lib.ma_device_type_playback)
        config.sampleRate = RATE
        config.playback.format = lib.ma_format_f32
        config.playback.channels = 2
        config.periodSizeInMilliseconds = _PERIOD_MILLISECONDS
        config.periods = _PERIODS
        config.dataCallback = ffi.cast(ffi.typeof(config.dataCallback), callback)
        config.pUserData = ffi.cast("void *", user_data)
        choice = ffi.new("ma_backend[]", [getattr(lib, f"ma_backend_{backend}")])
        context, device = ffi.new("ma_context *"), ffi.new("ma_device *")
        with contextlib.ExitStack() as opened:
            if lib.ma_context_init(choice, 1, ffi.NULL, context) != 0:
                return False
            opened.callback(lib.ma_context_uninit, context)
            if lib.ma_device_init(context, ffi.addressof(config), device) != 0:
                return False
            opened.callback(lib.ma_device_uninit, device)
            if lib.ma_device_start(device) != 0:
                return False
            self._is_open = True
            self._closing.wait()
        return True


@contextlib.contextmanager
def _alsa_silenced() -> Iterator[None]:
    """ALSA prints a page of errors for a card that is not there, unless it is given a handler."""
    alsa = None
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            alsa = ctypes.CDLL("libasound.so.2")
    if alsa is not None:
        alsa.snd_lib_error_set_handler(ctypes.c_void_p(silent_handler()))
    try:
        yield
    finally:
        if alsa is not None:
            alsa.snd_lib_error_set_handler(None)

"""The sound device, which pulls samples from a mixer on a thread of its own."""

import contextlib
import ctypes
import logging
import math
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
_RETRY_SECONDS = 0.5
_SECONDS_TO_START = 3.0  # A wireless device may take this long to ask for more than its buffer.
_STARTED = 0.25  # seconds of samples that a device has taken
_SECONDS_TO_STALL = 1.0
# The next backend may open the sound card itself, and lock out a server that is only restarting.
_SECONDS_TO_RETURN = 10.0

log = logging.getLogger("covey")


class Output:
    """Keeps the default device open in the background, whenever there is one."""

    def __init__(self, channels: int) -> None:
        self.mixer = Mixer(RATE, channels)
        self._is_silent = False
        self._closing = threading.Event()
        self._process = os.getpid()
        # One thread opens and closes the device, as COM on Windows requires.
        self._thread = threading.Thread(target=self._run, name="covey-sound", daemon=True)
        try:
            self._thread.start()
        except KeyboardInterrupt:  # Nobody gets this object, so nobody would close it.
            self._closing.set()
            raise

    def close(self) -> None:
        if os.getpid() == self._process:  # A forked child has neither thread nor device.
            self._closing.set()
            if threading.current_thread() is not self._thread:
                self._thread.join(_PATIENCE)

    def _run(self) -> None:
        try:
            load_miniaudio()
        except ImportError as error:
            self._report_silence(str(error))
            return
        last_used, awaited_until = "", -math.inf
        with _alsa_silenced():
            while not self._closing.is_set():
                for backend in [last_used] if time.monotonic() < awaited_until else BACKENDS:
                    if self._play_through(backend):
                        last_used, awaited_until = backend, time.monotonic() + _SECONDS_TO_RETURN
                        break
                else:
                    self._report_silence("no sound device was found")
                self._closing.wait(_RETRY_SECONDS)

    def _report_silence(self, cause: str) -> None:
        if not self._is_silent:
            self._is_silent = True
            log.info("The game runs silently: %s.", cause)

    def _play_through(self, backend: str) -> bool:
        """Play until the device is lost or this is closed. False if the backend has no device."""
        ffi, lib = load_miniaudio()
        callback, user_data = self.mixer.device_callback(ffi.offsetof("ma_device", "pUserData"))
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
            # Without this, `ma_device_uninit` waits for ever on a PulseAudio server that has gone.
            opened.callback(lib.ma_device_stop, device)
            if self._is_silent:
                self._is_silent = False
                log.info("A sound device was found, and the game is heard.")
            self._wait_while_fed()
        return True

    def _wait_while_fed(self) -> None:
        """Not every backend reports a lost device, but in all of them it stops taking samples."""
        first = fed = self.mixer.seconds_fed
        idle = 0.0  # It is counted and not timed, so that a suspended process loses no device.
        while not self._closing.wait(_RETRY_SECONDS):
            before, fed = fed, self.mixer.seconds_fed
            idle = idle + _RETRY_SECONDS if fed == before else 0.0
            if idle >= (_SECONDS_TO_STALL if fed - first > _STARTED else _SECONDS_TO_START):
                return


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

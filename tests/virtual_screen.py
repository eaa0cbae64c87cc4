"""An Xvfb display, on which tests play real games. They get it as the fixture `screen`."""

import contextlib
import ctypes
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

SIZE = (1600, 1200)
PATIENCE = 60.0  # seconds, which only a failing test waits for


def wait_until(condition, what, explain=str):
    """Return the first true result of `condition()`."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}.\n{explain()}"
        time.sleep(0.01)
    return result


class Screen:
    """There is no window manager: a window appears at (0, 0), and takes the focus itself."""

    wait_until = staticmethod(wait_until)

    def __init__(self, folder, server=("Xvfb", "-screen", "0", f"{SIZE[0]}x{SIZE[1]}x24")):
        self._folder = folder
        reader, writer = os.pipe()
        options = f"-displayfd {writer} -nolisten tcp -noreset"
        with (folder / "server.log").open("w") as log:
            self._server = subprocess.Popen(
                [*server, *options.split()], pass_fds=[writer], stdout=log, stderr=log
            )
        os.close(writer)
        with os.fdopen(reader) as pipe:
            number = pipe.readline().strip()
        assert number, f"{server[0]} did not start:\n{(folder / 'server.log').read_text()}"
        self.display = f":{number}"

    def close(self):
        self._server.terminate()
        self._server.wait()

    @property
    def environment(self):
        """For a process that is to use this screen, and no other."""
        printing = {"PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1", "LC_ALL": "C.UTF-8"}
        return {**os.environ, "DISPLAY": self.display, **printing}

    def xdotool(self, *arguments, check=True):
        return self.run("xdotool", *arguments, check=check)

    def run(self, *arguments, check=True):
        """What a program prints on this screen."""
        command = list(map(str, arguments))
        done = subprocess.run(
            command, env=self.environment, capture_output=True, encoding="utf-8", timeout=PATIENCE
        )
        assert not (check and done.returncode), f"{command} failed: {done.stderr}"
        return done.stdout.strip()

    @contextlib.contextmanager
    def launch(self, *command, cwd=None, **variables):
        """Start a program on this screen, as a Program. It is killed if it outlives the block."""
        self.xdotool("mousemove", SIZE[0] - 1, SIZE[1] - 1)
        with tempfile.NamedTemporaryFile(dir=self._folder, suffix=".log") as log:
            process = subprocess.Popen(
                list(map(str, command)),
                cwd=cwd,
                env=self.environment | variables,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
            )
            with process:
                try:
                    yield Program(self, process, Path(log.name))
                finally:
                    process.kill()

    def windows(self, title):
        """The ids of the visible windows whose title matches this regular expression."""
        found = self.xdotool("search", "--onlyvisible", "--name", title, check=False)
        return [int(each) for each in found.split()]

    def geometry(self, window):
        """x, y, width and height, in physical pixels."""
        lines = self.xdotool("getwindowgeometry", "--shell", window).split()
        found = dict(line.split("=") for line in lines)
        return tuple(int(found[name]) for name in ("X", "Y", "WIDTH", "HEIGHT"))

    def grab(self, window):
        """What the screen shows of the window, as RGB bytes in an array of (height, width, 3)."""
        from PIL import ImageGrab

        x, y, width, height = self.geometry(window)
        picture = ImageGrab.grab((x, y, x + width, y + height), xdisplay=self.display)
        return np.asarray(picture.convert("RGB"))

    def cursor(self):
        """The cursor's width, height, hotspot x and y, and first pixel as ARGB."""
        fixes = ctypes.CDLL("libXfixes.so.3")
        fixes.XFixesGetCursorImage.restype = ctypes.POINTER(_CursorImage)
        with self._connection() as (x11, display, _):
            image = fixes.XFixesGetCursorImage(display)
            found = (*image.contents.numbers[2:], image.contents.pixels[0] & 0xFFFFFFFF)
            x11.XFree(image)
        return found

    def click_close_button(self, window):
        """Send what a window manager would. xdotool can only ask one to, or destroy the window."""
        with self._connection() as (x11, display, atom):
            message = _ClientMessage(type=33, window=window, format=32)
            message.kind, message.data[0] = atom("WM_PROTOCOLS"), atom("WM_DELETE_WINDOW")
            x11.XSendEvent(display, _Long(window), 0, _Long(0), ctypes.byref(message))

    @contextlib.contextmanager
    def minimised(self, window):
        """Within the block the window is minimised, as a window manager would do it."""
        self.xdotool("windowunmap", "--sync", window)
        self._set_state(window, _ICONIC)
        yield
        self.xdotool("windowmap", "--sync", window, "windowfocus", "--sync", window)
        self._set_state(window, _NORMAL)

    @contextlib.contextmanager
    def dots_per_inch(self, dpi):
        """Programs that start within the block find a screen with a scale factor of dpi / 96."""
        self._set_resources(f"Xft.dpi: {dpi}\n".encode())
        try:
            yield
        finally:
            self._set_resources(b"")

    def _set_state(self, window, state):
        with self._connection() as (x11, display, atom):
            names = map(_Long, (window, atom("WM_STATE"), atom("WM_STATE")))
            x11.XChangeProperty(display, *names, 32, 0, (_Long * 2)(state, 0), 2)

    def _set_resources(self, text):
        with self._connection() as (x11, display, atom):
            root = x11.XDefaultRootWindow(display)
            names = map(_Long, (root, atom("RESOURCE_MANAGER"), atom("STRING")))
            x11.XChangeProperty(display, *names, 8, 0, text, len(text))

    @contextlib.contextmanager
    def _connection(self):
        x11 = ctypes.CDLL("libX11.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        x11.XInternAtom.restype = x11.XDefaultRootWindow.restype = _Long
        x11.XSetErrorHandler.restype = ctypes.c_void_p
        display = ctypes.c_void_p(x11.XOpenDisplay(self.display.encode()))
        assert display, f"Xvfb has gone from {self.display}."
        errors = []  # Xlib's own handler would end the test run.
        note = ctypes.CFUNCTYPE(ctypes.c_int)(lambda: errors.append(True) or 0)
        before = ctypes.c_void_p(x11.XSetErrorHandler(note))
        try:
            yield x11, display, lambda name: x11.XInternAtom(display, name.encode(), 0)
        finally:
            x11.XCloseDisplay(display)
            x11.XSetErrorHandler(before)
        assert not errors, "The X server refused the request. Has the window gone?"


class Program:
    def __init__(self, screen, process, log):
        self.process = process
        self._screen, self._log = screen, log

    @property
    def output(self):
        """All that it has printed so far, errors included."""
        return self._log.read_text(encoding="utf-8", errors="replace")

    def wait_until(self, condition, what):
        """Return the first true result of `condition()`. Fails at once if the program ends."""

        def check():
            has_ended = self.process.poll() is not None
            result = condition()
            assert result or not has_ended, f"It ended before {what}:\n{self.output}"
            return result

        return wait_until(check, what, lambda: self.output)

    def wait_for_output(self, text):
        self.wait_until(lambda: text in self.output, repr(text))

    def wait_for_window(self, title):
        """The id of its window, once that is visible and has the focus."""
        screen = self._screen
        window = self.wait_until(lambda: screen.windows(title), f"the window {title!r}")[0]
        screen.xdotool("windowfocus", "--sync", window)
        return window

    def wait_for_exit(self):
        """Its exit status."""
        wait_until(lambda: self.process.poll() is not None, "the exit", lambda: self.output)
        return self.process.returncode


_Long = ctypes.c_ulong
_NORMAL, _ICONIC = 1, 3


class _ClientMessage(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_int),
        ("serial", _Long),
        ("send_event", ctypes.c_int),
        ("display", ctypes.c_void_p),
        ("window", _Long),
        ("kind", _Long),
        ("format", ctypes.c_int),
        ("data", _Long * 24),  # with room for the largest XEvent
    )


class _CursorImage(ctypes.Structure):
    _fields_ = (
        ("numbers", ctypes.c_ushort * 6),  # the position, the size and the hotspot
        ("serial", _Long),
        ("pixels", ctypes.POINTER(_Long)),
    )

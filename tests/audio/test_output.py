import ctypes
import logging
import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from covey import App
from covey.assets import Assets
from covey.audio import Audio, AudioPlugin, Sound
from covey.audio.library import load_miniaudio
from covey.audio.output import BACKENDS, Output

GAME = """
import sys, time
import numpy as np
import covey.audio.output
from covey import App
from covey.assets import Assets
from covey.audio import Audio, AudioPlugin, Sound

covey.audio.output.BACKENDS = (sys.argv[1],)
app = App().add_plugins(AudioPlugin())
app.update()
heavy = {"miniaudio", "_miniaudio", "watchfiles", "http.client", "ssl", "msgspec", "llvmlite"}
assert not heavy & set(sys.modules), heavy & set(sys.modules)
audio = app.world.resource(Audio)
audio.play(app.world.resource(Assets[Sound]).add(Sound(np.zeros(10**6))), looping=True)
app.update()
"""


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def sound_threads():
    return [thread for thread in threading.enumerate() if thread.name == "covey-sound"]


def play(app, frames):
    handle = app.world.resource(Assets[Sound]).add(Sound(np.zeros(frames)))
    voice = app.world.resource(Audio).play(handle)
    app.update(0.0)
    return voice


def run(script, backend, **environment):
    command = [sys.executable, "-c", script, backend]
    environment = {**os.environ, **environment}
    result = subprocess.run(command, capture_output=True, text=True, timeout=60, env=environment)
    return result.returncode, result.stderr


def test_the_device_opens_at_the_first_sound_takes_samples_and_closes_with_the_app():
    with App().add_plugins(AudioPlugin()) as app:
        app.update(0.0)
        assert not sound_threads()
        voice = play(app, 500)
        mixer = app.world.resource(Audio)._output.mixer
        assert len(sound_threads()) == len(mixer) == 1
        wait_until(lambda: app.update(0.0) or len(mixer) == 0)
        assert not voice.done
    assert voice.done and not sound_threads()


@pytest.mark.skipif(sys.platform == "win32", reason="It sleeps through the C library.")
def test_the_device_is_fed_while_python_holds_the_gil():
    with App().add_plugins(AudioPlugin()) as app:
        play(app, 1)
        mixer = app.world.resource(Audio)._output.mixer
        wait_until(lambda: app.update(0.0) or len(mixer) == 0)
        play(app, 4410)
        interval = sys.getswitchinterval()
        sys.setswitchinterval(1000)
        try:
            deadline = time.monotonic() + 30
            while len(mixer) and time.monotonic() < deadline:
                ctypes.PyDLL(None).usleep(5000)  # A PyDLL keeps the GIL.
                mixer.update([])
        finally:
            sys.setswitchinterval(interval)
        assert len(mixer) == 0


@pytest.mark.parametrize(("slow_opening", "channels"), [(0.0, 1), (1000.0, 6)])
def test_frames_go_on_while_the_device_opens_and_a_late_one_skips_what_is_over(
    monkeypatch, slow_opening, channels
):
    gate, play_through = threading.Event(), Output._play_through
    monkeypatch.setattr(Output, "_play_through", lambda *all: gate.wait(30) and play_through(*all))
    monkeypatch.setattr("covey.audio.output._SLOW_OPENING", slow_opening)
    with App().add_plugins(AudioPlugin()) as app:
        play(app, 441_000)
        for _ in range(5):
            effect = play(app, 441)
            app.update(0.1)
            assert effect.done
        output = app.world.resource(Audio)._output
        assert len(output.mixer) == channels and not output._is_open
        gate.set()
        wait_until(lambda: output._is_open)
        assert not output.is_late


def test_miniaudio_knows_every_backend():
    _, lib = load_miniaudio()
    assert "alsa" in BACKENDS and all(hasattr(lib, f"ma_backend_{name}") for name in BACKENDS)


def test_with_no_device_it_says_so_once_and_voices_end(monkeypatch, caplog):
    monkeypatch.setattr("covey.audio.output.BACKENDS", ())
    with caplog.at_level(logging.DEBUG, "covey"), App().add_plugins(AudioPlugin()) as app:
        for _ in range(3):
            voice = play(app, 4410)
            wait_until(lambda: not sound_threads())
            app.update(0.1)
            assert voice.done
    assert [(each.levelname, each.message) for each in caplog.records] == [
        ("INFO", "The game runs silently: no sound device was found.")
    ]


@pytest.mark.parametrize(
    "ending", ["", "time.sleep(0.2)", "del app, audio; __import__('gc').collect()"]
)
def test_an_app_that_is_never_closed_lets_python_exit(ending):
    assert run(GAME + ending, "null") == (0, "")


@pytest.mark.skipif(sys.platform != "linux", reason="ALSA is Linux's.")
def test_alsa_prints_nothing(tmp_path):
    (tmp_path / "empty.conf").touch()  # With this, ALSA knows of no device.
    script = GAME + "audio._output._thread.join(30)\nassert audio._output.mixer is None"
    assert run(script, "alsa", ALSA_CONFIG_PATH=str(tmp_path / "empty.conf")) == (0, "")

import ctypes
import logging
import os
import shutil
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


def test_frames_go_on_while_the_device_opens_and_a_late_one_skips_what_is_over(monkeypatch):
    gate, play_through = threading.Event(), Output._play_through
    monkeypatch.setattr(Output, "_play_through", lambda *all: gate.wait(30) and play_through(*all))
    with App().add_plugins(AudioPlugin()) as app:
        play(app, 4410).looping = True
        for _ in range(5):
            play(app, 441)
        mixer = app.world.resource(Audio)._output.mixer
        wait_until(lambda: app.update(0.1) or len(mixer) == 1)
        assert not mixer.seconds_fed
        gate.set()
        wait_until(lambda: mixer.seconds_fed)


def test_miniaudio_knows_every_backend():
    _, lib = load_miniaudio()
    assert "alsa" in BACKENDS and all(hasattr(lib, f"ma_backend_{name}") for name in BACKENDS)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("covey.audio.output._RETRY_SECONDS", 0.02)
    monkeypatch.setattr("covey.audio.output._SECONDS_TO_STALL", 0.2)
    monkeypatch.setattr("covey.audio.output._SECONDS_TO_START", 0.5)


def test_with_no_device_it_says_so_once_and_takes_one_that_appears(monkeypatch, caplog, impatient):
    monkeypatch.setattr("covey.audio.output.BACKENDS", ())
    with caplog.at_level(logging.DEBUG, "covey"), App().add_plugins(AudioPlugin()) as app:
        for _ in range(3):
            voice = play(app, 4410)
            wait_until(lambda: caplog.records)
            time.sleep(0.03)
            app.update(0.1)
            assert voice.done
        monkeypatch.setattr("covey.audio.output.BACKENDS", ("null",))
        wait_until(lambda: app.world.resource(Audio)._output.mixer.seconds_fed)
    assert [(each.levelname, each.message) for each in caplog.records] == [
        ("INFO", "The game runs silently: no sound device was found."),
        ("INFO", "A sound device was found, and the game is heard."),
    ]


def test_a_lost_backend_is_awaited_before_another_is_tried(monkeypatch, impatient):
    tried = []
    monkeypatch.setattr("covey.audio.output.BACKENDS", ("first", "server", "card"))
    monkeypatch.setattr("covey.audio.output._SECONDS_TO_RETURN", 1000)
    monkeypatch.setattr(
        Output, "_play_through", lambda _, name: tried.append(name) or tried == ["first", "server"]
    )
    output = Output(1)
    wait_until(lambda: len(tried) > 4)
    output.close()
    assert set(tried[1:]) == {"server"}


@pytest.mark.skipif(not shutil.which("pulseaudio"), reason="PulseAudio is not installed.")
def test_sound_comes_back_when_the_server_restarts(monkeypatch, tmp_path_factory, impatient):
    folder = tmp_path_factory.mktemp("pulse")  # A socket's path must be short.
    monkeypatch.setattr("covey.audio.output.BACKENDS", ("pulseaudio",))
    monkeypatch.setenv("PULSE_SERVER", f"unix:{folder}/socket")
    monkeypatch.setenv("HOME", str(folder))
    for bus in ("SESSION", "SYSTEM"):
        monkeypatch.setenv(f"DBUS_{bus}_BUS_ADDRESS", f"unix:path={folder}/no-bus")
    command = ["pulseaudio", "-n", "--daemonize=no", "--use-pid-file=no", "--exit-idle-time=-1"]
    command += ["-L", "module-null-sink norewinds=1"]
    command += ["-L", f"module-native-protocol-unix socket={folder}/socket auth-anonymous=1"]
    with App().add_plugins(AudioPlugin()) as app:
        play(app, 4410).looping = True
        mixer = app.world.resource(Audio)._output.mixer
        for _ in range(2):
            goal = mixer.seconds_fed + 0.5
            with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
                try:
                    wait_until(lambda goal=goal: mixer.seconds_fed > goal)
                finally:
                    server.kill()
    wait_until(lambda: not sound_threads())


@pytest.mark.parametrize(
    "ending", ["", "time.sleep(0.2)", "del app, audio; __import__('gc').collect()"]
)
def test_an_app_that_is_never_closed_lets_python_exit(ending):
    assert run(GAME + ending, "null") == (0, "")


@pytest.mark.skipif(sys.platform != "linux", reason="ALSA is Linux's.")
def test_alsa_prints_nothing(tmp_path):
    (tmp_path / "empty.conf").touch()  # With this, ALSA knows of no device.
    script = GAME + "while not audio._output._is_silent: time.sleep(0.01)"
    assert run(script, "alsa", ALSA_CONFIG_PATH=str(tmp_path / "empty.conf")) == (0, "")

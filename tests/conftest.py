import contextlib
import gc
import importlib.util
import os
import shutil
import sys
from pathlib import Path

import pytest

from covey import compiled

from .virtual_screen import Screen


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests neither read nor fill the user's compile cache, and never run under the switch."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COVEY_CACHE_DIR", os.fspath(tmp_path_factory.mktemp("cache")))
        patch.delenv("COVEY_INTERPRET", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def no_desktop(tmp_path_factory):
    """Tests, and the programs that they start, reach neither the user's screen nor speakers."""
    folder = tmp_path_factory.mktemp("runtime")
    folder.chmod(0o700)
    with pytest.MonkeyPatch.context() as patch:
        for name in ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "PYGLFW_LIBRARY_VARIANT"):
            patch.delenv(name, raising=False)
        if importlib.util.find_spec("imgui_bundle"):  # Importing it points glfw at its own library.
            importlib.import_module("imgui_bundle")
            os.environ.pop("PYGLFW_LIBRARY", None)
        patch.setattr("covey.audio.output.BACKENDS", ("null",))
        if sys.platform == "linux":
            (folder / "alsa.conf").touch()
            patch.setenv("ALSA_CONFIG_PATH", str(folder / "alsa.conf"))
            patch.setenv("PULSE_SERVER", f"unix:{folder / 'no-server'}")
            patch.setenv("XDG_RUNTIME_DIR", str(folder))
            patch.setenv("WGPU_BACKEND_TYPE", "Vulkan")
            # Its pixels are the same everywhere, and a graphics card cannot draw to Xvfb.
            lavapipe = ":".join(map(str, Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json")))
            if lavapipe and "VK_ICD_FILENAMES" not in os.environ:
                patch.setenv("VK_ICD_FILENAMES", lavapipe)
        else:  # No variable takes the display away, so glfw is taken away.
            patch.setenv("PYGLFW_LIBRARY", str(folder / "no-glfw"))
            patch.delitem(sys.modules, "glfw", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def small_heap():
    """A reload or a collection goes through all objects, and pytest has far more than a game."""
    gc.collect()
    gc.freeze()


@pytest.fixture
def tmp_path(tmp_path):
    """The modules that a test imports from here are forgotten, namespace packages among them."""
    known = set(sys.modules)
    yield tmp_path
    for name in sys.modules.keys() - known:
        names = getattr(sys.modules[name], "__dict__", {})
        if tmp_path.name in f"{names.get('__file__')} {names.get('__path__')}":
            del sys.modules[name]


def cannot_run(reason):
    """In CI a graphics test never skips."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture
def gpu(no_desktop):
    """The graphics device, for tests that draw offscreen. An earlier test may have lost its own."""
    from covey.render.gpu import GpuError, working_gpu

    try:
        return working_gpu()
    except GpuError as error:
        reason = str(error)
    return cannot_run(reason)


@pytest.fixture
def make_canvas(gpu):
    """Makes a Canvas of a width and a height. Each is closed after the test."""
    from .canvas import Canvas

    with contextlib.ExitStack() as apps:

        def make(*arguments):
            canvas = Canvas(*arguments)
            apps.enter_context(canvas.app)
            return canvas

        yield make


@pytest.fixture
def canvas(make_canvas):
    """A game with a black window of 64 x 48 pixels."""
    return make_canvas()


@pytest.fixture(scope="session")
def screen(no_desktop, tmp_path_factory):
    """A display of the tests' own. Start programs on it with `screen.launch`."""
    if sys.platform != "linux":
        pytest.skip("Tests in a real window need Linux.")
    if missing := [name for name in ("Xvfb", "xdotool") if shutil.which(name) is None]:
        cannot_run(
            f"{' and '.join(missing)} not found. On Debian or Ubuntu: "
            "apt install xvfb xauth xdotool libxcursor1 libxi6 libxkbcommon-x11-0"
        )
    with contextlib.closing(Screen(tmp_path_factory.mktemp("screen"))) as screen:
        yield screen


@pytest.fixture(scope="session")
def samples():
    """A folder of public sample files, which are not part of the project."""
    folder = os.environ.get("COVEY_SAMPLES")
    if not folder or not Path(folder).is_dir():
        pytest.skip("COVEY_SAMPLES does not name a folder of sample files.")
    return Path(folder)


@pytest.fixture(params=["table", "sparse"])
def storage(request):
    return request.param


@pytest.fixture(params=["interpreted", "compiled"])
def mode(request):
    """A decorator for systems, so that a test runs them both ways."""
    return compiled if request.param == "compiled" else lambda system: system


@pytest.fixture(params=["interpreted", "compiled"])
def lazy_mode(request, monkeypatch):
    """Repeats a case with functions that have `@compiled(lazy=True)` held to either way."""
    name, value = ("COVEY_LAZY", "0") if request.param == "compiled" else ("COVEY_INTERPRET", "1")
    monkeypatch.setenv(name, value)
    return request.param

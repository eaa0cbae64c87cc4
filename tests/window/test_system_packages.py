"""The test command provides the system packages, and without them CI does not pass."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest

ROOT = Path(__file__).resolve().parents[2]
APT_GET = "env DEBIAN_FRONTEND=noninteractive apt-get -qq"
INSTALL = "install --yes --no-install-recommends --no-remove"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The packages are Linux's.")


def load(name):
    spec = importlib.util.spec_from_file_location(name, ROOT / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class Machine:
    """Stands in for all that system_packages touches. It has everything that is not `absent`."""

    def __init__(self, *absent, user=0, needs_password=False, is_offline=False):
        self.absent, self.commands = set(absent), []
        self._needs_password, self._is_offline = needs_password, is_offline
        self.packages = packages = load("system_packages")
        packages.os = SimpleNamespace(environ={}, geteuid=lambda: user)
        packages.shutil = SimpleNamespace(which=lambda name: None if name in self.absent else name)
        packages.ctypes = SimpleNamespace(CDLL=self._load)
        packages.SHARE = SimpleNamespace(glob=self._glob)
        packages.subprocess = SimpleNamespace(run=self._run, DEVNULL=None)

    def _load(self, name):
        if name in self.absent:
            raise OSError(name)

    def _glob(self, pattern):
        return [] if Path(pattern).name in self.absent else [pattern]

    def _run(self, command, **options):
        self.commands.append(" ".join(command))
        fails = self._is_offline if "apt-get" in command else self._needs_password
        if "install" in command and not fails:
            self.absent.clear()
        return SimpleNamespace(returncode=int(fails))


@pytest.mark.parametrize("user", [0, 1000])
def test_with_everything_there_nothing_is_started_or_said(user, capsys):
    machine = Machine(user=user)
    machine.packages.provide()
    assert (machine.commands, *capsys.readouterr()) == ([], "", "")


@pytest.mark.parametrize(
    ("user", "trial", "sudo"), [(0, [], ""), (1000, ["sudo -n true"], "sudo -n ")]
)
def test_just_what_is_missing_is_installed(user, trial, sudo, capsys):
    machine = Machine("Xvfb", "libXi.so.6", "lvp_icd*.json", "DejaVuSans.ttf", user=user)
    machine.packages.provide()
    wanted = "xvfb libxi6 mesa-vulkan-drivers fonts-dejavu-core"
    apt_get = sudo + APT_GET
    assert machine.commands == [*trial, f"{apt_get} update", f"{apt_get} {INSTALL} {wanted}"]
    assert capsys.readouterr().err == f"Installing what the tests need: {wanted} ...\n"


@pytest.mark.parametrize(
    ("absent", "options", "commands"),
    [
        (["apt-get"], {}, []),
        (["sudo"], {"user": 1000}, []),
        ([], {"user": 1000, "needs_password": True}, ["sudo -n true"]),
        ([], {"is_offline": True}, [f"{APT_GET} update", f"{APT_GET} {INSTALL} xdotool"]),
    ],
)
def test_what_cannot_be_installed_is_named(absent, options, commands, capsys):
    machine = Machine("xdotool", *absent, **options)
    machine.packages.provide()
    assert machine.commands == commands
    assert capsys.readouterr().err.endswith("sudo apt-get install xdotool\n")


def test_other_systems_need_no_packages():
    packages = Machine("Xvfb").packages
    packages.sys = SimpleNamespace(platform="darwin")
    assert packages.missing() == []


@pytest.mark.parametrize(
    ("command", "calls"),
    [("pytest", 1), ("pytest -k window", 1), ("covey demo breakout", 0), ("ruff check pytest", 0)],
)
def test_only_the_test_command_looks_for_packages(command, calls, monkeypatch):
    packages = mock.Mock()
    monkeypatch.setitem(sys.modules, "system_packages", packages)
    run = load("run")
    run.find_uv, run.os = lambda: "uv", mock.Mock(environ={})
    run.main(command.split())
    assert (packages.provide.call_count, run.os.execve.call_count) == (calls, 1)


def test_tests_have_a_screen_and_a_vulkan_device_but_not_the_users_display(screen, gpu):
    assert gpu.device.adapter.info["backend_type"] == "Vulkan"
    assert screen.xdotool("getdisplaygeometry") == "1600 1200"
    assert not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)


@pytest.mark.parametrize(("ci", "outcome"), [("", "1 skipped"), ("1", "1 error")])
@pytest.mark.parametrize(
    ("variable", "package"), [("PATH", "xvfb"), ("VK_ICD_FILENAMES", "mesa-vulkan-drivers")]
)
def test_in_ci_a_graphics_test_never_skips(screen, tmp_path, ci, outcome, variable, package):
    test = test_tests_have_a_screen_and_a_vulkan_device_but_not_the_users_display.__name__
    options = ["-rsE", "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'inner'}"]
    output = subprocess.run(
        [sys.executable, "-m", "pytest", *options, f"{__file__}::{test}"],
        env={**os.environ, "CI": ci, variable: str(tmp_path / "nothing")},
        capture_output=True,
        text=True,
        timeout=120,
    ).stdout
    assert outcome in output and f"apt install {package}" in output, output

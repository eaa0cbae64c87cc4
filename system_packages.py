"""The system packages that the tests need on Linux. `run.py pytest` sees to them.

It runs before the project's environment exists, so it uses the standard library only.
"""

from __future__ import annotations

import ctypes
import os
import shutil
import subprocess
import sys
from pathlib import Path

# Each is keyed by its name on Debian and Ubuntu.
PROGRAMS = {
    "xvfb": "Xvfb",
    "xauth": "xauth",
    "xdotool": "xdotool",
    "x11-xserver-utils": "xrandr",
    "x11-utils": "xprop",
    "xclip": "xclip",
    "openbox": "openbox",
}
LIBRARIES = {
    "libvulkan1": "libvulkan.so.1",
    "libxcursor1": "libXcursor.so.1",
    "libxi6": "libXi.so.6",
    "libxrandr2": "libXrandr.so.2",
    "libxkbcommon-x11-0": "libxkbcommon-x11.so.0",
}
SHARED_FILES = {
    "mesa-vulkan-drivers": "vulkan/icd.d/lvp_icd*.json",
    "xserver-xorg-video-dummy": "../lib/xorg/modules/drivers/dummy_drv.so",
    "fonts-dejavu-core": "fonts/truetype/dejavu/DejaVuSans.ttf",
}
SHARE = Path("/usr/share")


def missing() -> list[str]:
    if sys.platform != "linux":
        return []
    return [
        *(package for package, name in PROGRAMS.items() if shutil.which(name) is None),
        *(package for package, name in LIBRARIES.items() if not _loads(name)),
        *(package for package, pattern in SHARED_FILES.items() if not any(SHARE.glob(pattern))),
    ]


def provide() -> None:
    """Install what is missing, if that takes no password. Name what is still missing then."""
    packages = missing()
    apt_get = _apt_get() if packages else None
    if apt_get is not None:
        print(f"Installing what the tests need: {' '.join(packages)} ...", file=sys.stderr)
        install = ["install", "--yes", "--no-install-recommends", "--no-remove", *packages]
        # One stale source fails the update, and the others may still have all that is wanted.
        for arguments in (["update"], install):
            subprocess.run([*apt_get, *arguments], stdin=subprocess.DEVNULL, stdout=sys.stderr)
        packages = missing()
    if packages:
        outcome = "fail" if os.environ.get("CI") else "be skipped, or fail"
        print(
            f"Some system packages are missing, and the tests that need them will {outcome}.\n"
            f"On Debian or Ubuntu: sudo apt-get install {' '.join(packages)}",
            file=sys.stderr,
        )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _apt_get() -> list[str] | None:
    """The command that runs apt-get as root and asks nothing, if there is one."""
    if shutil.which("apt-get") is None:
        return None
    command = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    if os.geteuid() == 0:
        return command
    if shutil.which("sudo") is None:
        return None
    trial = subprocess.run(["sudo", "-n", "true"], capture_output=True)
    return ["sudo", "-n", *command] if trial.returncode == 0 else None

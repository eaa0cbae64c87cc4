"""Runs a command in the project's environment, and sets that up first where needed.

    python3 run.py covey demo breakout --headless --frames 3600
    python3 run.py pytest

It needs Python and a C compiler. uv goes into .tools, and all else into .venv.
On Linux, `pytest` first installs the system packages that the tests lack, or else names them.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".tools"


def find_uv() -> str | None:
    return shutil.which(
        "uv", path=os.pathsep.join(str(TOOLS / each) for each in ("bin", "Scripts"))
    )


def install_uv() -> None:
    print("Installing uv into .tools ...", file=sys.stderr)
    install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "uv>=0.8"]
    # Some distributions ship Python without venv's pip, and others without pip itself.
    if subprocess.run([sys.executable, "-m", "venv", TOOLS], capture_output=True).returncode == 0:
        subprocess.run([TOOLS / ("Scripts" if os.name == "nt" else "bin") / "python", *install])
    else:
        subprocess.run([sys.executable, *install, "--upgrade", "--target", TOOLS])


def main(command: list[str]) -> int:
    if not command:
        sys.exit(__doc__)
    if command[0] == "pytest":
        import system_packages

        system_packages.provide()
    if find_uv() is None:
        install_uv()
    uv = find_uv()
    if uv is None:
        sys.exit("uv could not be installed. Install pip or python3-venv, and try again.")
    # With an older Python, uv finds or fetches one that Covey runs on.
    python = ["--python", sys.executable] if sys.version_info >= (3, 11) else []
    environment = {key: value for key, value in os.environ.items() if key != "VIRTUAL_ENV"}
    # Packages are slow to import without their bytecode. So is checking for it each time.
    first_time = [] if (ROOT / ".venv").exists() else ["--compile-bytecode"]
    arguments = [uv, "run", "--frozen", "--project", str(ROOT), *python, *first_time, *command]
    if os.name == "nt":
        return subprocess.run(arguments, env=environment).returncode
    os.execve(uv, arguments, environment)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

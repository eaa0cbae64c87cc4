import os
import subprocess
import sys
import textwrap

import pytest

from covey.cli import main


@pytest.fixture
def covey(tmp_path, monkeypatch, capsys):
    """Runs the command in this process, which is quick."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["covey", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return subprocess.CompletedProcess(arguments, ending.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def covey_process(tmp_path):
    """Runs the command in a process of its own, from an empty folder. None unsets a variable."""

    def run(*arguments, **variables):
        command = [sys.executable, "-m", "covey", *map(str, arguments)]
        environment = {k: v for k, v in {**os.environ, **variables}.items() if v is not None}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120
        )

    return run


@pytest.fixture
def no_gpu(monkeypatch):
    """For a command that runs in this process, where the device may be open already."""
    from covey.render import gpu

    def fail():
        raise gpu.GpuError(f"No graphics device was found. {gpu.DRIVER_ADVICE}")

    monkeypatch.setattr(gpu, "_shared", [])
    monkeypatch.setattr(gpu, "_open", fail)


@pytest.fixture
def game(tmp_path):
    """Writes a file whose first line imports all of Covey, and whose second is the source's."""

    def write(source, name="game.py"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("from covey import *" + textwrap.dedent(source))
        return path

    return write

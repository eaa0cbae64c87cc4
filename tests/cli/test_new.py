import shlex
import subprocess
import sys

import pytest


def python(*arguments, cwd):
    command = [sys.executable, "-m", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=120)


def test_the_commands_that_it_prints_work(gpu, covey, tmp_path):
    result = covey("new", "Zoé's game")
    play, test = (shlex.split(line.partition(":")[2]) for line in result.stdout.splitlines()[1:])
    assert "3 passed" in python(*test, cwd=tmp_path).stdout
    played = python(*play, "--headless", "--frames", "2", "--screenshot", "a.png", cwd=tmp_path)
    assert (played.returncode, "Cannot" in played.stderr) == (0, False)
    folder = tmp_path / "Zoé's game"
    assert 'TITLE = "Zoé\'s game"' in (folder / "game.py").read_text(encoding="utf-8")
    assert len((folder / "README.md").read_text(encoding="utf-8").splitlines()) == 3


def test_the_copy_passes_ruff(covey, tmp_path):
    covey("new", "game")
    checked = python("ruff", "check", "--isolated", "--select", "E4,E9,F,I", cwd=tmp_path / "game")
    assert checked.returncode == 0, checked.stdout


def test_a_folder_with_only_hidden_files_is_used(covey, tmp_path):
    (tmp_path / ".git").mkdir()
    assert covey("new", ".").returncode == 0
    assert (tmp_path / "game.py").is_file()


@pytest.mark.parametrize("name", ["mine", "mine/game.py", "mine/game.py/inner"])
def test_nothing_is_overwritten(covey, tmp_path, name):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/game.py").write_text("precious")
    result = covey("new", name)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.endswith("Pick another name.\n")
    assert [each.read_text() for each in (tmp_path / "mine").iterdir()] == ["precious"]

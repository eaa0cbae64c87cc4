import contextlib
import csv
import os
import signal
import sys
import time

import pytest

from covey.cli import main

posix = pytest.mark.skipif(sys.platform == "win32", reason="It needs signals and terminals.")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def command(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["covey", "sweep", *map(str, arguments)])
        monkeypatch.setattr(sys, "excepthook", sys.excepthook)
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capsys.readouterr()

    return run


def test_without_a_file_it_prints_csv(write, command):
    settings = ["--set", "step=-2", "--set", "note=easy, .5,True,None"]
    status, out, error = command(write(), *settings, "--seeds", "3:4", "--frames", 10)
    rows = [(r["note"], r["seed"], r["total"]) for r in csv.DictReader(out.splitlines())]
    assert rows == [(note, "3", "280") for note in ("easy", "0.5", "true", "")]
    assert (status, error) == (0, "4 runs, none failed.\n")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--set step", "Write it as --set speed=1,2,3"),
        ("--set step=1,,2", "A value is empty"),
        ("--set step=1 --set step=2", "given twice"),
        ("--seeds 0", "Give a count"),
        ("--seeds many", "Give a count"),
    ],
)
def test_a_bad_option_is_explained(write, command, options, message):
    status, out, error = command(write(), *options.split())
    assert (status, out) == (1, "")
    assert error.startswith("Error: ") and message in error


@posix
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_sweep_leaves_no_process_and_resumes(write, start, command, tmp_path, how):
    psutil = pytest.importorskip("psutil")
    game = write("""
        def create_app(seed):
            if seed == 5 and "MARK" in os.environ:
                with open(os.environ["MARK"], "w") as mark:
                    print(os.getpid(), file=mark)
                while True: time.sleep(1)
            return App()

        def measure(world):
            return "MARK" in os.environ
    """)
    mark, out = tmp_path / "mark", tmp_path / "out.csv"
    options = [game, "--seeds", 30, "--frames", 1, "--workers", 1, "--out", out]
    process = start(*options, env={**os.environ, "MARK": str(mark)})
    wait_until(lambda: mark.exists() and mark.read_text().endswith("\n"))
    wait_until(lambda: out.exists() and out.read_text().count("\n") == 6)
    assert "Another sweep is writing" in command(*options)[2]
    worker = psutil.Process(int(mark.read_text()))
    process.send_signal(getattr(signal, how))
    _, error = process.communicate(timeout=60)
    if how == "SIGINT":
        assert (process.returncode, error.partition(".")[0]) == (130, "Interrupted")
    with contextlib.suppress(psutil.NoSuchProcess):
        wait_until(lambda: worker.status() == psutil.STATUS_ZOMBIE)
    assert command(*options)[0] == 0
    values = [row["value"] for row in csv.DictReader(out.read_text().splitlines())]
    assert values == ["true"] * 5 + ["false"] * 25
    assert {each.name for each in tmp_path.iterdir()} == {"game", "mark", "out.csv"}


@posix
def test_a_terminal_shows_progress(write, start):
    ours, theirs = os.openpty()
    process = start(
        write(), "--seeds=3", "--frames=1", stderr=theirs, env={**os.environ, "TERM": "xterm"}
    )
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while piece := terminal.read(4096):
            shown += piece
    assert process.wait() == 0
    assert b"0/3" in shown and b"3/3" in shown

"""The C compiler's optimiser must not change any result. GCC 12 once dropped a rounding."""

import os
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import covey

from ..conftest import cannot_run

PACKAGE = Path(covey.__file__).parent
GENERATED = PACKAGE.parents[1] / "build" / "src" / "covey"  # Cython's C, as setup.py leaves it.


@pytest.fixture(scope="module")
def unoptimised(tmp_path_factory):
    """A folder with a copy of the package, whose extensions are built with -O0."""
    if sys.platform != "linux":
        pytest.skip("It calls the C compiler as on Linux.")
    if not GENERATED.is_dir():
        cannot_run("The build folder is missing. Run the tests with run.py, in a clone.")
    folder = tmp_path_factory.mktemp("unoptimised")
    shutil.copytree(PACKAGE, folder / "covey", ignore=shutil.ignore_patterns("*.so"))
    flags = ["-O0", "-shared", "-fPIC", "-fwrapv", "-ffp-contract=off", "-DNDEBUG"]

    def build(source):
        name = source.relative_to(PACKAGE)
        includes = [f"-I{each}" for each in (sysconfig.get_path("include"), folder, source.parent)]
        output = (folder / "covey" / name).with_suffix(".so")
        command = ["cc", *flags, *includes, (GENERATED / name).with_suffix(".c"), "-o", output]
        subprocess.run(command, check=True)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(build, PACKAGE.rglob("*.pyx")))
    return folder


def play(folder, demo, frames, scratch):
    code = (
        f"import sys, covey.cli; assert covey.__file__.startswith({str(folder)!r}); "
        "sys.exit(covey.cli.main())"
    )
    command = [sys.executable, "-c", code, "demo", demo, "--headless", "--frames", str(frames)]
    environment = os.environ | {"PYTHONPATH": str(folder)}
    return subprocess.check_output(command, text=True, env=environment, cwd=scratch)


@pytest.mark.parametrize(
    ("demo", "frames"), [("breakout", 600), ("platformer", 1200), ("boids", 10), ("scene3d", 60)]
)
def test_a_demo_has_the_same_checksum_without_optimisation(unoptimised, tmp_path, demo, frames):
    usual = play(PACKAGE.parent, demo, frames, tmp_path)
    assert "checksum: " in usual
    assert play(unoptimised, demo, frames, tmp_path) == usual

"""Builds the Cython extensions. All other settings are in pyproject.toml."""

import os
import sys

from Cython.Build import cythonize
from setuptools import Extension, setup

MODULES = [  # The largest come first, so that no core is left to finish one alone.
    "covey.ecs._core",
    "covey.physics._simulation",
    "covey.ecs.heap._runtime",
    "covey.audio._mixer",
    "covey.mesh._instances",
    "covey.spatial._cells",
    "covey.sprite._batch",
    "covey.transform._propagation",
]
DIRECTIVES = {
    "language_level": 3,
    "auto_pickle": False,
    "binding": False,
    "cdivision": True,
    "embedsignature": True,
    "embedsignature.format": "clinic",
}
# setuptools prepares MSVC on first use, and takes no lock for that.
JOBS = 1 if sys.platform == "win32" else min(os.cpu_count() or 1, 8)

# Results must not depend on the compiler. A fused multiply-add rounds differently from Python, and
# GCC 12's vectoriser of straight code drops the rounding from double to float and back.
EXACT = ["-ffp-contract=off", "-fno-tree-slp-vectorize"]
FLAGS = [] if sys.platform == "win32" else ["-O2", "-g0", *EXACT]
if sys.platform == "linux":
    FLAGS.append("-fno-plt")  # The core calls into CPython all the time.


def extension(name: str) -> Extension:
    source = f"src/{name.replace('.', '/')}.pyx"
    return Extension(name, [source], include_dirs=["src"], extra_compile_args=FLAGS)


if __name__ == "__main__":  # Cython's worker processes may import this file.
    setup(
        ext_modules=cythonize(
            [extension(name) for name in MODULES],
            build_dir="build",
            include_path=["src"],
            compiler_directives=DIRECTIVES,
            nthreads=JOBS if JOBS > 1 else 0,
        ),
        options={"build_ext": {"parallel": JOBS}},
    )

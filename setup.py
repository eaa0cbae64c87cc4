"""Builds the Cython extensions. All other settings are in pyproject.toml."""

import sys

from Cython.Build import cythonize
from setuptools import Extension, setup

# A fused multiply-add rounds differently from Python, and results must not depend on the compiler.
FLAGS = [] if sys.platform == "win32" else ["-O2", "-g0", "-ffp-contract=off"]

setup(
    ext_modules=cythonize(
        [
            Extension("covey.ecs._core", ["src/covey/ecs/_core.pyx"], extra_compile_args=FLAGS),
            Extension(
                "covey.spatial._cells", ["src/covey/spatial/_cells.pyx"], extra_compile_args=FLAGS
            ),
        ],
        build_dir="build",
        include_path=["src"],
        compiler_directives={
            "language_level": 3,
            "auto_pickle": False,
            "binding": False,
            "cdivision": True,
            "embedsignature": True,
            "embedsignature.format": "clinic",
        },
    )
)

"""Builds the Cython extensions. All other settings are in pyproject.toml."""

import sys

from Cython.Build import cythonize
from setuptools import Extension, setup

# A fused multiply-add rounds differently from Python, and results must not depend on the compiler.
FLAGS = [] if sys.platform == "win32" else ["-O2", "-g0", "-ffp-contract=off"]
if sys.platform == "linux":
    FLAGS.append("-fno-plt")  # The core calls into CPython all the time.


def extension(name: str) -> Extension:
    source = f"src/{name.replace('.', '/')}.pyx"
    return Extension(name, [source], include_dirs=["src"], extra_compile_args=FLAGS)


setup(
    ext_modules=cythonize(
        [
            extension("covey.audio._mixer"),
            extension("covey.ecs._core"),
            extension("covey.gltf._animation"),
            extension("covey.lighting._shadows"),
            extension("covey.lighting._wavering"),
            extension("covey.mesh._instances"),
            extension("covey.particles._swarm"),
            extension("covey.physics._simulation"),
            extension("covey.render._inheritance"),
            extension("covey.spatial._cells"),
            extension("covey.sprite._batch"),
            extension("covey.sprite._playback"),
            extension("covey.transform._propagation"),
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

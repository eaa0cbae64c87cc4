# distutils: extra_compile_args = -ftree-vectorize
"""The native half of particles."""

include "core/motion.py"
include "core/swarm.py"
include "core/swarms.py"
include "core/brush.py"

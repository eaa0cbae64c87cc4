# distutils: extra_compile_args = -ftree-vectorize
"""The native halves of propagate_transforms and of interpolation."""

include "core/poses.py"
include "core/blending.py"
include "core/placing.py"
include "core/trees.py"
include "core/kernel.py"

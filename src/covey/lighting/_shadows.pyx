# distutils: extra_compile_args = -ftree-vectorize
"""The native half of 2D lighting."""

include "core/shadows.py"

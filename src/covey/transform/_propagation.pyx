"""The native half of propagate_transforms."""

include "core/placing.py"
include "core/trees.py"
include "core/kernel.py"

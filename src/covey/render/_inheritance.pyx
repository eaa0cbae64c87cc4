"""The native half of propagate_visibility."""

include "core/inheriting.py"
include "../transform/core/trees.py"
include "../transform/core/kernel.py"

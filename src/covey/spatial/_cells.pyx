"""The native half of Grid."""

include "core/cells.py"

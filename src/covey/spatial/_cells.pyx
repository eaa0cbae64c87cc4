"""The native half of Grid."""

include "core/sieve.py"
include "core/space.py"
include "core/search.py"
include "core/cells.py"

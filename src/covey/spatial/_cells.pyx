"""The native half of Grid.

It is native because interpreted and compiled systems call the same C functions, on several threads
at once, and the first search after a change sorts the entries under an atomic lock.
"""

include "core/sieve.py"
include "core/space.py"
include "core/search.py"
include "core/cells.py"

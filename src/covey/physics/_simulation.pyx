# cython: infer_types=True
"""The native half of physics."""

include "core/geometry.py"
include "core/nodes.py"
include "core/contacts.py"
include "core/columns.py"
include "core/walking.py"
include "core/characters.py"
include "core/tables.py"
include "core/searching.py"
include "core/simulation.py"

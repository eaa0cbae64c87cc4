# cython: infer_types=True
"""The native half of physics.

It is native because it works inside Munk2D, the C library in pymunk: it shares that library's
structs and is called back by its solver, which a compiled system cannot do.
"""

include "core/geometry.py"
include "core/columns.py"
include "core/lists.py"
include "core/index.py"
include "core/nodes.py"
include "core/poses.py"
include "core/bodies.py"
include "core/kinematic.py"
include "core/ties.py"
include "core/pairs.py"
include "core/seams.py"
include "core/contacts.py"
include "core/digests.py"
include "core/sleeping.py"
include "core/resting.py"
include "core/impact.py"
include "core/sweeping.py"
include "core/stopping.py"
include "core/walking.py"
include "core/characters.py"
include "core/tables.py"
include "core/stepping.py"
include "core/searching.py"
include "core/simulation.py"

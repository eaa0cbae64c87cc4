# distutils: extra_compile_args = -ftree-vectorize
"""The native half of 2D drawing: from columns to lists of quads.

Packing 100,000 moved sprites takes 1.2 to 1.3 times as long in `@compiled` Python. That would also
add 0.1 s to each game's first picture for loading LLVM, or 0.7 s with an empty cache.
"""

include "covey/render/batching.pxi"
include "core/looks.py"
include "core/order.py"
include "core/batch.py"
include "core/draw_list.py"

# distutils: extra_compile_args = -ftree-vectorize -fno-trapping-math
"""The native half of 3D drawing: from columns to lists of instances.

Packing and culling 100,000 cubes takes 1.6 times as long in `@compiled` Python. That would also add
0.1 s to each game's first picture for loading LLVM, or 0.7 s with an empty cache.
"""

include "covey/render/batching.pxi"
include "core/boxes.py"
include "core/batch.py"
include "core/poses.py"
include "core/draw_list.py"

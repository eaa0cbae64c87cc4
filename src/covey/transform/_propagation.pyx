# distutils: extra_compile_args = -ftree-vectorize
"""The kernels of propagate_transforms and of interpolation.

They are native because every game runs them from its first frame. As compiled systems they would
be about as quick, but each game would have to load LLVM, and a first start to compile them.
"""

include "core/poses.py"
include "core/blending.py"
include "core/placing.py"
include "core/trees.py"
include "core/kernel.py"

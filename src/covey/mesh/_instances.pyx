# distutils: extra_compile_args = -ftree-vectorize -fno-trapping-math
"""The native half of 3D drawing: from columns to lists of instances."""

include "../sprite/core/mirror.py"
include "core/boxes.py"
include "core/batch.py"
include "core/poses.py"
include "core/listing.py"

# distutils: extra_compile_args = -ftree-vectorize
"""The native half of 2D drawing: from columns to lists of quads."""

include "core/mirror.py"
include "core/looks.py"
include "core/order.py"
include "core/batch.py"
include "core/listing.py"

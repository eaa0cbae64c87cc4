"""The native half of the heap."""

include "core/objects.py"
include "core/lists.py"
include "core/tables.py"
include "core/texts.py"
include "core/integers.py"
include "core/exports.py"

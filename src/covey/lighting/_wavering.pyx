"""The native half of flicker_lights."""

include "core/wavering.py"

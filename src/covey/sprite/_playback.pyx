"""The native half of animate_sprites."""

include "core/playback.py"

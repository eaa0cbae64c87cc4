# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""The native half of animate_models."""

include "core/tracks.py"
include "core/players.py"
include "core/posing.py"
include "core/animator.py"

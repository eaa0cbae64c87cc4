"""How much of something it takes to be worth a finding."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    clock: Callable[[], float] = time.perf_counter
    recurring_frames: int = 5
    """What happens in fewer frames than this is no habit."""
    rewritten_rows: int = 256
    """In a frame. With fewer, the engine's own readers of changes have nothing to speak of."""
    many_tables: int = 64
    small_table: int = 64
    churned_rows: int = 8
    """In a frame."""
    long_block: float = 0.05
    """In seconds."""
    fast_growth: int = 1024
    """In bytes a frame."""
    hot_run: float = 0.0002
    """In seconds."""
    worthwhile_gain: float = 2.0

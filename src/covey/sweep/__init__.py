"""Running a game many times, over seeds and parameters, on many processes or machines."""

from covey.sweep.results import Result, SweepError
from covey.sweep.sweeping import sweep

__all__ = ["Result", "SweepError", "sweep"]

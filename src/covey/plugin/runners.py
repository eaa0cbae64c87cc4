"""The parts of a main loop, for a function that is given to `App.set_runner`."""

from covey.app.deferred_compiling import DeferredCompiling
from covey.app.runners import real_time

__all__ = ["DeferredCompiling", "real_time"]

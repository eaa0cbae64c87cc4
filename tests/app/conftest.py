import faulthandler
import os

import pytest


@pytest.fixture
def watchdog(capfd):
    """A deadlock in native code cannot be broken, so show every thread's stack and end the run."""
    with capfd.disabled():
        terminal = os.dup(2)
    faulthandler.dump_traceback_later(180, exit=True, file=terminal)
    yield
    faulthandler.cancel_dump_traceback_later()
    os.close(terminal)

"""Recording a run, and playing it again."""

from covey.replay.errors import ReplayError
from covey.replay.outside import recorded
from covey.replay.recorder import record
from covey.replay.replayer import replay

__all__ = ["ReplayError", "record", "recorded", "replay"]

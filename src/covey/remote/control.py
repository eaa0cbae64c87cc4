"""The methods that pause, step and show the game."""

from collections.abc import Generator
from typing import Annotated, Any

import msgspec

from covey import CoveyError
from covey.diagnostics import Timeline
from covey.remote import limits
from covey.remote.calls import INTEGER, Call, object_of
from covey.remote.context import RequestContext
from covey.remote.errors import ErrorCode, RpcError
from covey.render import screenshot

_STATUS = object_of(frame=INTEGER, paused={"type": "boolean"})


class PauseGame(Call):
    """Run no more frames. Requests are still answered."""

    method = "covey.pause"
    result = _STATUS

    def run(self, context: RequestContext) -> Any:
        (timeline := _timeline_of(context)).pause()
        return _status(timeline)


class Resume(Call):
    """Let the game run on."""

    method = "covey.resume"
    result = _STATUS

    def run(self, context: RequestContext) -> Any:
        (timeline := _timeline_of(context)).play()
        return _status(timeline)


class StepGame(Call):
    """Pause, run frames of `delta` seconds (by default, one fixed step), and then answer."""

    method = "covey.step"
    result = _STATUS

    frames: Annotated[int, msgspec.Meta(ge=1, le=limits.MOST_STEPS)] = 1
    delta: Annotated[float, msgspec.Meta(ge=0)] | None = None

    def run(self, context: RequestContext) -> Generator[None, None, Any]:
        timeline = _timeline_of(context)
        for _ in range(self.frames):
            timeline.step_frame(self.delta)
        while timeline._steps:
            yield
        return _status(timeline)


class Screenshot(Call):
    """Draw the last frame, and give it as a PNG in base64."""

    method = "covey.screenshot"
    result = object_of(width=INTEGER, height=INTEGER, png={"type": "string"})

    def run(self, context: RequestContext) -> Any:
        share = limits.MOST_VALUES // 4
        context.allowance.spend(share, f"A screenshot counts as {share:,}.")
        try:
            image = screenshot(context.app)
        except CoveyError as error:
            raise RpcError(ErrorCode.NOT_NOW, str(error)) from None
        return {"width": image.width, "height": image.height, "png": image}


def _timeline_of(context: RequestContext) -> Timeline:
    return Timeline.of(context.app) or Timeline(context.app, seconds=0)


def _status(timeline: Timeline) -> dict[str, Any]:
    return {"frame": timeline.frame, "paused": timeline.is_paused}

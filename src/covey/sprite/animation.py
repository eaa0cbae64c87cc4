"""Playing the frames of a sheet."""

import bisect
import math

from covey import (
    App,
    Component,
    Entity,
    Event,
    EventReader,
    EventWriter,
    LateUpdate,
    Mode,
    Mut,
    Query,
    Res,
    Time,
    compiled,
    field,
    i32,
)
from covey.assets import AssetFreed, AssetPlugin, Assets, AssetServer
from covey.sprite.components import Sprite
from covey.sprite.sheet import SpriteSheet
from covey.sprite.sheet_loader import SheetLoader

# Six deltas of 1/60 must end a frame of 0.1 seconds, whichever way their sum rounds.
_TOLERANCE = 1e-9


class Animation(Component, requires=(Sprite,), category="Rendering"):
    """An Animation plays the sheet in `Sprite.image`, and starts again when that changes."""

    speed: float = field(default=1.0, tooltip="Below 0, it plays backwards.")
    looping: bool = True
    """A tag from Aseprite that has a `repeat` count does not loop, whatever this says."""
    paused: bool = False
    time: float = 0.0
    """Seconds from the sheet's beginning. Write it to jump there."""
    done: bool = False
    """Whether it does not loop, and has come to its end."""
    _image: int = 0  # the id of the handle that it plays
    _length: float = -1.0  # of that sheet in seconds; below 0 until it has started
    _frame: i32 = 0  # that `time` last led to

    def restart(self) -> None:
        """Play from the beginning; or from the end, if `speed` is below 0."""
        self.time = 0.0
        self.done = False
        self._length = -1.0


class AnimationFinished(Event):
    """This event is sent once, when an Animation that does not loop has shown its last frame."""

    entity: Entity


@compiled(lazy=True)
def animate_sprites(
    animated: Query[tuple[Entity, Mut[Animation], Mut[Sprite]]],
    time: Res[Time],
    sheets: Res[Assets[SpriteSheet]],
    finished: EventWriter[AnimationFinished],
) -> None:
    """Advance each Animation, and set the `frame` of its Sprite."""
    for entity, animation, sprite in animated:
        image = 0 if sprite.image is None else sprite.image.id
        if animation._image != image:
            if animation._image != 0:  # A new one keeps the time that it was given.
                animation.restart()
                if sprite.frame != 0:
                    sprite.frame = 0
            animation._image = image
        sheet = sheets.find(sprite.image)
        if sheet is None:
            continue
        loops = animation.looping and sheet._is_endless
        length = sheet._length if loops else sheet._run_length
        now, done = _advanced(animation, length, loops, time.delta)
        frame = _frame_at(sheet, now, loops, animation.speed < 0.0, animation._frame)
        has_moved = animation._length != length or now != animation.time
        # While it stands still, a frame that the game has set stays.
        if has_moved or frame != animation._frame or done != animation.done:
            # No call lies between these writes and the sending, so Ctrl-C cannot part them.
            event = AnimationFinished(entity) if done and not animation.done else None
            animation.time, animation.done = now, done
            animation._length, animation._frame = length, frame
            if sprite.frame != frame:
                sprite.frame = frame
            if event is not None:
                finished.send(event)


def _advanced(animation: Animation, length: float, loops: bool, delta: float) -> tuple[float, bool]:
    """Return the `time` and `done` that the animation has after this frame."""
    time, done, speed = animation.time, animation.done, animation.speed
    step = speed * delta
    if animation.paused or math.isnan(step):
        step = 0.0
    if animation._length != length:
        if animation._length < 0.0:  # It starts now, so that its first frame shows in full.
            step = 0.0
            if speed < 0.0 and time == 0.0 and not done:
                time = length
        elif done and time > 0.0:  # A reload does not set a finished one going.
            time = length
    if _TOLERANCE < time + step < length - _TOLERANCE:
        return time + step, False
    if not math.isfinite(time):
        time = 0.0
    if loops:
        if math.isfinite(time + step):  # A loop has no place at infinity, so it stands still.
            time += step
        return _wrapped(time, length, speed < 0.0), False
    time += step
    if step != 0.0:
        done = time >= length - _TOLERANCE if step > 0.0 else time <= _TOLERANCE
        if done:
            time = length if step > 0.0 else 0.0
    return min(max(time, 0.0), length), done


def _wrapped(time: float, length: float, is_backward: bool) -> float:
    """Where the two ends meet, the time is that of the end from which it plays."""
    if length <= _TOLERANCE:
        return 0.0
    time = math.fmod(time, length)
    if time < 0.0:
        time += length
    if is_backward:
        return length if time <= _TOLERANCE else time
    return 0.0 if time >= length - _TOLERANCE else time


def _frame_at(sheet: SpriteSheet, time: float, loops: bool, is_backward: bool, guess: int) -> int:
    """Where two frames meet, it is the one that plays next."""
    ends = sheet._ends
    time += -_TOLERANCE if is_backward else _TOLERANCE
    if not loops:
        if time >= sheet._run_length:
            return sheet._last_frame
        if time >= sheet._length > 0.0:
            time = math.fmod(time, sheet._length)
    if 0 <= guess < len(ends) - 1 and time >= ends[guess]:
        guess += 1
    if 0 <= guess < len(ends) and time < ends[guess] and (guess == 0 or ends[guess - 1] <= time):
        return guess
    return bisect.bisect_right(ends, time, 0, len(ends) - 1)


def _is_needed(animations: Query[Animation], freed: EventReader[AssetFreed]) -> bool:
    """A kernel holds the sheets that its last run saw, so it runs to let go of freed ones."""
    return len(animations) > 0 or len(freed) > 0


def add_animation(app: App) -> None:
    """Make sheets load and animations play. The loader of images is added apart."""
    app.require_plugin(AssetPlugin)
    app.world.resource(AssetServer).add_loader(SheetLoader())
    app.add_systems(LateUpdate, animate_sprites, run_if=_is_needed, modes=Mode.PREVIEW | Mode.PLAY)

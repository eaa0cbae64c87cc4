"""Playing the frames of a sheet."""

from functools import partial

from covey import (
    App,
    Component,
    Entity,
    Event,
    EventWriter,
    LateUpdate,
    Local,
    Mode,
    Mut,
    Query,
    Res,
    Time,
    external,
    field,
    i32,
)
from covey.app.endings import advance_and_send
from covey.assets import AssetPlugin, AssetServer
from covey.plugin import Cloner, native_query
from covey.sprite._playback import Playback
from covey.sprite.components import Sprite
from covey.sprite.sheet import SpriteSheet
from covey.sprite.sheet_loader import SheetLoader


# core/playback.py relies on the order of these fields.
class Animation(Component, requires=(Sprite,), category="Rendering"):
    """Plays the sheet that `Sprite.image` names, and starts again when that names another."""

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
    """Sent once, when an Animation that does not loop has shown its last frame in full."""

    entity: Entity


@external
class Player:
    """It only remembers sheets."""

    def __init__(self) -> None:
        self.advance = Playback().advance

    def __covey_clone__(self, cloner: Cloner) -> "Player":
        return Player()


def animate_sprites(
    animated: Query[tuple[Mut[Animation], Mut[Sprite]]],
    time: Res[Time],
    server: Res[AssetServer],
    finished: EventWriter[AnimationFinished],
    playback: Local[Player],
) -> None:
    """Advance each Animation, and set the `frame` of its Sprite."""
    if not len(animated):
        return

    def timing_of(image: int) -> tuple[bytes, int, bool] | None:
        _, sheet = server._look_up(image)
        if not isinstance(sheet, SpriteSheet):
            return None
        return sheet._ends, sheet._steps, sheet._is_endless

    matches, _, tick, _ = native_query(animated)
    advance = partial(playback.advance, matches, tick, time.delta, server._revision, timing_of)
    advance_and_send(advance, lambda entity: AnimationFinished(Entity(entity)), finished.send)


def add_animation(app: App) -> None:
    """Make sheets load and animations play. The loader of images is added apart."""
    app.require_plugin(AssetPlugin)
    app.world.resource(AssetServer).add_loader(SheetLoader())
    app.add_systems(LateUpdate, animate_sprites, modes=Mode.PREVIEW | Mode.PLAY)

"""The components that play a model's animations."""

from typing import ClassVar

from covey import Component, Entity, Event, field, i32, u8
from covey.math import Quat, Vec3


class Playhead(Component, name="covey.Playhead"):
    """What an AnimationPlayer last showed, and what it is fading from."""

    _is_derived: ClassVar[bool] = True

    has_started: bool = False
    clip: i32 = -1  # -1 is the rest pose.
    time: float = 0.0
    speed: float = 0.0
    looping: bool = False
    old_clip: i32 = -1  # -1 is the pose that the nodes hold.
    old_time: float = 0.0
    old_speed: float = 0.0
    old_looping: bool = False
    fade: float = 0.0
    fade_left: float = 0.0


class AnimatedNode(Component, name="covey.AnimatedNode"):
    """This component is on each entity that any animation of its model moves."""

    _is_derived: ClassVar[bool] = True

    root: Entity
    member: i32
    driven: u8 = 0
    """A bit for each of the three below, and then the weights, that is away from its rest."""
    # As they were when the last fade began.
    translation: Vec3 = Vec3()
    rotation: Quat = Quat()
    scale: Vec3 = Vec3()


class HeldWeights(Component, name="covey.HeldWeights"):
    """The morph weights of an AnimatedNode, as they were when the last fade began."""

    _is_derived: ClassVar[bool] = True

    weights: tuple[float, ...] = ()


class AnimationPlayer(Component, requires=(Playhead,), category="Models"):
    """An AnimationPlayer plays one animation of the ModelRoot on its entity."""

    _plugin: ClassVar[str] = "GltfPlugin"

    animation: str | int | None = field(default=0, tooltip="A name, an index, or None to rest.")
    speed: float = field(default=1.0, range=(-4, 4), tooltip="Below 0, it plays backwards.")
    looping: bool = True
    paused: bool = False
    fade: float = field(
        default=0.0, range=(0, 2), tooltip="Seconds from one animation to the next."
    )
    time: float = field(default=0.0, tooltip="Seconds from the beginning. Write it to jump there.")
    done: bool = field(default=False, tooltip="It does not loop, and has come to its end.")
    _restarts: bool = False
    _fade: float = -1.0  # for the next change only, unless it is below 0

    def play(
        self, animation: str | int | None, *, fade: float | None = None, looping: bool = True
    ) -> None:
        """Start an animation, unless it is under way. `fade` stands in for the field this once."""
        if animation != self.animation or self.done:
            self.animation = animation
            self.restart(fade=fade)
        self.looping, self.paused = looping, False

    def restart(self, *, fade: float | None = None) -> None:
        """Play from the beginning; or from the end, if `speed` is below 0."""
        self.time, self.done, self._restarts = 0.0, False, True
        self._fade = -1.0 if fade is None else max(fade, 0.0)


class ClipFinished(Event):
    """This event is sent once, when an AnimationPlayer that does not loop has come to its end."""

    entity: Entity
    animation: str

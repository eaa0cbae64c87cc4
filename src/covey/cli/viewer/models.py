"""glTF models in the viewer."""

from covey import App, PreUpdate, Vec3, World
from covey.cli.viewer.file import ViewedFile
from covey.cli.viewer.subject import Subject, Viewpoint
from covey.cli.viewer.viewpoint_3d import Viewpoint3D
from covey.gltf import AnimationPlayer, GltfPlugin, Model, ModelRoot, ModelSpawned
from covey.input import Key, Keyboard
from covey.mesh import DirectionalLight, PointLight, SpotLight
from covey.transform import Transform

_FADE = 0.2  # seconds
_STEP = 1 / 30


class ModelSubject(Subject):
    plural = "glTF models"
    extensions = (".glb", ".gltf")
    keys = ("Space: pause", "Left, Right: step", "Up, Down: animation")

    def __init__(self, app: App, file: ViewedFile) -> None:
        super().__init__(app, file)
        app.add_plugins(GltfPlugin())
        app.add_systems(PreUpdate, self._follow_file)  # before the player meets a new version
        self._whole, self._shown = file.load(), file.load(file.label)
        self._entity = self.world.spawn(ModelRoot(), AnimationPlayer())
        self._turntable = Viewpoint3D()
        self._model: Model | None = None
        self.world.observe(ModelSpawned, _put_out_lights)

    def viewpoint(self) -> Viewpoint:
        return self._turntable

    def update(self) -> None:
        self._follow_file(self.world)
        if self._model is None or not self._model.animations:
            return
        keys, player = self.world.resource(Keyboard), self.world.get(self._entity, AnimationPlayer)
        if turn := keys.just_typed(Key.DOWN) - keys.just_typed(Key.UP):
            choices = [*range(len(self._model.animations)), None]
            player.play(choices[(choices.index(self._number()) + turn) % len(choices)], fade=_FADE)
        if keys.just_pressed(Key.SPACE):
            player.paused = not player.paused
        step = keys.just_typed(Key.RIGHT) - keys.just_typed(Key.LEFT)
        if step and (number := self._number()) is not None:
            player.time = (player.time + step * _STEP) % (self._model.duration(number) or _STEP)
            player.paused = True

    def summary(self) -> str:
        if (model := self._model) is None:
            return ""
        parts = [self._size()]
        if model.animations:
            parts.append(f"animations: {', '.join(model.animations)}")
        if count := len(model.problems):
            parts.append(f"{count} warning{'s' * (count > 1)}")
        return "; ".join(parts)

    def caption(self) -> str:
        if self._model is None or not (names := self._model.animations):
            return self.summary()
        player, parts = self.world.get(self._entity, AnimationPlayer), [self._size()]
        if (number := self._number()) is None:
            parts.append("at rest")
        else:
            parts.append(f"{names[number]} ({number + 1} of {len(names)})")
            parts.append(f"{player.time:.2f} of {self._model.duration(number):.2f} s")
        return "     ".join(parts + ["paused"] * player.paused)

    def fault(self) -> str:
        if cause := self.file.cause_of(self._whole) or self.file.cause_of(self._shown):
            return cause
        if not isinstance(self.file.value_of(self._shown), Model | None):
            return f"Its part #{self.file.label} is not a scene. Leave it out, or name #Scene0."
        return ""

    def _number(self) -> int | None:
        animation = self.world.get(self._entity, AnimationPlayer).animation
        return animation if isinstance(animation, int) else None

    def _size(self) -> str:
        low, high = self._model.bounds if self._model else (Vec3(), Vec3())
        return "nothing to draw" if low == high else "{:.4g} x {:.4g} x {:.4g}".format(*high - low)

    def _follow_file(self, world: World) -> None:
        """It is scaled into the ball of radius 1, so that one studio suits a flea and a planet."""
        model = self.file.value_of(self._shown)
        if not isinstance(model, Model) or model is self._model:
            return
        self._model, (low, high) = model, model.bounds
        radius = low.distance(high) / 2
        if not 1e-30 < radius < 1e30:
            low, high, radius = Vec3(-1, -1, -1), Vec3(1, 1, 1), 3**0.5
        place = Transform(-(low + high) / 2 / radius, scale=Vec3(1, 1, 1) / radius)
        world.insert(self._entity, ModelRoot(self._shown), place)
        self._turntable.half_size = (high - low) / 2 / radius
        if (self._number() or 0) >= len(model.animations):  # A reload has taken it away.
            world.insert(self._entity, AnimationPlayer())


def _put_out_lights(event: ModelSpawned, world: World) -> None:
    """A model's own lights are made for its own scale and exposure."""
    for name in event.nodes.names:
        world.remove(event.nodes[name], DirectionalLight, PointLight, SpotLight)

"""What surrounds every subject: the captions, and the cause when a file is bad."""

from covey import AppExit, Color, Entity, EventReader, EventWriter, System, Vec2, World, external
from covey.assets import AssetFailed, AssetLoaded
from covey.cli.reporting import tell
from covey.cli.viewer.subject import BAR, MARGIN, Subject
from covey.input import Key, Keyboard
from covey.render import Anchor, ScreenAnchor
from covey.sprite import Rectangle
from covey.text import Text, measure_text
from covey.tooling.window import LONGEST_SIDE
from covey.transform import Transform
from covey.window import Window

_GAP = "     "


@external
class Captions(System):
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._viewpoint = subject.viewpoint()
        self._problem = subject.problem()

    def start(self, world: World) -> None:
        self._viewpoint.start(world)
        self._caption = _spawn_bar(world, Anchor.TOP_LEFT, Text(size=16))
        keys = _GAP.join((*self._subject.keys, *self._viewpoint.keys, "F: fit", "Esc: quit"))
        _spawn_bar(world, Anchor.BOTTOM_LEFT, Text(keys, 14, Color(0.65, 0.68, 0.75)))
        self._warning = world.spawn(
            Text(size=16, color=Color(1, 0.45, 0.4), anchor=Anchor.TOP_LEFT),
            Rectangle(Vec2(), Color(0, 0, 0, 0.92), anchor=Anchor.TOP_LEFT),
            ScreenAnchor(Anchor.TOP_LEFT),
            Transform(x=MARGIN, y=-BAR - MARGIN),
        )

    def update(
        self,
        world: World,
        loads: EventReader[AssetLoaded],
        failures: EventReader[AssetFailed],
        exits: EventWriter[AppExit],
    ) -> None:
        subject, keys, window = self._subject, world.resource(Keyboard), world.resource(Window)
        if keys.just_pressed(Key.ESCAPE):
            exits.send(AppExit())
        subject.update()
        if [*loads, *failures] and (problem := subject.problem()) != self._problem:
            self._problem = problem
            if problem:
                tell(problem)
        self._viewpoint.update(world, should_fit=keys.just_pressed(Key.F))
        self._write(world, window)

    def _write(self, world: World, window: Window) -> None:
        parts = (self._subject.file.name, self._viewpoint.caption, self._subject.caption())
        caption = world.get(self._caption, Text)
        if caption.value != (value := _GAP.join(filter(None, parts))):
            caption.value = value
        warning = world.get(self._warning, Text)
        wanted = self._problem.encode(errors="replace").decode(), max(window.width - 2 * MARGIN, 1)
        if (warning.value, warning.width) != wanted:
            warning.value, warning.width = wanted
            backing = measure_text(warning) if self._problem else Vec2()
            world.get(self._warning, Rectangle).size = backing


def _spawn_bar(world: World, corner: Vec2, text: Text) -> Entity:
    """A strip along the top or the bottom. Returns the entity of its text."""
    strip = Rectangle(Vec2(LONGEST_SIDE, BAR), Color(0.13, 0.14, 0.18), anchor=corner)
    world.spawn(strip, ScreenAnchor(corner))
    text.anchor = Anchor.LEFT
    return world.spawn(text, ScreenAnchor(corner), Transform(x=MARGIN, y=-corner.y * BAR))

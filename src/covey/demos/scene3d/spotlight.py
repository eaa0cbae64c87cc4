"""A spotlight tours the exhibits, and stays on one that is clicked. A 2D label follows it."""

from covey import (
    App,
    Color,
    Component,
    Entity,
    Mut,
    Name,
    Query,
    Res,
    ResMut,
    Resource,
    Time,
    Timer,
    Update,
    Vec2,
    Vec3,
    With,
    World,
    chain,
    field,
)
from covey.assets import Assets
from covey.demos.scene3d.exhibits import Exhibit
from covey.demos.scene3d.pool import ripple
from covey.demos.scene3d.reeds import sway
from covey.input import Mouse, MouseButton
from covey.mesh import Camera3D, Mesh, Mesh3D, SpotLight
from covey.render import Anchor, ScreenAnchor
from covey.sprite import Rectangle
from covey.text import Text, measure_text
from covey.transform import GlobalTransform, Transform

HELP = "Drag to turn     Right drag to move     Wheel to zoom     Click on an exhibit"
LONGEST_CLICK = 4.0  # in pixels. Any further is a drag.


class Tour(Resource):
    exhibit: Entity | None = None
    is_picked: bool = False
    stay: Timer = field(default_factory=lambda: Timer(3.0, repeating=True))
    pressed_at: Vec2 = Vec2()


class Label(Component): ...


def set_up(world: World) -> None:
    light = SpotLight(Color.from_hex("#fff4e6"), intensity=190, range=20, spread=0.36, edge=0.35)
    world.spawn(light, Transform(y=9, z=3).looking_at(Vec3(0, 0, 7)))
    card = Rectangle(color=Color(0.04, 0.04, 0.1, 0.8), corner_radius=8, anchor=Anchor.BOTTOM)
    world.spawn(Label(), card, Text(size=20, anchor=Anchor.BOTTOM), ScreenAnchor(Anchor.TOP_LEFT))
    title = Text("The terrace", size=34, anchor=Anchor.TOP_LEFT)
    world.spawn(title, ScreenAnchor(Anchor.TOP_LEFT), Transform(x=28, y=-18))
    hints = Text(HELP, size=16, color=Color(1, 1, 1, 0.75), anchor=Anchor.BOTTOM_LEFT)
    world.spawn(hints, ScreenAnchor(Anchor.BOTTOM_LEFT), Transform(x=28, y=16))


def pick(
    mouse: Res[Mouse],
    meshes: Res[Assets[Mesh]],
    tour: ResMut[Tour],
    cameras: Query[Camera3D],
    exhibits: Query[tuple[Entity, Mesh3D, GlobalTransform], With[Exhibit]],
) -> None:
    if mouse.just_pressed(MouseButton.LEFT):
        tour.pressed_at = mouse.position
    is_click = mouse.position.distance(tour.pressed_at) <= LONGEST_CLICK
    if not (mouse.just_released(MouseButton.LEFT) and is_click):
        return
    ray = cameras.single().screen_to_ray(mouse.position)
    hits = [
        (distance, entity)
        for entity, shown, placed in exhibits
        if shown.mesh and (distance := ray.hit_mesh(meshes.get(shown.mesh), placed)) is not None
    ]
    tour.is_picked = bool(hits)
    if hits:
        _, tour.exhibit = min(hits)


def move_on(time: Res[Time], tour: ResMut[Tour], exhibits: Query[tuple[Entity, Exhibit]]) -> None:
    if tour.exhibit is None or (not tour.is_picked and tour.stay.tick(time.delta)):
        following = 0 if tour.exhibit is None else exhibits[tour.exhibit][1].number + 1
        by_number = {exhibit.number: entity for entity, exhibit in exhibits}
        tour.exhibit = by_number[following % len(exhibits)]


def aim(
    time: Res[Time],
    tour: Res[Tour],
    exhibits: Query[Transform, With[Exhibit]],
    lights: Query[Mut[Transform], With[SpotLight]],
) -> None:
    if tour.exhibit is None:
        return
    light = lights.single()
    wanted = light.looking_at(exhibits[tour.exhibit].translation)
    if light.forward.distance(wanted.forward) > 0.001:
        light.rotation = light.rotation.slerp(wanted.rotation, 1 - 0.5 ** (time.delta / 0.12))


def place_label(
    tour: Res[Tour],
    cameras: Query[Camera3D],
    exhibits: Query[tuple[Name, Transform]],
    labels: Query[tuple[Mut[Text], Mut[Rectangle], Mut[Transform]], With[Label]],
) -> None:
    if tour.exhibit is None:
        return
    (name, placed), (text, card, transform) = exhibits[tour.exhibit], labels.single()
    point = cameras.single().world_to_screen(placed.translation + Vec3(0, 0.95, 0))
    if text.value != (value := "" if point is None else name.value):
        text.value = value
        card.size = measure_text(text) + Vec2(20, 2) if value else Vec2()
    if point is not None:
        place = Vec3(round(point.x), -round(point.y), 0)  # A screen anchor has y up.
        if transform.translation != place:
            transform.translation = place


def plugin(app: App) -> None:
    set_up(app.world)
    app.insert_resource(Tour())
    app.add_systems(Update, pick, before=ripple)  # A click is for what was last drawn.
    app.add_systems(Update, chain(move_on, aim, place_label), after=sway)

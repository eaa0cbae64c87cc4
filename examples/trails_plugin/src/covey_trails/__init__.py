"""Fading trails behind moving entities. Add `TrailsPlugin()`, and give an entity a `Trail`."""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from covey import (
    App,
    ChildOf,
    Color,
    Component,
    Entity,
    Mut,
    PostUpdate,
    Query,
    Related,
    Res,
    Time,
    Vec2,
    World,
    compiled,
    field,
)
from covey.render import Extract, InheritedVisibility, RenderStartup, RenderWorld
from covey.render.drawing import track_drawn
from covey.sprite import SpritePlugin
from covey.sprite.drawing import (
    QUAD,
    QuadFlags,
    QuadGroups,
    Quads,
    SpriteRenderer,
    StartSprites,
    extract_sprites,
)
from covey.transform import GlobalTransform, Transform, TransformPlugin, propagate_transforms

__all__ = ["Dot", "Trail", "Trails", "TrailsPlugin", "lay_dots"]


class Dot(NamedTuple):
    """A place in the world, and the game time at which the entity passed it."""

    x: float
    y: float
    born: float


class Trail(Component, requires=(Transform, InheritedVisibility)):
    """Leaves a dot every `spacing` units, which shrinks and fades away over `seconds`."""

    color: Color = Color.WHITE
    width: float = 16.0
    seconds: float = 1.0
    spacing: float = 2.0
    # The rest is the plugin's state. Being in fields, it is saved and rewound with the world.
    dots: deque[Dot] = field(default_factory=deque)  # The oldest is first.
    pen: Vec2 | None = None  # Where the line goes on from, or None to start a new one.
    now: float = 0.0


MOST_DOTS_IN_A_FRAME = 1000


@compiled(lazy=True)
def lay_dots(time: Res[Time], rows: Query[tuple[Mut[Trail], GlobalTransform]]) -> None:
    """Add dots along the way that each entity has moved, and drop those that have faded."""
    for trail, place in rows:
        here, pen = Vec2(place.x, place.y), trail.pen
        if pen is not None and pen.distance(here) < trail.spacing * MOST_DOTS_IN_A_FRAME:
            count = int(pen.distance(here) / trail.spacing)
            step = (here - pen).normalize() * trail.spacing
            for later in reversed(range(count)):
                pen += step
                trail.dots.append(Dot(pen.x, pen.y, time.elapsed - time.delta * later / count))
            trail.pen = pen
        else:
            trail.pen = here
        while trail.dots and time.elapsed - trail.dots[0].born >= trail.seconds:
            trail.dots.popleft()
        trail.now = time.elapsed  # This counts as a change, so the trail is drawn afresh.


class Trails(NamedTuple):
    """A system parameter that lets a game cut trails and find them."""

    rows: Query[tuple[Entity, Mut[Trail]]]
    family: Related[ChildOf]

    def cut(self, entity: Entity) -> None:
        """Leave a gap in the trails of an entity and its descendants, as for a teleport."""
        for member in [entity, *self.family.descendants(entity)]:
            if member in self.rows:
                self.rows[member][1].pen = None

    def at(self, point: Vec2) -> Entity | None:
        """Return an entity whose trail, at its full width, covers a point."""
        for entity, trail in self.rows:
            for dot in trail.dots:
                if point.distance(Vec2(dot.x, dot.y)) <= trail.width / 2:
                    return entity
        return None


DISC_TEXELS = 32


class TrailGroups(QuadGroups):
    """The render world's resource that draws each trail as a group of quads."""

    def __init__(self, renderer: SpriteRenderer) -> None:
        super().__init__(renderer)
        across = np.linspace(-1, 1, DISC_TEXELS)
        pixels = np.full((DISC_TEXELS, DISC_TEXELS, 4), 255, np.uint8)
        pixels[:, :, 3] = 255 * np.clip(1 - np.hypot(across, across[:, None]), 0, 1) ** 2
        self.disc = renderer.atlas.add(pixels)

    def quads_of(self, trail: Trail, place: GlobalTransform) -> Quads | None:
        axes = np.array([tuple(place.x_axis.xy), tuple(place.y_axis.xy)])
        if not trail.dots or not abs(np.linalg.det(axes)) > 0:
            return None
        dots = np.array(trail.dots)
        life = np.clip(1 - (trail.now - dots[:, 2]) / trail.seconds, 0, 1)
        quads = np.zeros(len(dots), QUAD)
        # Quads move, turn and scale with their entity. Undo that, so that the dots stay put.
        quads["middle"] = (dots[:, :2] - (place.x, place.y)) @ np.linalg.inv(axes)
        quads["half_size"] = np.outer(life * trail.width / 2, 1 / np.hypot(*axes.T))
        quads["color"] = 1  # The group is tinted with `trail.color`.
        quads["color"][:, 3] = life
        quads["texels"] = self.disc.x, self.disc.y, DISC_TEXELS, DISC_TEXELS
        quads["style"], quads["flags"] = self.disc.page.number, QuadFlags.PICTURE
        return Quads(quads)


def start_trails(world: World) -> None:
    world.insert_resource(TrailGroups(world.resource(SpriteRenderer)))


def extract_trails(
    render: Res[RenderWorld], rows: Query[tuple[Trail, GlobalTransform, InheritedVisibility]]
) -> None:
    groups = render.world.resource(TrailGroups)
    groups.sync(rows, Trail, lambda entity: groups.quads_of(*rows[Entity(entity)][:2]))


@dataclass(frozen=True)
class TrailsPlugin:
    """Simulates and draws every `Trail`."""

    def build(self, app: App) -> None:
        app.require_plugin(TransformPlugin)
        app.require_plugin(SpritePlugin)
        app.add_systems(PostUpdate, lay_dots, after=propagate_transforms)
        track_drawn(app.world, Trail)
        app.sub_app("render").add_systems(RenderStartup, start_trails, after=StartSprites)
        app.add_systems(Extract, extract_trails, after=extract_sprites)

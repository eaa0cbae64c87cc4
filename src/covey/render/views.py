"""From cameras to views: in the game's world for its own use, and again for each drawn frame."""

import copy
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from covey import (
    AssetError,
    Changed,
    Entity,
    Local,
    Mut,
    Or,
    Query,
    Res,
    With,
    external,
    is_changed,
)
from covey.assets import Assets
from covey.math import Color, Vec2
from covey.plugin import spawn_order
from covey.render import projection
from covey.render.camera import Camera, Camera2D, ClearColor
from covey.render.colors import linear
from covey.render.complaints import Complaints
from covey.render.frame import View
from covey.render.image import MAX_SIDE, Image
from covey.render.schedules import RenderWorld
from covey.render.targets import Target
from covey.render.textures import Texture, Textures
from covey.render.visibility import SCREEN_LAYER
from covey.transform import GlobalTransform
from covey.window import Window
from covey.window.window import is_size

_NO_BACKGROUND = Color(0, 0, 0, 0)


def scale_of(window: Window) -> float:
    """The game can write anything to a Window, and that is only put right afterwards."""
    return window.scale_factor if 0.01 <= window.scale_factor <= 100 else 1.0


def pixels_of(window: Window) -> tuple[int, int]:
    if not is_size(window.width, window.height):
        return 1, 1
    scale = scale_of(window)
    width, height = (
        min(max(round(each * scale), 1), MAX_SIDE) for each in (window.width, window.height)
    )
    return width, height


Cameras: TypeAlias = tuple[Entity, Camera, Mut[Camera2D], GlobalTransform]
CameraChanges: TypeAlias = Or[Changed[Camera], Changed[Camera2D], Changed[GlobalTransform]]


@external
@dataclass
class Surroundings:
    """All that a camera's view depends on beyond its own entity. 2D and 3D cameras share it."""

    last: tuple[object, ...] = ()
    complaints: Complaints = field(default_factory=Complaints)

    def to_update(
        self,
        window: Window,
        images: Assets[Image],
        cameras: Iterable[Any],
        changed: Iterable[Any],
        project: Callable[..., Any],
    ) -> Iterator[tuple[Any, Any, float]]:
        """Each lens that is out of date, its projection and scale. Its viewport has been set."""
        server = images._server
        now = (
            window.width,
            window.height,
            window.scale_factor,
            server._revision,
            server._world.epoch,
        )
        due, self.last = changed if now == self.last else _with_others(changed, cameras), now
        for entity, camera, lens, placed in due:
            size, scale = pixels_of(window), scale_of(window)
            try:
                if camera.target is not None:
                    if (image := images.get(camera.target)) is None:
                        continue
                    size, scale = (image.width, image.height), 1.0
                found = project(camera, lens, placed, size, scale)
            except (ValueError, AssetError) as error:
                cause = error if isinstance(error, ValueError) else "its target must be an Image"
                self.complaints.say(f"The camera {entity} draws nothing: {cause}.")
                found = None
            if found is None:
                lens._extent = Vec2()
                continue
            left, top, width, height = found.viewport
            lens._middle = Vec2((left + width / 2) / scale, (top + height / 2) / scale)
            lens._extent = Vec2(width / scale, height / scale)
            yield lens, found, scale


def _with_others(changed: Iterable[Any], cameras: Iterable[Any]) -> Iterator[Any]:
    """The other cameras get trial lenses, so that only a real difference counts as a change."""
    rows = {row[0]: row for row in changed}
    yield from rows.values()
    for entity, camera, lens, placed in cameras:
        if entity not in rows:
            yield entity, camera, (trial := copy.copy(lens)), placed
            for name in lens.__schema__.by_name:
                if getattr(trial, name) != getattr(lens, name):
                    setattr(lens, name, getattr(trial, name))


def update_cameras(
    window: Res[Window],
    images: Res[Assets[Image]],
    cameras: Query[Cameras],
    changed: Query[Cameras, CameraChanges],
    around: Local[Surroundings],
) -> None:
    """Bring `screen_to_world` and its kin up to date."""
    outdated = around.to_update(window, images, cameras, changed, projection.of_camera)
    for lens, found, scale in outdated:
        lens._origin = Vec2(*(found.unsnapped or found.origin))
        lens._right, lens._up = Vec2(*found.right) * scale, Vec2(*found.up) * scale


def extract_views(
    render: Res[RenderWorld],
    clear: Res[ClearColor],
    images: Res[Assets[Image]],
    cameras: Query[tuple[Entity, Camera, Camera2D | None, GlobalTransform]],
    changed: Query[Entity, With[Camera], CameraChanges],
    flat: Query[Camera2D],
    any_camera: Query[Camera],
) -> None:
    """The views stay the same objects for as long as nothing about them changes."""
    frame = render._frame
    screen, scale_factor = frame._screen, frame._scale_factor
    counts = len(cameras), len(flat), len(any_camera)
    basis = screen, scale_factor, counts, frame._lenses, images._server._revision
    if basis == frame._basis and not len(changed) and not is_changed(clear):
        return
    frame._basis = ()
    screen.clear_color = (*linear(clear.color)[:3], 1.0)
    targets: dict[Texture, Target] = {}
    ranked = []
    for entity, camera, lens, placed in cameras:
        if not camera.active or (lens is None and entity not in frame._lenses):
            continue
        target, scale = screen, scale_factor
        if camera.target is not None:
            if camera.target not in images or (image := images.get(camera.target)) is None:
                continue
            texture = render.world.resource(Textures).draw_onto(image)
            fresh = Target(texture.size, (0.0, 0.0, 0.0, 0.0), texture.view, texture=texture)
            target, scale = targets.setdefault(texture, fresh), 1.0
        view = None
        try:
            if entity in frame._lenses:
                if other := frame._lenses[entity](target.size):
                    blind = projection.of_screen(target.size, 1.0)._replace(viewport=other.viewport)
                    view = View(entity, blind, 0, camera.background, target, frame, other)
            elif lens and (found := projection.of_camera(camera, lens, placed, target.size, scale)):
                view = View(entity, found, camera.layers, camera.background, target, frame)
        except ValueError:  # The system that updates such cameras has said why.
            continue
        if view is not None:
            # An image is drawn before the window, which may show it.
            ranked.append((target is screen, camera.order, spawn_order(cameras, entity), view))
    overlay = projection.of_screen(screen.size, scale_factor)
    frame.views = [each[-1] for each in sorted(ranked, key=lambda each: each[:-1])]
    if not len(any_camera):
        usual = projection.of_camera(
            Camera(), Camera2D(), GlobalTransform(), screen.size, scale_factor
        )
        assert usual is not None
        frame.views.append(View(None, usual, Camera().layers, _NO_BACKGROUND, screen, frame))
    frame.views.append(View(None, overlay, SCREEN_LAYER, _NO_BACKGROUND, screen, frame))
    frame._targets, frame._basis = [*targets.values(), screen], basis

"""From cameras to views: in the game's world for its own use, and again for each drawn frame."""

import copy
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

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
from covey.render.frame import View
from covey.render.image import MAX_SIDE, Image
from covey.render.reporting import ErrorReporter
from covey.render.schedules import RenderWorld
from covey.render.targets import RenderTarget
from covey.render.textures import Texture, Textures
from covey.render.visibility import SCREEN_LAYER
from covey.transform import GlobalTransform
from covey.window import Window

_NO_BACKGROUND = Color(0, 0, 0, 0)


def scale_of(window: Window) -> float:
    """The game can write anything to a Window, and that is only put right afterwards."""
    return window.scale_factor if 0.01 <= window.scale_factor <= 100 else 1.0


def pixels_of(window: Window) -> tuple[int, int]:
    if not window.has_valid_size:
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
class _LastUpdate:
    basis: tuple[object, ...] = ()
    errors: ErrorReporter = field(default_factory=ErrorReporter)


class CameraTargets(NamedTuple):
    """A system parameter: all that the projection of a kind of camera needs beyond its entity."""

    window: Res[Window]
    images: Res[Assets[Image]]
    render: Res[RenderWorld]
    last: Local[_LastUpdate]

    def outdated(
        self, cameras: Iterable[Any], changed: Iterable[Any], project: Callable[..., Any]
    ) -> Iterator[tuple[Any, Any, float, Vec2, Vec2]]:
        """Work out the projection of each camera that has changed, or whose target has.

        A row has the entity, its Camera, a lens such as `Mut[Camera2D]`, and its GlobalTransform.
        `project` takes the last three, the target's size and its scale factor. It gives None or
        something with a `viewport`, and its ValueError is reported. This yields the lens to write,
        what `project` gave, the scale factor, and the viewport's middle and size in logical pixels.
        """
        window, images, render, last = self
        now = window.width, window.height, window.scale_factor, images.revision, render._game.epoch
        due, last.basis = changed if now == last.basis else _with_others(changed, cameras), now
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
                last.errors.report(f"The camera {entity} draws nothing: {cause}.")
                found = None
            if found is None:
                yield lens, None, scale, Vec2(), Vec2()
                continue
            left, top, width, height = found.viewport
            middle = Vec2((left + width / 2) / scale, (top + height / 2) / scale)
            yield lens, found, scale, middle, Vec2(width / scale, height / scale)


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
    targets: CameraTargets, cameras: Query[Cameras], changed: Query[Cameras, CameraChanges]
) -> None:
    """In PostUpdate: bring what `Camera2D.screen_to_world` and its kin use up to date."""
    outdated = targets.outdated(cameras, changed, projection.of_camera)
    for lens, found, scale, middle, extent in outdated:
        lens._extent = extent
        if found is None:
            continue
        lens._middle = middle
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
    """In Extract: make the frame's views, which stay the same objects while nothing changes."""
    frame = render.frame
    screen, scale_factor = frame._screen, frame.scale_factor
    counts = len(cameras), len(flat), len(any_camera)
    basis = screen, scale_factor, counts, frame.custom_projections, images.revision
    if basis == frame._basis and not len(changed) and not is_changed(clear):
        return
    frame._basis = ()
    screen.clear_color = (*linear(clear.color)[:3], 1.0)
    targets: dict[Texture, RenderTarget] = {}
    ranked = []
    for entity, camera, lens, placed in cameras:
        if not camera.active or (lens is None and entity not in frame.custom_projections):
            continue
        target, scale = screen, scale_factor
        if camera.target is not None:
            if camera.target not in images or (image := images.get(camera.target)) is None:
                continue
            texture = render.world.resource(Textures).draw_onto(image)
            fresh = RenderTarget(texture.size, (0.0, 0.0, 0.0, 0.0), texture.view, texture=texture)
            target, scale = targets.setdefault(texture, fresh), 1.0
        view = None
        try:
            if entity in frame.custom_projections:
                if other := frame.custom_projections[entity](target.size):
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

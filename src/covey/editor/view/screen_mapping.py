"""Where the viewport shows the points of the world."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from covey import Entity, Vec2, Vec3, World
from covey.mesh import Ray
from covey.render import SCREEN_LAYER, InheritedVisibility, View
from covey.tooling.drawables import Projection3D

Points = NDArray[np.float64]


class ScreenMapping:
    """One view, whose target's top left corner is at `corner` of the editor's window."""

    def __init__(self, view: View, corner: Vec2, scale: float) -> None:
        left, top, width, height = (each / scale for each in view.viewport)
        self.lens = (
            view.custom_projection if isinstance(view.custom_projection, Projection3D) else None
        )
        self.shift = np.array((*view.projection.shift, 0.0))
        """Times an entity's own shift, it is how far parallax or an anchor moves that."""
        self._middle = np.array((corner.x + left + width / 2, corner.y + top + height / 2))
        self._half = np.array((width / 2, -height / 2))
        self._matrix = view.clip_from_world.astype(np.float64)

    def pixels(self, points: Any) -> Points:
        """For points of the shape (..., 3). One behind the camera gives NaN."""
        clip = np.asarray(points, np.float64) @ self._matrix[:, :3].T + self._matrix[:, 3]
        depth = np.where(clip[..., 3:] > 1e-9, clip[..., 3:], np.nan)
        found: Points = self._middle + self._half * clip[..., :2] / depth
        return found

    def ray(self, pixel: Vec2) -> Ray:
        x, y = ((np.array(tuple(pixel)) - self._middle) / self._half).tolist()
        if (lens := self.lens) is None:
            at = np.linalg.solve(self._matrix[:2, :2], (x, y) - self._matrix[:2, 3]).tolist()
            return Ray(Vec3(at[0], at[1], 0), Vec3(0, 0, -1))
        aside = lens.right * (x * lens.half_width) + lens.up * (y * lens.half_height)
        if lens.orthographic:
            return Ray(lens.origin + aside, lens.forward)
        return Ray(lens.origin, (lens.forward + aside).normalize())

    def point_at(self, pixel: Vec2) -> Vec3:
        """On the plane of a 2D game, or on the ground of a 3D one."""
        ray = self.ray(pixel)
        return ray.origin if self.lens is None else ray.at(ray.hit_plane() or 10.0)


class ScreenMappings:
    """The world's, and the screen's, which shows what is anchored to it."""

    def __init__(self, views: list[View], corner: Vec2, scale: float) -> None:
        self.world, self.screen = (ScreenMapping(each, corner, scale) for each in views)

    def of(self, world: World, entity: Entity) -> tuple[ScreenMapping, Points]:
        """Which shows the entity, and how far from its own place."""
        seen = world.try_get(entity, InheritedVisibility)
        if seen is None:
            return self.world, np.zeros(3)
        mapping = self.screen if seen._layers == SCREEN_LAYER else self.world
        return mapping, mapping.shift * (*seen._shift, 0.0)

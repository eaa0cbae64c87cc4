"""The render world's side of lighting."""

import numpy as np

from covey import Changed, Entity, Query, Res, ResMut
from covey.lighting import light_arrays
from covey.lighting.components import Occluder2D
from covey.lighting.light_arrays import AmbientRow, PointRow, SpotRow
from covey.lighting.light_map import LightMap
from covey.lighting.occluders import OccluderRow, Occluders
from covey.lighting.shadows import RAYS, cast_shadows
from covey.plugin import Cloner, Rewindable
from covey.render import RenderFrame, RenderWorld, View
from covey.render.drawing import ErrorReporter
from covey.sprite.drawing import SpriteRenderer

MOST_SHADED = 4096  # lights in one view


class Lighting(Rewindable):
    """A resource of the render world."""

    def __init__(self) -> None:
        self.errors = ErrorReporter()
        self.occluders = Occluders(self.errors)
        self.ambient: list[tuple[int, tuple[float, ...]]] = []
        self.lamps = np.zeros((0, light_arrays.COLUMNS), np.float32)
        self.is_stale = False
        self._maps: dict[Entity | None, LightMap] = {}  # by camera
        self._rows = np.zeros((0, RAYS), np.float32)

    def __covey_clone__(self, cloner: Cloner) -> "Lighting":
        return cloner.by_attributes(self, _maps={}, is_stale=True)

    def rewind(self, captured: object) -> None:
        """The stamps have gone back too, so they do not tell which occluders differ."""
        self.is_stale = True

    def draw(self, views: list[View], painter: SpriteRenderer) -> None:
        known, self._maps, painter.light_maps = self._maps, {}, {}
        for view in views if self.ambient or len(self.lamps) else ():
            if view.is_screen:
                continue
            colors = [color for layers, color in self.ambient if layers & view.layers]
            seen = self._seen_by(view)
            found = known.get(view.camera)
            if found is not None and found.fits(view):
                self._maps[view.camera] = found  # It is kept while the lights are out of sight.
            if colors or len(seen):
                if view.camera not in self._maps:
                    self._maps[view.camera] = LightMap(view.viewport[2:])
                ambient = [sum(parts) for parts in zip(*colors, strict=True)] or [1.0] * 3
                shadows = self._shade(view, seen)
                seen[:, :2] -= view.projection.origin
                self._maps[view.camera].draw(view, ambient, seen, shadows)
                painter.light_maps[view] = self._maps[view.camera].view

    def _seen_by(self, view: View) -> np.ndarray:
        projection = view.projection
        own = self.lamps[self.lamps[:, light_arrays.LAYERS].astype(int) & view.layers != 0]
        own[:, :2] += own[:, light_arrays.SHIFT_X : light_arrays.SHIFT_Y + 1] * projection.shift
        gaps = np.maximum(np.abs(own[:, :2] - projection.origin) - projection.reach(1.0), 0)
        seen: np.ndarray = own[np.hypot(gaps[:, 0], gaps[:, 1]) < own[:, light_arrays.RADIUS]]
        return seen

    def _shade(self, view: View, seen: np.ndarray) -> np.ndarray:
        """Returns the shadow maps, and writes into each lamp which is its own, or -1."""
        casting, occluders = np.flatnonzero(seen[:, light_arrays.SHADOWS]), self.occluders
        seen[:, light_arrays.SHADOWS] = -1
        if not (len(casting) and len(occluders.rows)):
            return self._rows[:0]
        if len(self._rows) < min(len(casting), MOST_SHADED):
            self._rows = np.empty((min(2 * len(casting), MOST_SHADED), RAYS), np.float32)
        sight = *view.projection.shift, view.layers
        found = cast_shadows(seen[casting], occluders.rows, occluders.edges, *sight, self._rows)
        if len(found) == MOST_SHADED:
            self.errors.report(f"Only {MOST_SHADED:,} lights in a camera's view cast shadows.")
        rows, shaded = self._rows[: len(found)], casting[found]
        seen[shaded, light_arrays.SHADOWS] = np.arange(len(found))
        seen[shaded, light_arrays.NEAREST] = np.maximum(rows.min(axis=1), 1e-6)
        return rows


def extract_lights(
    render: Res[RenderWorld],
    ambient: Query[AmbientRow],
    points: Query[PointRow],
    spots: Query[SpotRow],
    occluders: Query[OccluderRow],
    changed: Query[Entity, Changed[Occluder2D]],
) -> None:
    lighting = render.world.resource(Lighting)
    lighting.ambient = light_arrays.read_ambient(ambient, lighting.errors)
    if len(points) or len(spots):
        lighting.lamps = light_arrays.read_lights(points, spots, lighting.errors)
        lighting.occluders.update(occluders, lighting.is_stale or len(changed) > 0)
        lighting.is_stale = False
    else:
        lighting.lamps, lighting.is_stale = lighting.lamps[:0], True


def draw_light_maps(
    lighting: ResMut[Lighting], painter: ResMut[SpriteRenderer], frame: Res[RenderFrame]
) -> None:
    lighting.draw(frame.views, painter)

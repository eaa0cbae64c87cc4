"""Reading the lights of the game's world, and picking those of a view."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from covey import Entity, Query
from covey.math import Vec3
from covey.mesh.drawing.limits import MOST_LIGHTS
from covey.mesh.lights import AmbientLight, DirectionalLight, PointLight, SpotLight
from covey.mesh.projection import Projection3D
from covey.render import InheritedVisibility
from covey.render.drawing import ErrorReporter, linear
from covey.transform import GlobalTransform

AmbientRow: TypeAlias = tuple[Entity, AmbientLight, InheritedVisibility]
SunRow: TypeAlias = tuple[Entity, DirectionalLight, GlobalTransform, InheritedVisibility]
PointRow: TypeAlias = tuple[Entity, PointLight, GlobalTransform, InheritedVisibility]
SpotRow: TypeAlias = tuple[Entity, SpotLight, GlobalTransform, InheritedVisibility]

_FAINTEST = 0.001  # Without a range, a lamp ends where it has become as weak as this.
_LARGEST = 1e18


class GpuLight(NamedTuple):
    """A light that is not ambient."""

    layers: int
    position: Vec3
    backward: Vec3
    color: list[float]
    is_sun: bool
    range: float
    """For a sun, that of its shadows."""
    shadows: bool
    outer: float = math.pi
    """From the axis to where the cone ends."""
    inner: float = math.pi

    def values(self, origin: Vec3, first_map: int, map_count: int) -> list[float]:
        """`struct Light` in vertices.wgsl."""
        scale, offset = 0.0, 1.0
        if self.outer < math.pi:
            scale = 1 / max(math.cos(self.inner) - math.cos(self.outer), 1e-5)
            offset = -math.cos(self.outer) * scale
        place = [*(self.position - origin), 1 / self.range, *self.backward, self.is_sun]
        return [*place, *self.color, scale, offset, first_map, map_count, 0]


class Lights:
    def __init__(self, errors: ErrorReporter) -> None:
        self._errors = errors
        self._ambient: list[tuple[int, list[float]]] = []
        self._lamps: list[GpuLight] = []

    def read(
        self,
        ambient: Query[AmbientRow],
        *directed: Query[SunRow] | Query[PointRow] | Query[SpotRow],
    ) -> bool:
        """Returns whether they differ from the last."""
        before = self._ambient, self._lamps
        self._ambient, self._lamps = [], []
        for entity, around, inherited in ambient:
            colors = _sky_and_ground(around)
            if inherited.visible and self._is_sound(entity, *colors):
                self._ambient.append((inherited.layers, colors))
        for query in directed:
            for entity, light, placed, inherited in query:
                lamp = _lamp_of(light, placed, inherited.layers) if inherited.visible else None
                if lamp and self._is_sound(entity, *lamp.values(Vec3(), 0, 0)) and any(lamp.color):
                    self._lamps.append(lamp)
        return before != (self._ambient, self._lamps)

    def ambient(self, layers: int) -> list[float]:
        """The colour of the sky, and then that of the ground."""
        found = [colors for own, colors in self._ambient if own & layers]
        return [sum(parts) for parts in zip(*found, strict=True)] or _DEFAULT_AMBIENT

    def seen_by(self, projection: Projection3D, layers: int) -> list[GpuLight]:
        """The suns, and then the lamps that reach into the view, from near to far."""
        suns = [lamp for lamp in self._lamps if lamp.is_sun and lamp.layers & layers]
        lamps = [lamp for lamp in self._lamps if not lamp.is_sun and lamp.layers & layers]
        if lamps:
            places = (
                np.array([(*lamp.position, 1) for lamp in lamps]) @ projection.view_from_world().T
            )
            x, y, z, w = projection.clip_from_view()
            planes = np.array([w + x, w - x, w + y, w - y, w - z, z])
            planes /= np.maximum(np.linalg.norm(planes[:, :3], axis=1, keepdims=True), 1e-30)
            is_seen = (places @ planes.T).min(1) > [-lamp.range for lamp in lamps]
            order = np.argsort(np.linalg.norm(places[:, :3], axis=1), kind="stable")
            lamps = [lamps[at] for at in order[is_seen[order]]]
        if len(suns) + len(lamps) > MOST_LIGHTS:
            self._errors.report(
                f"A camera sees more than {MOST_LIGHTS} lights, so the furthest are left out. "
                "Give them a shorter range."
            )
        return (suns + lamps)[:MOST_LIGHTS]

    def _is_sound(self, entity: Entity, *values: float) -> bool:
        is_sound = all(abs(value) < _LARGEST for value in values)
        if not is_sound:
            self._errors.report(
                f"The light {entity} is left out: its values and its transform must be finite."
            )
        return is_sound


def _strength(light: AmbientLight | DirectionalLight | PointLight) -> list[float]:
    return [max(part * light.intensity, 0.0) for part in linear(light.color)[:3]]


def _sky_and_ground(light: AmbientLight) -> list[float]:
    sky, ground = _strength(light), linear(light.ground)
    return [*sky, *(part * max(ground[at], 0.0) for at, part in enumerate(sky))]


def _lamp_of(
    light: DirectionalLight | PointLight, placed: GlobalTransform, layers: int
) -> GpuLight:
    color, backward = _strength(light), placed.z_axis.normalize() or Vec3(0, 0, 1)
    if isinstance(light, DirectionalLight):
        distance = light.shadow_distance if light.shadow_distance > 0 else math.inf
        return GpuLight(layers, Vec3(), backward, color, True, distance, light.shadows)
    reach = light.range if 0 < light.range < _LARGEST else math.sqrt(max(color) / _FAINTEST) or 1.0
    lamp = GpuLight(layers, placed.translation, backward, color, False, reach, light.shadows)
    if isinstance(light, SpotLight):
        outer = min(max(light.spread / 2, 1e-3), math.pi)
        return lamp._replace(outer=outer, inner=outer * (1 - min(max(light.edge, 0.0), 1.0)))
    return lamp


_DEFAULT_AMBIENT = _sky_and_ground(AmbientLight())

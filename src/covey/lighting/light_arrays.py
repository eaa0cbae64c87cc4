"""The lights of the game's world as arrays."""

import math
from typing import Any, TypeAlias

import numpy as np

from covey import Entity, Query
from covey.lighting.components import AmbientLight2D, PointLight2D, SpotLight2D
from covey.lighting.flicker import Flicker
from covey.render import InheritedVisibility
from covey.render.drawing import ErrorReporter, layers_and_shift, linear, linear_array
from covey.transform import GlobalTransform

AmbientRow: TypeAlias = tuple[Entity, AmbientLight2D, Flicker | None, InheritedVisibility]
PointRow: TypeAlias = tuple[
    Entity, PointLight2D, Flicker | None, GlobalTransform, InheritedVisibility
]
SpotRow: TypeAlias = tuple[
    Entity, SpotLight2D, Flicker | None, GlobalTransform, InheritedVisibility
]

# The columns of a lamp. lights.wgsl reads them up to SHIFT.
X, Y, RADIUS, SOFTNESS, RED, GREEN, BLUE, FALLOFF, AIM, HALF_CONE, FADE, SHADOWS = range(12)
NEAREST, SHIFT_X, SHIFT_Y, LAYERS, COLUMNS = range(12, 17)
_LARGE = 1e9


def read_lights(
    points: Query[PointRow], spots: Query[SpotRow], errors: ErrorReporter
) -> np.ndarray:
    """A row for each point and spot light. One that is hidden or wrong has no layers."""
    with np.errstate(all="ignore"):
        tables = [_lights_of(PointLight2D, each, errors) for each in points.columns()]
        tables += [_lights_of(SpotLight2D, each, errors) for each in spots.columns()]
    return np.vstack([np.zeros((0, COLUMNS), np.float32), *tables])


def _lights_of(kind: type, table: Any, errors: ErrorReporter) -> np.ndarray:
    entities, own, flicker, placed, inherited = table
    a, b, c, d = placed.x_axis.x, placed.x_axis.y, placed.y_axis.x, placed.y_axis.y
    scale, color = np.sqrt(np.abs(a * d - b * c)), own.color
    parts = np.array([color.r, color.g, color.b, color.a])
    level = np.ones_like(scale) if flicker is None else 1 - flicker._dimming
    sizes = {name: getattr(own, name) for name in ("intensity", "radius", "falloff", "softness")}
    sizes |= {"color": parts.min(axis=0) + 0 * parts.max(axis=0), "Flicker's level": level}
    sizes["position and scale"] = np.abs(placed.x) + np.abs(placed.y) + scale

    lamps = np.empty((COLUMNS, len(entities)), np.float32)
    lamps[X], lamps[Y], lamps[FALLOFF] = placed.x, placed.y, own.falloff
    lamps[RADIUS], lamps[SOFTNESS] = own.radius * scale, own.softness * scale
    lamps[RED : BLUE + 1] = linear_array(parts[:3]) * (parts[3] * own.intensity * level)
    lamps[AIM], lamps[HALF_CONE], lamps[FADE], lamps[NEAREST] = 0, math.tau, 0, 0
    if kind is SpotLight2D:
        x, y = np.cos(own.direction), np.sin(own.direction)
        lamps[AIM] = np.arctan2(b * x + d * y, a * x + c * y)
        lamps[HALF_CONE], lamps[FADE] = own.spread / 2, own.spread / 2 * np.minimum(own.edge, 1)
        sizes |= {"direction": np.abs(own.direction), "spread": own.spread, "edge": own.edge}
    lamps[SHADOWS] = own.shadows
    layers, shift = layers_and_shift(inherited)
    lamps[SHIFT_X], lamps[SHIFT_Y] = shift.x, shift.y

    values = np.array(list(sizes.values()))
    is_right = (values >= 0) & (values < _LARGE)
    lamps[LAYERS] = layers * (inherited.visible & is_right.all(axis=0))
    if not is_right.all():
        for which, row in np.argwhere(~is_right).tolist():
            _report(errors, kind, entities[row], list(sizes)[which], values[which, row])
    return lamps.T


def read_ambient(
    lights: Query[AmbientRow], errors: ErrorReporter
) -> list[tuple[int, tuple[float, ...]]]:
    """The layers and the linear colour of each that is visible."""
    found = []
    for entity, own, flicker, inherited in lights:
        color, level = own.color, 1.0 if flicker is None else flicker.level
        values = [("intensity", own.intensity), ("Flicker's level", level)]
        values += [("color", part) for part in color]
        if wrong := [each for each in values if not 0 <= each[1] < _LARGE]:
            _report(errors, AmbientLight2D, entity, *wrong[0])
        elif inherited.visible:
            strength = color.a * own.intensity * level
            found.append((inherited.layers, tuple(part * strength for part in linear(color)[:3])))
    return found


def _report(errors: ErrorReporter, kind: type, entity: int, name: str, value: float) -> None:
    sign = "" if name in ("position and scale", "direction") else " and 0 or more"
    rule = f"Its {name} must be finite{sign}"
    message = f"The {kind.__name__} of {Entity(int(entity))} gives no light. {rule}, not {value:g}."
    errors.report(message, kind.__name__ + rule)

"""Telling what moves along with a Scaling.PIXELS camera from what stands still in the world.

It is found in each frame, drawn or not, and kept with the world, so no picture depends on another.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from covey import Changed, ChildOf, Entity, Query, Related, ResMut, World, external
from covey.plugin import Rewindable
from covey.render import Camera2D, Follow, InheritedVisibility, Scaling
from covey.render.drawing import layers_and_shift
from covey.transform import GlobalTransform

Drawn: TypeAlias = tuple[Entity, GlobalTransform, InheritedVisibility]

_NO_ENTITIES = np.zeros(0, np.int64)
_MOST_SLIP = 0.75  # by how much of the camera's step a step may differ from it


@dataclass(frozen=True, eq=False)
class MovingAlong:
    """Where a camera is, and for each axis the entities that made its last move with it.

    They stay in it while they and the camera rest, so that stopping shifts nothing.
    """

    camera: tuple[float, ...]
    entities: tuple[np.ndarray, ...]

    def axes_of(self, entities: np.ndarray) -> np.ndarray:
        """For each, a bit for x and one for y."""
        across, along = (np.isin(entities, each).astype(np.uint32) for each in self.entities)
        return across | along << 1


NOTHING = MovingAlong((0.0, 0.0), (_NO_ENTITIES, _NO_ENTITIES))


class DrawnPositions(NamedTuple):
    """Of all that can be drawn. The last two have a row for each axis."""

    entities: np.ndarray = _NO_ENTITIES
    positions: np.ndarray = np.zeros((2, 0), np.float32)
    parallax: np.ndarray = np.zeros((2, 0), np.float32)

    @classmethod
    def of(cls, drawn: Query[Drawn]) -> "DrawnPositions":
        tables: list[Any] = [cls()]
        for entities, placed, inherited in drawn.columns():
            own = layers_and_shift(inherited)[1]
            shift = np.array([own.x, own.y])
            tables.append((np.array(entities, np.int64), np.array([placed.x, placed.y]), 1 - shift))
        return cls(*(np.concatenate(each, axis=-1) for each in zip(*tables, strict=True)))

    def steps_since(self, earlier: "DrawnPositions") -> np.ndarray:
        """They are NaN for an entity that is new."""
        if np.array_equal(self.entities, earlier.entities):
            return np.subtract(self.positions, earlier.positions)  # type: ignore[no-any-return]
        _, now, then = np.intersect1d(self.entities, earlier.entities, True, return_indices=True)
        steps = np.full_like(self.positions, np.nan)
        steps[:, now] = self.positions[:, now] - earlier.positions[:, then]
        return steps


@external
class CameraMotion(Rewindable):
    """The resource that has a MovingAlong for each camera. What it holds is only ever replaced."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.by_camera: dict[int, MovingAlong] = {}
        self.places = DrawnPositions()

    def capture(self) -> tuple[dict[int, MovingAlong], DrawnPositions]:
        return self.by_camera, self.places

    def rewind(self, captured: tuple[dict[int, MovingAlong], DrawnPositions] | None) -> None:
        self.by_camera, self.places = captured or ({}, DrawnPositions())

    def to_save(self) -> Any:
        return [
            (camera, own.camera, [each.tolist() for each in own.entities])
            for camera, own in self.by_camera.items()
        ] or None

    def from_save(self, state: Any) -> None:
        import msgspec  # It is slow to import, and only loading needs it.

        saved = list[tuple[int, tuple[float, float], tuple[list[int], list[int]]]]
        self.by_camera = {
            camera: MovingAlong(place, tuple(np.array(each, np.int64) for each in entities))
            for camera, place, entities in msgspec.convert(state, saved)
        }
        self.places = DrawnPositions.of(
            self._world.query(Entity, GlobalTransform, InheritedVisibility)
        )


def track_camera_motion(
    motion: ResMut[CameraMotion],
    cameras: Query[tuple[Entity, Camera2D, GlobalTransform, Follow | None]],
    drawn: Query[Drawn],
    moved: Query[Entity, Changed[GlobalTransform]],
    placed: Query[GlobalTransform],
    family: Related[ChildOf],
) -> None:
    """In PostUpdate: note what has moved along with each camera that keeps to whole pixels."""
    snapping = {int(row[0]): row for row in cameras if row[1].scaling is Scaling.PIXELS}
    if snapping.keys() == motion.by_camera.keys() and not (snapping and len(moved)):
        return
    places, found = DrawnPositions.of(drawn) if snapping else DrawnPositions(), {}
    with np.errstate(all="ignore"):
        steps = places.steps_since(motion.places)
        for camera, (_, _, at, follow) in snapping.items():
            before, axes = motion.by_camera.get(camera), []
            for axis, place in enumerate(at.position):
                if before is None:  # It has made no move to go by.
                    roots = [camera, *_target_in_reach(at, follow, axis, placed)]
                    below = [each for root in roots for each in family.descendants(Entity(root))]
                    level = places.entities[places.positions[axis] == place]
                    axes.append(np.union1d(level, np.array(roots + below, np.int64)))
                else:
                    axes.append(_after(before, axis, place, places, steps[axis]))
            found[camera] = MovingAlong((at.x, at.y), tuple(axes))
    motion.by_camera, motion.places = found, places


def _after(
    before: MovingAlong, axis: int, camera: float, places: DrawnPositions, steps: np.ndarray
) -> np.ndarray:
    if camera == before.camera[axis]:
        earlier = before.entities[axis]
        return earlier[np.isin(earlier, places.entities[steps == 0])]
    own = places.parallax[axis] * (camera - before.camera[axis])
    return places.entities[abs(steps - own) < _MOST_SLIP * abs(own)]  # type: ignore[no-any-return]


def _target_in_reach(
    camera: GlobalTransform, follow: Follow | None, axis: int, placed: Query[GlobalTransform]
) -> list[int]:
    """The camera's target, if the camera has caught up with it on this axis."""
    if follow is None or follow.target is None or follow.target not in placed:
        return []
    gap = camera.position - placed[follow.target].position - follow.offset
    return [follow.target] if abs(tuple(gap)[axis]) < 0.01 else []

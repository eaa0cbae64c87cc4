"""The resource that answers questions about where things are."""

import cmath
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from covey.ecs._core import field_values
from covey.ecs.cloning.cloner import Cloner
from covey.ecs.entity import Entity
from covey.ecs.external import external
from covey.math import Vec2
from covey.physics.colliders import ALL_LAYERS, Shape
from covey.physics.errors import LARGEST, Unfit
from covey.physics.hulls import SHAPES, Affine, Hull, hulls_of
from covey.physics.resources import ADVICE

if TYPE_CHECKING:
    from covey.ecs.world import World
    from covey.physics.mirror import Mirror


@dataclass(frozen=True)
class Hit:
    """Where a ray or a moving shape meets the collider of `entity`."""

    entity: Entity
    point: Vec2
    normal: Vec2
    """Points out of the collider."""
    distance: float
    """How far the ray or the shape got."""


@external
class Physics:
    """Finds colliders, as of the start of the frame, `PhysicsSet.PREPARE` or the last step.

    Each search finds only colliders that are in a layer of `mask`, and no sensors unless asked.
    `exclude` leaves out a collider, or all of a body.
    """

    _advice_when_missing: ClassVar[str] = ADVICE

    def __init__(self, world: "World", mirror: "Mirror") -> None:
        self._world, self._mirror = world, mirror
        self._epoch: int | None = None
        self._are_joints_stale = True
        self._has_stepped = False  # in this epoch
        self._reported: set[tuple[int, str]] = set()  # before this epoch, and yet to be found again
        self._memory: tuple[Any, ...] = ()  # The arrays that PhysicsMemory should have.
        self._touching: dict[tuple[int, int], tuple[int, int]] = {}  # By the pair in rising order.

    def __covey_clone__(self, cloner: Cloner) -> "Physics":
        """The twin's mirror is new. It is filled at once, so that it can be searched."""
        from covey.physics.following import follow_bodies  # It needs this module.

        twin = cloner.by_attributes(self, _mirror=type(self._mirror)(), _epoch=None, _memory=())
        if self._epoch is not None:
            cloner.last(lambda: twin._world.run_system(follow_bodies))
        return twin

    def raycast(
        self,
        start: Vec2,
        end: Vec2,
        *,
        mask: int = ALL_LAYERS,
        exclude: Entity | None = None,
        sensors: bool = False,
    ) -> Hit | None:
        """The first collider on the way. A ray passes out of one that it starts inside."""
        hits = self.raycast_all(start, end, mask=mask, exclude=exclude, sensors=sensors)
        return hits[0] if hits else None

    def raycast_all(
        self,
        start: Vec2,
        end: Vec2,
        *,
        mask: int = ALL_LAYERS,
        exclude: Entity | None = None,
        sensors: bool = False,
    ) -> list[Hit]:
        """Each collider on the way once, the nearest first, and by id where they tie."""
        return self._search([([_checked(start)], 0.0)], _way(start, end), mask, exclude, sensors)

    def cast_shape(
        self,
        shape: Shape,
        start: Vec2,
        end: Vec2,
        *,
        angle: float = 0.0,
        mask: int = ALL_LAYERS,
        exclude: Entity | None = None,
        sensors: bool = False,
    ) -> Hit | None:
        """The first collider that stops the shape. One that it overlaps stops it going deeper."""
        hits = self._search(_hulls(shape, start, angle), _way(start, end), mask, exclude, sensors)
        return hits[0] if hits else None

    def overlapping(
        self,
        shape: Shape,
        position: Vec2,
        *,
        angle: float = 0.0,
        mask: int = ALL_LAYERS,
        exclude: Entity | None = None,
        sensors: bool = False,
    ) -> list[Entity]:
        """The colliders that the shape would touch there, by id."""
        hits = self._search(_hulls(shape, position, angle), None, mask, exclude, sensors)
        return [hit.entity for hit in hits]

    def at_point(
        self,
        point: Vec2,
        *,
        mask: int = ALL_LAYERS,
        exclude: Entity | None = None,
        sensors: bool = False,
    ) -> list[Entity]:
        """The colliders that the point is in, by id."""
        hits = self._search([([_checked(point)], 0.0)], None, mask, exclude, sensors)
        return [hit.entity for hit in hits]

    def touching(self, entity: Entity) -> list[Entity]:
        """The colliders whose contact with this one has begun and not ended, by id."""
        return sorted(
            Entity(a if b == entity else b) for a, b in self._touching if entity in (a, b)
        )

    def _search(
        self,
        hulls: list[Hull],
        motion: tuple[float, float] | None,
        mask: int,
        exclude: Entity | None,
        sensors: bool,
    ) -> list[Hit]:
        search, mask = self._mirror.simulation.search, mask & ALL_LAYERS
        found = [each for hull in hulls for each in search(*hull, motion, mask, sensors)]
        length = math.hypot(*motion) if motion else 0.0
        hits: dict[int, Hit] = {}
        for fraction, entity, body, point, normal in sorted(found):
            if entity not in hits and exclude not in (entity, body):
                hits[entity] = Hit(Entity(entity), Vec2(*point), Vec2(*normal), fraction * length)
        return list(hits.values())


def _checked(point: Vec2) -> tuple[float, float]:
    x, y = point
    if not (abs(x) <= LARGEST and abs(y) <= LARGEST):
        raise ValueError(f"A physics query got {point}. Keep its points within 1e9 of the origin.")
    return x, y


def _way(start: Vec2, end: Vec2) -> tuple[float, float]:
    (x, y), (end_x, end_y) = _checked(start), _checked(end)
    return end_x - x, end_y - y


def _hulls(shape: Shape, position: Vec2, angle: float) -> list[Hull]:
    if type(shape) not in SHAPES:
        raise TypeError(f"A physics query takes a shape such as CircleCollider(8), not {shape!r}.")
    if not math.isfinite(angle):
        raise ValueError(f"A physics query got the angle {angle}. Give it a finite one.")
    turn = cmath.rect(1, angle)
    space = Affine(turn, turn * 1j, complex(*_checked(position)))
    try:
        return hulls_of(type(shape), field_values(shape), space)
    except Unfit as error:
        raise ValueError(f"A physics query cannot use this shape. {error}.") from None

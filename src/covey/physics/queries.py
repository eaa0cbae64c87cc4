"""The resource that answers questions about where things are."""

import cmath
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from covey import Entity, World, external
from covey.math import Vec2
from covey.physics._simulation import layout, symbols
from covey.physics.colliders import ALL_LAYERS, BoxCollider, CapsuleCollider, CircleCollider, Shape
from covey.physics.errors import LARGEST, BadValueError
from covey.physics.hulls import SHAPES, VALUES_OF, Affine, Hull, hulls_of
from covey.physics.resources import ADVICE
from covey.physics.touching import Touching
from covey.plugin import Cloner
from covey.plugin.kernels import CompilerExtension, DictShape, KernelView, ListShape, NumberShape

if TYPE_CHECKING:
    from covey.physics.mirror import BodySync


@dataclass(frozen=True)
class Hit:
    """Where a ray or a moving shape meets the collider of `entity`."""

    entity: Entity
    point: Vec2
    normal: Vec2
    """Points out of the collider."""
    distance: float
    """How far the ray or the shape got."""


def new_hit(entity: Entity, point: Vec2, normal: Vec2, fraction: float, way: Vec2) -> Hit:
    return Hit(entity, point, normal, fraction * math.hypot(way.x, way.y))


def search_error(shape: Shape | None, start: Vec2, end: Vec2, angle: float) -> Exception:
    """Why the core has found a search unfit."""
    try:
        _ = _checked(start) if shape is None else _hulls(shape, start, angle)
        _checked(end)
    except ValueError as error:
        return error
    return ValueError("A physics query cannot use this shape. Keep its sizes from 0.001 to 1e9.")


LAYOUT = layout()
FORMS = {CircleCollider: "CIRCLE", BoxCollider: "BOX", CapsuleCollider: "CAPSULE"}
"""The shapes whose hulls the core makes by itself."""
ENGINE = KernelView(
    None,
    lambda physics: [physics._mirror.simulation.address],
    lambda address=0: address,
    NumberShape(int),
)
PARTNERS = KernelView(
    ["touching"],
    lambda physics: [physics._touching.rows],
    lambda *rows: Touching(*rows).all_partners(),
    DictShape(NumberShape(int), ListShape(NumberShape(Entity))),
)
_native = CompilerExtension("covey.physics.rules", symbols(), search_error, LAYOUT, [new_hit])


@external
class Physics:
    """Finds colliders, as of the start of the frame, `PhysicsSet.PREPARE` or the last step.

    Each search finds only colliders that are in a layer of `mask`, and no sensors unless asked.
    `exclude` leaves out a collider, or all of a body.
    """

    _advice_when_missing: ClassVar[str] = ADVICE
    __covey_views__ = (ENGINE, PARTNERS)

    def __init__(self, world: World, mirror: "BodySync") -> None:
        self._world, self._mirror = world, mirror
        self._epoch: int | None = None
        self._are_joints_stale = True
        self._has_stepped = False  # in this epoch
        self._reported: set[tuple[int, str]] = set()  # before this epoch, and yet to be found again
        self._memory: dict[str, Any] = {}  # The arrays that PhysicsMemory should have.
        self._touching = Touching()
        self._frame = 0.0, 0.0  # The game time at which this frame begins, and ends.

    def __covey_clone__(self, cloner: Cloner) -> "Physics":
        """The twin's mirror is new. It is filled at once, so that it can be searched."""
        from covey.physics.following import follow_bodies  # It needs this module.

        twin = cloner.by_attributes(self, _mirror=type(self._mirror)(), _epoch=None, _memory={})
        if self._epoch is not None:
            cloner.last(lambda: twin._world.run_system(follow_bodies))
        return twin

    @_native
    def raycast(
        self,
        start: Vec2,
        end: Vec2,
        *,
        mask: int = ALL_LAYERS,
        exclude: Entity | None = None,
        sensors: bool = False,
    ) -> Hit | None:
        """Return the first collider that a ray hits. It passes out of one that it starts inside."""
        hits = self.raycast_all(start, end, mask=mask, exclude=exclude, sensors=sensors)
        return hits[0] if hits else None

    @_native
    def raycast_all(
        self,
        start: Vec2,
        end: Vec2,
        *,
        mask: int = ALL_LAYERS,
        exclude: Entity | None = None,
        sensors: bool = False,
    ) -> list[Hit]:
        """Return each collider that a ray hits, the nearest first, and by id where they tie."""
        return self._search(None, start, end, 0.0, mask, exclude, sensors)

    @_native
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
        """Return the first collider that stops a moving shape, also from going deeper into it."""
        hits = self._search(_checked_shape(shape), start, end, angle, mask, exclude, sensors)
        return hits[0] if hits else None

    @_native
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
        """Return the colliders that a shape would touch at a position, sorted by id."""
        hits = self._search(_checked_shape(shape), position, None, angle, mask, exclude, sensors)
        return [hit.entity for hit in hits]

    @_native
    def at_point(
        self,
        point: Vec2,
        *,
        mask: int = ALL_LAYERS,
        exclude: Entity | None = None,
        sensors: bool = False,
    ) -> list[Entity]:
        """Return the colliders that contain a point, in the order of their ids."""
        hits = self._search(None, point, None, 0.0, mask, exclude, sensors)
        return [hit.entity for hit in hits]

    @_native
    def touching(self, entity: Entity) -> list[Entity]:
        """Return the colliders whose contact with this one has begun and not ended, by id."""
        return self._touching.partners_of(entity)

    def _search(
        self,
        shape: Shape | None,
        start: Vec2,
        end: Vec2 | None,
        angle: float,
        mask: int,
        exclude: Entity | None,
        sensors: bool,
    ) -> list[Hit]:
        """With no `shape` it takes a point along, and with no `end` it stays at the start."""
        (x, y), (end_x, end_y) = start, start if end is None else end
        form: tuple[float, ...] = (LAYOUT["POINT"], 0.0, 0.0, 0.0, 0.0)
        hulls = None
        if isinstance(shape, CircleCollider):
            form = (LAYOUT["CIRCLE"], shape.radius, 0.0, *shape.offset)
        elif isinstance(shape, BoxCollider | CapsuleCollider):
            form = (LAYOUT[FORMS[type(shape)]], *shape.size, *shape.offset)
        elif shape is not None:
            hulls = _hulls(shape, start, angle)
        filters = (mask & ALL_LAYERS, exclude or 0, bool(sensors))
        request = (*form, angle, x, y, end_x, end_y, end is not None, *filters)
        found = self._mirror.simulation.search(request, hulls)
        if found is None:
            raise search_error(shape, start, start if end is None else end, angle)
        way = Vec2(float(end_x) - float(x), float(end_y) - float(y))
        return [new_hit(Entity(e), Vec2(*at), Vec2(*out), part, way) for e, at, out, part in found]


def _checked(point: Vec2) -> tuple[float, float]:
    x, y = point
    if not (abs(x) <= LARGEST and abs(y) <= LARGEST):
        raise ValueError(f"A physics query got {point}. Keep its points within 1e9 of the origin.")
    return x, y


def _checked_shape(shape: Shape) -> Shape:
    if type(shape) not in SHAPES:
        raise TypeError(f"A physics query takes a shape such as CircleCollider(8), not {shape!r}.")
    return shape


def _hulls(shape: Shape, position: Vec2, angle: float) -> list[Hull]:
    if not math.isfinite(angle):
        raise ValueError(f"A physics query got the angle {angle}. Give it a finite one.")
    turn = cmath.rect(1, angle)
    space = Affine(turn, turn * 1j, complex(*_checked(position)))
    try:
        return hulls_of(type(shape), VALUES_OF[type(shape)](shape), space)
    except BadValueError as error:
        raise ValueError(f"A physics query cannot use this shape. {error}.") from None

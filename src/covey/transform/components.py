"""The components. The kernels in core/ rely on the order of their fields."""

import math
from typing import TYPE_CHECKING, ClassVar

from covey import Component, f32, field
from covey.math import Quat, Vec2, Vec3

_PARTS_OF_TRANSLATION = {"x": ("translation", 0), "y": ("translation", 1), "z": ("translation", 2)}
_UP = Vec3(0.0, 1.0, 0.0)
# An axis points along z if its square has no more than this share in x and y. The rest is rounding.
_ALONG_Z = 1e-10


class GlobalTransform(Component):
    """A component with an entity's placement in the world, as of the last PostUpdate.

    The engine computes it from the Transforms of the entity and its ancestors, and undoes writes to
    it.

    It is an affine matrix, since a turned child of an unevenly scaled parent is sheared. The axes
    are its columns. `x`, `y` and `z` are the parts of `translation`.
    """

    _aliases: ClassVar[dict[str, tuple[str, int]]] = _PARTS_OF_TRANSLATION
    _is_derived: ClassVar[bool] = True  # Scenes leave it out.

    translation: Vec3 = Vec3()
    x_axis: Vec3 = Vec3(1.0, 0.0, 0.0)
    y_axis: Vec3 = Vec3(0.0, 1.0, 0.0)
    z_axis: Vec3 = Vec3(0.0, 0.0, 1.0)
    x: f32 = 0.0
    y: f32 = 0.0
    z: f32 = 0.0

    @property
    def position(self) -> Vec2:
        """The x and y of `translation`."""
        return Vec2(self.x, self.y)

    @property
    def angle(self) -> float:
        """The rotation about z in the world, in radians, measured as `Transform.angle` is."""
        up = self.y_axis
        if up.x * up.x + up.y * up.y > _ALONG_Z * up.length_squared():
            return math.atan2(0.0 - up.x, up.y)
        return self.x_axis.xy.angle()

    @property
    def scale(self) -> Vec3:
        """The lengths of the axes. If the entity is mirrored, that of x is negative."""
        x = self.x_axis.length()
        return Vec3(-x if self._is_mirrored() else x, self.y_axis.length(), self.z_axis.length())

    @property
    def rotation(self) -> Quat:
        """The rotation that goes with `scale`. Under shear it is only an approximation."""
        x, y, z = self.x_axis.normalize(), self.y_axis.normalize(), self.z_axis.normalize()
        # An axis that is scaled to nothing, as z may be in a 2D game, follows from the other two.
        if not x:
            x = y.cross(z)
        elif not y:
            y = z.cross(x)
        elif not z:
            z = x.cross(y)
        elif self._is_mirrored():
            x = -x
        return _rotation_onto(x, y, z)

    @property
    def forward(self) -> Vec3:
        """The direction in the world that the entity faces, which is its own -z."""
        return -self.z_axis.normalize()

    @property
    def right(self) -> Vec3:
        """The direction in the world of the entity's own +x."""
        return self.x_axis.normalize()

    @property
    def up(self) -> Vec3:
        """The direction in the world of the entity's own +y."""
        return self.y_axis.normalize()

    def transform_point(self, point: Vec3) -> Vec3:
        """Convert a point from the entity's own space to world space."""
        turned = self.x_axis * point.x + self.y_axis * point.y + self.z_axis * point.z
        return turned + self.translation

    def _is_mirrored(self) -> bool:
        return self.x_axis.dot(self.y_axis.cross(self.z_axis)) < 0.0


class Transform(Component, requires=(GlobalTransform,)):
    """A component with an entity's translation, rotation and scale, relative to its parent.

    The entity is scaled, then rotated, and then translated.

    `x`, `y` and `z` are the parts of `translation`, and `position` is x and y as a Vec2. `angle` is
    the turn about z in radians. All five can be assigned, and given by name.
    """

    _aliases: ClassVar[dict[str, tuple[str, int]]] = _PARTS_OF_TRANSLATION
    _keywords: ClassVar[tuple[str, ...]] = ("position", "angle")

    translation: Vec3 = Vec3()
    rotation: Quat = Quat()
    scale: Vec3 = Vec3(1.0, 1.0, 1.0)
    x: f32 = 0.0
    y: f32 = 0.0
    z: f32 = 0.0

    if TYPE_CHECKING:  # Type checkers take the constructor's keywords from the annotations.
        position: Vec2 = Vec2()
        angle: float = 0.0
    else:

        @property
        def position(self) -> Vec2:
            """The x and y of `translation`. Assigning it leaves z alone."""
            return Vec2(self.x, self.y)

        @position.setter
        def position(self, position: Vec2) -> None:
            if not isinstance(position, Vec2):
                raise TypeError(
                    "Transform.position takes a Vec2. Write Vec2(x, y), or assign a Vec3 to "
                    "Transform.translation."
                )
            self.x, self.y = position.x, position.y

        @property
        def angle(self) -> float:
            """The turn about z: radians anticlockwise, from -pi to pi.

            Assigning it turns the entity about its parent's z, so a flip or a tilt stays.
            """
            return _angle_of(self.rotation)

        @angle.setter
        def angle(self, radians: float) -> None:
            self.rotation = _with_angle(self.rotation, radians)

    @property
    def forward(self) -> Vec3:
        """The direction that the entity faces, which is its own -z, in its parent's space."""
        return self.rotation * Vec3(0.0, 0.0, -1.0)

    @property
    def right(self) -> Vec3:
        """The direction of the entity's own +x, in its parent's space."""
        return self.rotation * Vec3(1.0, 0.0, 0.0)

    @property
    def up(self) -> Vec3:
        """The direction of the entity's own +y, in its parent's space."""
        return self.rotation * Vec3(0.0, 1.0, 0.0)

    def look_at(self, target: Vec3, up: Vec3 = _UP) -> None:
        """Rotate to face a point in the parent's space. At that very point, nothing changes."""
        if target != self.translation:
            self.rotation = _facing(target - self.translation, up)

    def looking_at(self, target: Vec3, up: Vec3 = _UP) -> "Transform":
        """Return a copy that faces `target`: `Transform(y=2, z=5).looking_at(Vec3())`."""
        turned = Transform(self.translation, self.rotation, self.scale)
        turned.look_at(target, up)
        return turned


class Interpolated(Component, requires=(Transform,)):
    """A component that smooths the motion of an entity which moves in FixedUpdate.

    The entity is shown between its last two steps, by `Time.overstep`.

    Its GlobalTransform has the blend, and its Transform is left alone. A translation, rotation or
    scale that is written outside the steps shows at once.
    """

    _translation: Vec3 = field(default=Vec3(), transient=True)
    _rotation: Quat = field(default=Quat(), transient=True)
    _scale: Vec3 = field(default=Vec3(1.0, 1.0, 1.0), transient=True)
    # The Transform as the last step began, and as it ended.
    _translation_before: Vec3 = field(default=Vec3(), transient=True)
    _rotation_before: Quat = field(default=Quat(), transient=True)
    _scale_before: Vec3 = field(default=Vec3(1.0, 1.0, 1.0), transient=True)
    _translation_after: Vec3 = field(default=Vec3(), transient=True)
    _rotation_after: Quat = field(default=Quat(), transient=True)
    _scale_after: Vec3 = field(default=Vec3(1.0, 1.0, 1.0), transient=True)
    _is_blended: bool = field(default=False, transient=True)  # A step has begun, and no skip since.
    _is_moving: bool = field(default=False, transient=True)  # The blend depends on the time.

    @property
    def pose(self) -> tuple[Vec3, Quat, Vec3]:
        """The blended translation, rotation and scale, as of the last PostUpdate."""
        return self._translation, self._rotation, self._scale

    def skip(self) -> None:
        """Do not blend this step: call it in the step in which the entity teleports."""
        self._is_blended = False


def _angle_of(rotation: Quat) -> float:
    """It goes by the y axis, which a flip about y leaves alone; or by x, if y points along z."""
    x, y, z, w = rotation.x, rotation.y, rotation.z, rotation.w
    left, up = 2.0 * (w * z - x * y), (w * w - z * z) + (y * y - x * x)
    if left * left + up * up > _ALONG_Z:
        return math.atan2(left, up)
    return math.atan2(2.0 * (w * z + x * y), (w * w - z * z) - (y * y - x * x))


def _with_angle(rotation: Quat, radians: float) -> Quat:
    if rotation.x == 0.0 and rotation.y == 0.0:
        return Quat.from_rotation_z(radians)
    return (Quat.from_rotation_z(radians - _angle_of(rotation)) * rotation).normalize()


def _facing(direction: Vec3, up: Vec3) -> Quat:
    back = -direction.normalize()
    right = up.normalize().cross(back)
    if right.length() < 1e-6:  # Looking along `up`, any right will do. That of the world is best.
        right = Vec3(1.0, 0.0, 0.0) if abs(back.x) < 0.9 else Vec3(0.0, 0.0, 1.0)
    top = back.cross(right).normalize()
    return _rotation_onto(top.cross(back), top, back)


def _rotation_onto(x: Vec3, y: Vec3, z: Vec3) -> Quat:
    """Each case is the answer times one of its own parts. The largest part loses least."""
    trace = x.x + y.y + z.z
    if trace >= x.x and trace >= y.y and trace >= z.z:
        return Quat(y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + trace).normalize()
    if x.x >= y.y and x.x >= z.z:
        return Quat(1.0 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y).normalize()
    if y.y >= z.z:
        return Quat(x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z).normalize()
    return Quat(z.x + x.z, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x).normalize()

"""What surfaces are made of: glTF's metallic-roughness model."""

import enum
import math
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, ClassVar, TypeAlias

from covey.assets import Handle
from covey.math import Color, Vec2
from covey.plugin import wrong_type
from covey.render import Image
from covey.sprite import Filter

_WHITE, _BLACK, _ZERO, _ONE = Color(1, 1, 1), Color(0, 0, 0), Vec2(), Vec2(1, 1)
MAPS = ("color_map", "metallic_roughness_map", "normal_map", "occlusion_map", "emissive_map")


class AlphaMode(enum.Enum):
    """What a material's alpha means."""

    AUTO = 0
    """BLEND where the material's or the entity's colour has an alpha below 1, or else OPAQUE."""
    OPAQUE = 1
    """Nothing."""
    MASK = 2
    """Below `alpha_cutoff` there is a hole, also in the shadow."""
    BLEND = 3
    """How much it covers. Such entities are drawn from far to near, and cast no shadow."""


class Wrap(enum.Enum):
    """What a map shows beyond the uvs from 0 to 1."""

    REPEAT = 0
    MIRROR = 1
    CLAMP = 2


def _check(owner: object, name: str, value: Any) -> None:
    """A value must be of the kind of the field's default."""
    cls = type(owner)
    if name not in cls.__dataclass_fields__ or name[0] == "_":  # type: ignore[attr-defined]
        known = ", ".join(each for each in cls.__annotations__ if each[0] != "_")
        raise AttributeError(f"{cls.__name__} has no {name!r}. It has {known}.")
    label, kind = f"{cls.__name__}.{name}", type(getattr(cls, name, None))
    if name == "image" or name in MAPS:
        if not (
            isinstance(value, Handle) or (name in MAPS and isinstance(value, TextureMap | None))
        ):
            advice = "Get one from AssetServer.load, or from Assets[Image].add."
            raise wrong_type(label, "the handle of an image", value, advice)
    elif not isinstance(value, Real if kind is float else kind):
        raise wrong_type(label, f"a value of the type {kind.__name__}", value)
    parts = [value] if kind is float else value if kind in (Color, Vec2) else []
    if not all(map(math.isfinite, parts)):
        raise ValueError(f"{label} must be finite, not {value}.")


@dataclass(frozen=True)
class TextureMap:
    """An image, with how it is laid on a mesh. The uvs are scaled, then turned, then offset."""

    image: Handle[Image]
    _: KW_ONLY
    wrap_u: Wrap = Wrap.REPEAT
    wrap_v: Wrap = Wrap.REPEAT
    filter: Filter = Filter.LINEAR
    mipmaps: bool = True
    """Whether it is smoothed in the distance."""
    uv_set: int = 0
    """0 takes the mesh's `uvs`, and 1 its `second_uvs`."""
    scale: Vec2 = _ONE
    rotation: float = 0.0
    """In radians, as in glTF's KHR_texture_transform: the image turns clockwise."""
    offset: Vec2 = _ZERO

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            _check(self, name, value)
        if self.uv_set not in (0, 1):
            raise ValueError(f"TextureMap.uv_set is 0 or 1, not {self.uv_set}.")


Source: TypeAlias = Handle[Image] | TextureMap | None


@dataclass(eq=False)
class StandardMaterial:
    """A material for meshes. Assign its fields at any time, and all that use it change.

    Colours are sRGB. Each map multiplies the value that it is named after.
    """

    _edits: ClassVar[list[int]] = [0]  # to any material, so that a quiet frame looks at none
    _edited_at: ClassVar[int] = 0  # That count, after this one's last edit.

    color: Color = _WHITE
    _: KW_ONLY
    metallic: float = 0.0
    roughness: float = 0.5
    emissive: Color = _BLACK
    """The light that it gives off, which falls on nothing else."""
    emissive_strength: float = 1.0
    color_map: Source = None
    metallic_roughness_map: Source = None
    """Roughness in green, and metallic in blue."""
    normal_map: Source = None
    """In tangent space, with green up."""
    normal_scale: float = 1.0
    occlusion_map: Source = None
    """In red, how much ambient light arrives."""
    occlusion_strength: float = 1.0
    emissive_map: Source = None
    alpha_mode: AlphaMode = AlphaMode.AUTO
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    unlit: bool = False
    """It shows just its colour, whatever the lights, the exposure and the tone mapping."""

    def __setattr__(self, name: str, value: object) -> None:
        _check(self, name, value)
        self._edits[0] += 1
        self.__dict__.update({name: value, "_edited_at": self._edits[0]})

"""What is read of glTF's JSON, with the specification's defaults."""

from typing import Annotated, ClassVar, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field, structs

Index = Annotated[int, Meta(ge=0, lt=1 << 48)]
Real = Annotated[float, Meta(ge=-3e38, le=3e38)]
Size = Annotated[float, Meta(ge=0, le=3e38)]
Pair = tuple[Real, Real]
Triple = tuple[Real, Real, Real]
Quadruple = tuple[Real, Real, Real, Real]

SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"
SUPPORTED_EXTENSIONS = (
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    SPECULAR_GLOSSINESS,
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
)


class GltfElement(Struct, rename="camel", frozen=True, gc=False): ...


class Coded(GltfElement, frozen=True):
    """It has fields that hold one of a few numbers. A Literal would refuse 4.0 for 4."""

    codes: ClassVar[dict[str, tuple[int, ...]]] = {}

    def __post_init__(self) -> None:
        for name, allowed in self.codes.items():
            if (code := getattr(self, name)) not in allowed:
                key = next(f.encode_name for f in structs.fields(self) if f.name == name)
                raise ValueError(f"`{key}` is {code}, and not one of {allowed}")


class Named(GltfElement, kw_only=True, frozen=True):
    name: str | None = None


class GltfAsset(GltfElement, frozen=True):
    version: str
    min_version: str = "2.0"


class Preamble(GltfElement, frozen=True):
    """It says whether the rest can be read."""

    asset: GltfAsset | None = None
    extensions_used: tuple[str, ...] = ()
    extensions_required: tuple[str, ...] = ()


class Buffer(GltfElement, frozen=True):
    byte_length: Index
    uri: str | None = None


class BufferView(GltfElement, frozen=True):
    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Index = 0


class SparseValues(Coded, frozen=True):
    buffer_view: Index
    byte_offset: Index = 0


class SparseIndices(SparseValues, kw_only=True, frozen=True):
    codes = {"component_type": (5121, 5123, 5125)}

    component_type: int


class Sparse(GltfElement, frozen=True):
    count: Index
    indices: SparseIndices
    values: SparseValues


class Accessor(Coded, frozen=True):
    codes = {"component_type": (5120, 5121, 5122, 5123, 5125, 5126)}

    component_type: int
    count: Index
    type: str
    buffer_view: Index | None = None
    byte_offset: Index = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Primitive(Coded, frozen=True):
    codes = {"mode": (0, 1, 2, 3, 4, 5, 6)}

    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: int = 4
    targets: tuple[dict[str, Index], ...] = ()


class GltfMesh(Named, frozen=True):
    primitives: tuple[Primitive, ...]
    weights: tuple[Real, ...] = ()


class GltfImage(GltfElement, frozen=True):
    uri: str | None = None
    buffer_view: Index | None = None


class Sampler(Coded, frozen=True):
    codes = {
        "mag_filter": (9728, 9729),
        "min_filter": (9728, 9729, 9984, 9985, 9986, 9987),
        "wrap_s": (33071, 33648, 10497),
        "wrap_t": (33071, 33648, 10497),
    }

    mag_filter: int = 9729
    min_filter: int = 9987
    wrap_s: int = 10497
    wrap_t: int = 10497


class ImageChoice(GltfElement, frozen=True):
    source: Index | None = None


class TextureExtensions(GltfElement, frozen=True):
    webp: ImageChoice = field(default=ImageChoice(), name="EXT_texture_webp")


class GltfTexture(ImageChoice, frozen=True):
    sampler: Index | None = None
    extensions: TextureExtensions = TextureExtensions()


class TextureTransform(GltfElement, frozen=True):
    offset: Pair = (0, 0)
    rotation: Real = 0
    scale: Pair = (1, 1)
    tex_coord: Index | None = None


class TextureUseExtensions(GltfElement, frozen=True):
    transform: TextureTransform = field(default=TextureTransform(), name="KHR_texture_transform")


class TextureUse(GltfElement, frozen=True):
    index: Index
    tex_coord: Index = 0
    scale: Real = 1
    strength: Real = 1
    extensions: TextureUseExtensions = TextureUseExtensions()


class MetallicRoughness(GltfElement, frozen=True):
    base_color_factor: Quadruple = (1, 1, 1, 1)
    base_color_texture: TextureUse | None = None
    metallic_factor: Real = 1
    roughness_factor: Real = 1
    metallic_roughness_texture: TextureUse | None = None


class SpecularGlossiness(GltfElement, frozen=True):
    diffuse_factor: Quadruple = (1, 1, 1, 1)
    diffuse_texture: TextureUse | None = None
    specular_factor: Triple = (1, 1, 1)
    glossiness_factor: Real = 1
    specular_glossiness_texture: TextureUse | None = None


class Glow(GltfElement, frozen=True):
    emissive_strength: Size = 1


class MaterialExtensions(GltfElement, frozen=True):
    unlit: GltfElement | None = field(default=None, name="KHR_materials_unlit")
    glow: Glow = field(default=Glow(), name="KHR_materials_emissive_strength")
    specular_glossiness: SpecularGlossiness | UnsetType = field(
        default=UNSET, name=SPECULAR_GLOSSINESS
    )


class GltfMaterial(Named, frozen=True):
    pbr_metallic_roughness: MetallicRoughness = MetallicRoughness()
    normal_texture: TextureUse | None = None
    occlusion_texture: TextureUse | None = None
    emissive_texture: TextureUse | None = None
    emissive_factor: Triple = (0, 0, 0)
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: Real = 0.5
    double_sided: bool = False
    extensions: MaterialExtensions = MaterialExtensions()


class Perspective(GltfElement, frozen=True):
    yfov: Size
    znear: Size
    zfar: Size | None = None


class Orthographic(GltfElement, frozen=True):
    ymag: Real
    znear: Size
    zfar: Size


class GltfCamera(GltfElement, frozen=True):
    type: Literal["perspective", "orthographic"]
    perspective: Perspective | None = None
    orthographic: Orthographic | None = None


class Cone(GltfElement, frozen=True):
    inner_cone_angle: Size = 0
    outer_cone_angle: Size = 0.7853981633974483


class Light(GltfElement, frozen=True):
    type: Literal["directional", "point", "spot"]
    color: Triple = (1, 1, 1)
    intensity: Size = 1
    range: Size = 0
    spot: Cone = Cone()


class GltfLighting(GltfElement, frozen=True):
    """The file has the list, and a node the choice."""

    lights: tuple[Light, ...] = ()
    light: Index | None = None


class LightExtensions(GltfElement, frozen=True):
    lighting: GltfLighting = field(default=GltfLighting(), name="KHR_lights_punctual")


class Node(Named, frozen=True):
    children: tuple[Index, ...] = ()
    matrix: Annotated[tuple[Real, ...], Meta(min_length=16, max_length=16)] | None = None
    translation: Triple | None = None
    rotation: Quadruple | None = None
    scale: Triple | None = None
    mesh: Index | None = None
    skin: Index | None = None
    weights: tuple[Real, ...] = ()
    camera: Index | None = None
    extensions: LightExtensions = LightExtensions()


class GltfSkin(GltfElement, frozen=True):
    joints: tuple[Index, ...]
    inverse_bind_matrices: Index | None = None


class GltfScene(Named, frozen=True):
    nodes: tuple[Index, ...] = ()


class GltfTarget(GltfElement, frozen=True):
    path: str
    node: Index | None = None


class GltfChannel(GltfElement, frozen=True):
    sampler: Index
    target: GltfTarget


class Curve(GltfElement, frozen=True):
    input: Index
    output: Index
    interpolation: Literal["STEP", "LINEAR", "CUBICSPLINE"] = "LINEAR"


class GltfAnimation(Named, frozen=True):
    channels: tuple[GltfChannel, ...] = ()
    samplers: tuple[Curve, ...] = ()


class GltfDocument(Preamble, frozen=True):
    scene: Index | None = None
    scenes: tuple[GltfScene, ...] = ()
    nodes: tuple[Node, ...] = ()
    meshes: tuple[GltfMesh, ...] = ()
    skins: tuple[GltfSkin, ...] = ()
    cameras: tuple[GltfCamera, ...] = ()
    animations: tuple[GltfAnimation, ...] = ()
    materials: tuple[GltfMaterial, ...] = ()
    textures: tuple[GltfTexture, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    images: tuple[GltfImage, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    extensions: LightExtensions = LightExtensions()

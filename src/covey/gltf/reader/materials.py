"""Materials and their images, as parts of the file."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from covey.assets import Handle
from covey.gltf.reader import schema
from covey.gltf.reader.container import AGAIN
from covey.gltf.reader.file import File, pick
from covey.gltf.reader.specular_glossiness import (
    average_of,
    convert,
    convert_images,
    is_dielectric,
    shape_for,
)
from covey.math import Color, Vec2
from covey.mesh import AlphaMode, StandardMaterial, TextureMap, Wrap
from covey.render import Image
from covey.render.drawing import decode_texture
from covey.sprite import Filter

_WRAPS = {10497: Wrap.REPEAT, 33648: Wrap.MIRROR, 33071: Wrap.CLAMP}
_NEAREST, _LINEAR = 9728, 9729


def color_of(light: tuple[float, ...]) -> Color:
    """glTF's factors are in linear light."""
    parts = [12.92 * max(x, 0) if x <= 0.0031308 else 1.055 * x ** (1 / 2.4) - 0.055 for x in light]
    return Color(*(round(each, 12) for each in parts[:3]), *light[3:])


class _Surface(NamedTuple):
    color: Color
    metallic: float
    roughness: float
    color_map: TextureMap | None
    metallic_roughness_map: TextureMap | None


class Materials:
    def __init__(self, file: File) -> None:
        self._file = file
        self._images: dict[int, Handle[Image]] = {}
        self._decoded: dict[Handle[Image], Image] = {}
        self._converted: dict[schema.SpecularGlossiness, _Surface] = {}
        self._default: Handle[StandardMaterial] | None = None
        self._handles = [
            file.context.add(f"Material{index}", self._material(each, f"materials[{index}]"))
            for index, each in enumerate(file.document.materials)
        ]

    def handle(self, index: int | None, place: str) -> Handle[StandardMaterial]:
        if index is not None:
            return pick(self._handles, index, "materials", place)
        if self._default is None:
            material = self._material(schema.GltfMaterial(), place)
            self._default = self._file.context.add("DefaultMaterial", material)
        return self._default

    def _material(self, given: schema.GltfMaterial, place: str) -> StandardMaterial:
        surface = self._surface(given, place)
        return StandardMaterial(
            surface.color,
            metallic=surface.metallic,
            roughness=surface.roughness,
            emissive=color_of(given.emissive_factor),
            emissive_strength=given.extensions.glow.emissive_strength,
            color_map=surface.color_map,
            metallic_roughness_map=surface.metallic_roughness_map,
            normal_map=self._map(given.normal_texture, place),
            normal_scale=given.normal_texture.scale if given.normal_texture else 1.0,
            occlusion_map=self._map(given.occlusion_texture, place),
            occlusion_strength=given.occlusion_texture.strength if given.occlusion_texture else 1.0,
            emissive_map=self._map(given.emissive_texture, place),
            alpha_mode=AlphaMode[given.alpha_mode],
            alpha_cutoff=given.alpha_cutoff,
            double_sided=given.double_sided,
            unlit=given.extensions.unlit is not None,
        )

    def _surface(self, material: schema.GltfMaterial, place: str) -> _Surface:
        own, given = material.pbr_metallic_roughness, material.extensions.specular_glossiness
        if not given or self._is_fallback(own, given):
            return _Surface(
                color_of(own.base_color_factor),
                own.metallic_factor,
                own.roughness_factor,
                self._map(own.base_color_texture, place),
                self._map(own.metallic_roughness_texture, place),
            )
        if material.extensions.unlit is not None:
            color_map = self._map(given.diffuse_texture, place)
            return _Surface(color_of(given.diffuse_factor), 0, 1, color_map, None)
        if given not in self._converted:
            self._converted[given] = self._convert(given, place)
        return self._converted[given]

    def _is_fallback(self, own: schema.MetallicRoughness, given: schema.SpecularGlossiness) -> bool:
        """Whether the file offers `own` in its place. One without its colour is a mere stub."""
        if schema.SPECULAR_GLOSSINESS in self._file.document.extensions_required:
            return False
        is_tinted = own.base_color_factor != (1, 1, 1, 1)
        return own.base_color_texture is not None or (is_tinted and given.diffuse_texture is None)

    def _convert(self, given: schema.SpecularGlossiness, place: str) -> _Surface:
        diffuse = np.clip(given.diffuse_factor, 0, 1)
        specular = np.clip([*given.specular_factor, given.glossiness_factor], 0, 1)
        diffuse_map = self._map(given.diffuse_texture, place)
        specular_map = self._map(given.specular_glossiness_texture, place)
        if diffuse_map and specular_map and _layout_of(diffuse_map) != _layout_of(specular_map):
            self._file.warn(
                f"{place} uses only the average of its specular-glossiness texture, since that is "
                "laid otherwise than the diffuse one. Give both the same UV map and transform."
            )
            specular, specular_map = specular * average_of(self._decoded[specular_map.image]), None
        laid = diffuse_map or specular_map
        if laid is None or (specular_map is None and is_dielectric(specular)):
            base, metallic, roughness = convert(diffuse, specular)
            color = color_of((*base.tolist(), float(diffuse[3])))
            return _Surface(color, float(metallic), float(roughness), diffuse_map, None)
        images = [
            self._decoded[each.image] if each else None for each in (diffuse_map, specular_map)
        ]
        height, width = shape_for(images)
        self._file.allowed.pixels.spend(2 * width * height, f"the converted textures of {place}")
        colors, surfaces = convert_images(images[0], diffuse, images[1], specular)
        add, number = self._file.context.add, len(self._converted)
        return _Surface(
            Color.WHITE,
            1,
            1,
            replace(laid, image=add(f"ConvertedColor{number}", colors)),
            replace(laid, image=add(f"ConvertedMetallicRoughness{number}", surfaces)),
        )

    def _map(self, use: schema.TextureUse | None, place: str) -> TextureMap | None:
        if use is None:
            return None
        document, own = self._file.document, f"textures[{use.index}]"
        texture = pick(document.textures, use.index, "textures", place)
        webp, transform = texture.extensions.webp, use.extensions.transform
        source = texture.source if webp.source is None else webp.source
        if source is None:
            self._file.warn(f"{own} is left out, since it has no PNG, JPEG or WebP image.")
            return None
        uv_set = use.tex_coord if transform.tex_coord is None else transform.tex_coord
        if uv_set > 1:
            self._file.warn(
                f"{own} is left out, since it is laid by TEXCOORD_{uv_set}. "
                "Use one of the first two UV maps."
            )
            return None
        sampler = schema.Sampler()
        if texture.sampler is not None:
            sampler = pick(document.samplers, texture.sampler, "samplers", own)
        return TextureMap(
            self._image(source, own),
            wrap_u=_WRAPS[sampler.wrap_s],
            wrap_v=_WRAPS[sampler.wrap_t],
            filter=Filter.NEAREST if sampler.mag_filter == _NEAREST else Filter.LINEAR,
            mipmaps=sampler.min_filter not in (_NEAREST, _LINEAR),
            uv_set=uv_set,
            scale=Vec2(*transform.scale),
            rotation=transform.rotation,
            offset=Vec2(*transform.offset),
        )

    def _image(self, index: int, place: str) -> Handle[Image]:
        if index not in self._images:
            given = pick(self._file.document.images, index, "images", place)
            image = _read_image(self._file, given, f"images[{index}]")
            self._images[index] = self._file.context.add(f"Image{index}", image)
            self._decoded[self._images[index]] = image
        return self._images[index]


def _layout_of(laid: TextureMap) -> tuple[int, Vec2, float, Vec2]:
    return laid.uv_set, laid.scale, laid.rotation, laid.offset


def _read_image(file: File, given: schema.GltfImage, place: str) -> Image:
    def check(width: int, height: int) -> None:
        file.allowed.pixels.spend(width * height, "that one")

    if given.uri is not None:
        data = file.fetch(given.uri, place)
        if given.uri[:5].lower() != "data:":
            place = repr(given.uri)
    elif given.buffer_view is not None:
        view, _ = file.view(given.buffer_view, place)
        file.allowed.bytes.spend(len(view), place)
        data = bytes(view)
    else:
        raise ValueError(f"{place} has neither a URI nor a buffer view. {AGAIN}")
    try:
        image = decode_texture(data, check)  # glTF says to ignore how EXIF would turn it.
    except ValueError as error:
        raise ValueError(f"Its texture {place} cannot be read. {error}") from error
    return image

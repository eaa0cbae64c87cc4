"""Materials on the GPU."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from covey.assets import AssetServer
from covey.mesh.drawing.mipmaps import MapUsage, Mipmaps, sampler
from covey.mesh.drawing.pipelines import material_layout
from covey.mesh.material import MAPS, AlphaMode, StandardMaterial, TextureMap, Wrap
from covey.render import Image
from covey.render.drawing import (
    ErrorReporter,
    RenderAssets,
    StillLoading,
    Textures,
    Undrawable,
    bind_group,
    blank_texture,
    linear,
    per_device,
    shared_gpu,
)
from covey.sprite import Filter

if TYPE_CHECKING:
    import wgpu

_FLOATS = 16 + 8 * len(MAPS)  # `struct Material` in surfaces.wgsl


class GpuStandardMaterial:
    def __init__(
        self,
        material: StandardMaterial,
        views: dict[str, wgpu.GPUTextureView],
        *,
        has_failed: bool = False,
        is_premultiplied: bool = False,
    ) -> None:
        self.material, self.has_maps = material, bool(views)
        self._structure = _structure_of(material)
        self._flags = has_failed, is_premultiplied
        usage: Any = "UNIFORM|COPY_DST"
        self._buffer = shared_gpu().device.create_buffer(size=4 * _FLOATS, usage=usage)
        resources: list[object] = [self._buffer]
        for name, each in zip(MAPS, _maps_of(material), strict=True):
            if each is None:
                resources += (
                    blank_texture(),
                    sampler(Wrap.REPEAT, Wrap.REPEAT, Filter.LINEAR, False),
                )
            else:
                resources += views[name], sampler(*_sampling_of(each))
        self.group = bind_group(material_layout(), *resources)
        self.follow()

    def follow(self) -> bool:
        """Send the material's values. False if it has changed in more than those."""
        material = self.material
        if _structure_of(material) != self._structure:
            return False
        emissive = [part * material.emissive_strength for part in linear(material.emissive)[:3]]
        values = [*linear(material.color), *emissive, material.alpha_cutoff]
        values += material.metallic, material.roughness, material.normal_scale
        values += material.occlusion_strength, *self._flags, 0, 0
        for each in _maps_of(material):
            values += [0] * 8 if each is None else _mapping(each)
        data = np.clip(np.array(values, np.float64), -1e18, 1e18).astype(np.float32)
        shared_gpu().queue.write_buffer(self._buffer, 0, data)
        return True


class GpuStandardMaterials(RenderAssets[GpuStandardMaterial | None]):
    """By the id of a StandardMaterial. It is None while that or one of its maps is loading."""

    def __init__(self, server: AssetServer, errors: ErrorReporter, textures: Textures) -> None:
        super().__init__(server, errors, textures)
        self[0] = GpuStandardMaterial(StandardMaterial(), {})
        self._images = textures
        self._mipmaps = Mipmaps()
        self._materials: dict[int, StandardMaterial] = {}
        self._edits = StandardMaterial._edits[0]
        self.revision = 0
        """It rises when a material's values have been sent."""

    def outdated(self) -> list[int]:
        """This also sends the values of the materials that were edited."""
        keys = super().outdated()
        since, self._edits = self._edits, StandardMaterial._edits[0]
        for key, material in self._materials.items() if since != self._edits else ():
            if material._edited_at > since:
                self.revision += 1
                surface = self[key]
                if surface is None or surface.material is not material or not surface.follow():
                    keys.append(key)
        return keys

    def forget(self, key: int) -> None:
        super().forget(key)
        self._materials.pop(key, None)

    def __missing__(self, key: int) -> GpuStandardMaterial | None:
        surface = None
        try:
            material = self._materials[key] = self.asset(key, key, StandardMaterial)
            surface = self._surface_of(key, material)
        except StillLoading:
            pass
        except Undrawable as problem:
            self.report(problem)
            surface = checkered()
        self[key] = surface
        return surface

    def _surface_of(self, key: int, material: StandardMaterial) -> GpuStandardMaterial:
        views, is_premultiplied = {}, False
        for name, each in zip(MAPS, _maps_of(material), strict=True):
            if each is None:
                continue
            image = self.asset(key, each.image.id, Image)
            if (texture := self._images.find(image)) is not None and texture.is_target:
                views[name] = texture.view
                is_premultiplied |= name == "color_map"
            else:
                views[name] = self._mipmaps.view(image, _usage_of(name, material))
        return GpuStandardMaterial(material, views, is_premultiplied=is_premultiplied)


@per_device
def checkered() -> GpuStandardMaterial:
    return GpuStandardMaterial(StandardMaterial(unlit=True, double_sided=True), {}, has_failed=True)


def _maps_of(material: StandardMaterial) -> list[TextureMap | None]:
    given = (getattr(material, name) for name in MAPS)
    return [each if isinstance(each, TextureMap | None) else TextureMap(each) for each in given]


def _sampling_of(each: TextureMap) -> tuple[Wrap, Wrap, Filter, bool]:
    return each.wrap_u, each.wrap_v, each.filter, each.mipmaps


def _structure_of(material: StandardMaterial) -> tuple[object, ...]:
    """All that decides its bindings and its pipelines."""
    maps = [each and (each.image.id, _sampling_of(each)) for each in _maps_of(material)]
    return maps, material.alpha_mode, material.color.a < 1, material.double_sided, material.unlit


def _usage_of(name: str, material: StandardMaterial) -> MapUsage:
    if name == "color_map" and material.alpha_mode in (AlphaMode.MASK, AlphaMode.BLEND):
        return MapUsage.SEE_THROUGH
    return MapUsage.COLOR if name in ("color_map", "emissive_map") else MapUsage.NUMBERS


def _mapping(each: TextureMap) -> list[float]:
    cosine, sine, (x, y) = math.cos(each.rotation), math.sin(each.rotation), each.scale
    return [cosine * x, -sine * x, sine * y, cosine * y, *each.offset, each.uv_set, 1]

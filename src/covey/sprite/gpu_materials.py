"""Materials on the GPU. A style has the number of one; 0 is none."""

from __future__ import annotations

import itertools
import struct
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from covey.assets import AssetServer, Handle
from covey.math import Color, Quat, Vec2, Vec3
from covey.plugin import did_you_mean
from covey.render import Image
from covey.render.drawing import (
    ErrorReporter,
    RenderAssets,
    StillLoading,
    Texture,
    Textures,
    Undrawable,
    bind_group,
    linear,
    per_device,
    shared_gpu,
)
from covey.sprite.declarations import Declarations
from covey.sprite.material import Material
from covey.sprite.quads import CONSTANTS
from covey.sprite.shader import Shader, ShaderProgram

if TYPE_CHECKING:
    import wgpu

_TOO_MANY = CONSTANTS["MOST_PAGES"]  # A style has as many bits for this as for its page.


@dataclass(eq=False)
class GpuMaterial:
    """With no program, it draws the placeholder."""

    key: int
    material: Material | None = None
    revision: int = 0
    is_loading: bool = False
    program: ShaderProgram | None = None
    textures: tuple[Texture, ...] = ()
    values: wgpu.GPUBuffer | None = None
    group: wgpu.GPUBindGroup | None = None


class GpuMaterials(RenderAssets[int]):
    def __init__(self, server: AssetServer, errors: ErrorReporter, textures: Textures) -> None:
        super().__init__(server, errors, textures)
        self.by_number: dict[int, GpuMaterial] = {}
        self._images = textures
        self._vacant: list[int] = []
        self[0] = 0

    def __missing__(self, key: int) -> int:
        number = self._vacant.pop() if self._vacant else len(self)
        if number >= _TOO_MANY:
            self.errors.report(f"At most {_TOO_MANY - 1} materials can be in use. Share some.")
            self.by_number[_TOO_MANY] = GpuMaterial(0)
            return _TOO_MANY
        self[key], self.by_number[number] = number, GpuMaterial(key)
        self._prepare(self.by_number[number])
        return number

    def forget(self, key: int) -> None:
        if key in self:
            del self.by_number[self[key]]
            self._vacant.append(self[key])
        super().forget(key)

    def follow_values(self) -> None:
        for prepared in self.by_number.values():
            if prepared.material is not None and prepared.material._revision != prepared.revision:
                self._prepare(prepared)

    def _prepare(self, prepared: GpuMaterial) -> None:
        key, gpu = prepared.key, shared_gpu()
        prepared.program, prepared.is_loading = None, False
        try:
            material = prepared.material = self.asset(key, key, Material)
            prepared.revision = material._revision
            shader = self.asset(key, material.shader.id, Shader)
            program = _program_of(shader)
            packed = _packed(material, shader._declared)
            images = [_image_for(material, name) for name in shader._declared.textures]
            textures = tuple(self._images.upload(self.asset(key, n, Image)) for n in images)
        except StillLoading:
            prepared.is_loading = True
            return
        except Undrawable as problem:
            self.report(problem)
            return
        if prepared.values is None or textures != prepared.textures:
            usage: Any = "UNIFORM|COPY_DST"
            prepared.values = gpu.device.create_buffer(size=len(packed), usage=usage)
            views = [texture.view for texture in textures]
            prepared.group = bind_group(program.layout, prepared.values, *_samplers(), *views)
        gpu.queue.write_buffer(prepared.values, 0, packed)
        prepared.program, prepared.textures = program, textures


@per_device
def _samplers() -> list[wgpu.GPUSampler]:
    repeat = {"address_mode_u": "repeat", "address_mode_v": "repeat"}
    make: Any = shared_gpu().device.create_sampler
    return [make(min_filter=each, mag_filter=each, **repeat) for each in ("linear", "nearest")]


def _program_of(shader: Shader) -> ShaderProgram:
    """A shader that was made while the device was lost has not been checked yet."""
    try:
        return shader._program()
    except ValueError as error:
        if shared_gpu().is_lost():
            raise
        raise Undrawable(str(error)) from None


def _image_for(material: Material, name: str) -> int:
    image = material._values.get(name)
    if not isinstance(image, Handle):
        raise Undrawable(
            f"{material.shader} has the texture {name}. Give its material {name}=, with the handle "
            "of an image."
        )
    return image.id


def _packed(material: Material, declared: Declarations) -> bytearray:
    packed = bytearray(declared.size)
    for name, given in material._values.items():
        if name in declared.textures:
            continue
        if (value := declared.values.get(name)) is None:
            known = itertools.chain(declared.values, declared.textures)
            raise Undrawable(
                f"A material gives {name}, which {material.shader} does not declare."
                f"{did_you_mean(name, list(known)) or ' Add it to its struct Material.'}"
            )
        parts: tuple[object, ...] = given if isinstance(given, tuple) else (given,)
        if isinstance(given, Color):
            parts = linear(given)[: max(value.parts, 3)]
        elif isinstance(given, Vec2 | Vec3 | Quat):
            parts = tuple(given)
        try:
            struct.pack_into(f"{value.parts}{value.code}", packed, value.offset, *parts)
        except (struct.error, OverflowError):
            raise Undrawable(
                f"{name} is a {value.type} in {material.shader}, and a material gives it a value "
                f"of {type(given).__name__} that does not fit that."
            ) from None
    return packed

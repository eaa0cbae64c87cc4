"""The WGSL of a material."""

from __future__ import annotations

import contextlib
import re
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from covey.assets import LoadContext
from covey.assets.text_files import decode_text
from covey.render import GpuError
from covey.render.drawing import FORMAT, group_layout, on_any_device, per_device, shared_gpu
from covey.sprite import pipelines
from covey.sprite.declarations import Declarations, read_declarations

if TYPE_CHECKING:
    import wgpu


class Shader:
    """WGSL with a function `fn fragment(in: Fragment) -> vec4f`, which colours a sprite.

    Raises ValueError if it does not compile. That takes a graphics device to find out.
    """

    def __init__(self, source: str) -> None:
        if not isinstance(source, str):
            raise TypeError(f"Shader takes WGSL as a str, not {type(source).__name__}.")
        self._declared = read_declarations(source.replace("\r\n", "\n").replace("\r", "\n"))
        # With no device nothing will be drawn, and the game can run headless.
        with contextlib.suppress(GpuError):
            on_any_device(self._program)

    def _program(self) -> ShaderProgram:
        """It is compiled once for each device."""
        programs = _programs()
        if self not in programs:
            programs[self] = ShaderProgram(self._declared)
        return programs[self]


class ShaderProgram:
    """A shader on the device. Raises ValueError if it does not compile."""

    def __init__(self, declared: Declarations) -> None:
        import wgpu

        self._pipelines: dict[str, wgpu.GPURenderPipeline] = {}
        code = [declared.code, pipelines.wgsl("material"), pipelines.quads_source()]
        bindings: list[Any] = [{"buffer": {"type": "uniform"}}, {"sampler": {}}, {"sampler": {}}]
        try:
            self._module = shared_gpu().device.create_shader_module(code="\n".join(code))
            self.layout = group_layout(
                "FRAGMENT", *bindings, *[{"texture": {}} for _ in declared.textures]
            )
            self.pipeline(FORMAT)
        except wgpu.GPUError as error:
            raise ValueError(f"The shader does not compile. {_cause_of(error)}") from None

    def pipeline(self, format: str) -> wgpu.GPURenderPipeline:
        if format not in self._pipelines:
            made = pipelines.make_pipeline(self._module, "covey_material", format, self.layout)
            self._pipelines[format] = made
        return self._pipelines[format]


@per_device
def _programs() -> WeakKeyDictionary[Shader, ShaderProgram]:
    return WeakKeyDictionary()


class ShaderLoader:
    kind: type[Shader] = Shader
    extensions: tuple[str, ...] = ("wgsl",)

    def load(self, data: bytes, context: LoadContext) -> Shader:
        return Shader(decode_text(data))


def _cause_of(error: Exception) -> str:
    """The compiler's own words, without those of the layers above it."""
    text = re.sub(r"(?s)\A.*?In wgpu\w+\s*(Shader '' |Shader )?", "", str(error))
    text = text.partition("\n\n\n")[0].strip()
    if "fragment(Fragment(" in text:
        return "Its function must begin `fn fragment(in: Fragment) -> vec4f`."
    return text[:1].upper() + text[1:]

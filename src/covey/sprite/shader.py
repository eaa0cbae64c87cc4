"""The WGSL of a material."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from covey.assets.text_files import decode_text
from covey.render.gpu import GpuError, shared_gpu
from covey.render.textures import FORMAT
from covey.sprite import pipelines
from covey.sprite.declarations import read_declarations

if TYPE_CHECKING:
    import wgpu

    from covey.assets import LoadContext


class Shader:
    """WGSL with a function `fn fragment(in: Fragment) -> vec4f`, which colours a sprite.

    Raises ValueError if it does not compile. That takes a graphics device to find out.
    """

    def __init__(self, source: str) -> None:
        if not isinstance(source, str):
            raise TypeError(f"Shader takes WGSL as a str, not {type(source).__name__}.")
        self._declared = read_declarations(source.replace("\r\n", "\n").replace("\r", "\n"))
        self._pipelines: dict[str, wgpu.GPURenderPipeline] = {}
        try:
            device = shared_gpu().device
        except GpuError:  # Nothing will be drawn, and the game can run headless.
            return
        import wgpu

        code = [self._declared.code, pipelines.wgsl("material"), pipelines.quads_source()]
        bindings: list[Any] = [{"buffer": {"type": "uniform"}}, {"sampler": {}}, {"sampler": {}}]
        try:
            self._module = device.create_shader_module(code="\n".join(code))
            self._layout = pipelines.group_layout(
                "FRAGMENT", *bindings, *[{"texture": {}} for _ in self._declared.textures]
            )
            self._pipeline(FORMAT)
        except wgpu.GPUError as error:
            raise ValueError(f"The shader does not compile. {_cause_of(error)}") from None

    def _pipeline(self, format: str) -> wgpu.GPURenderPipeline:
        if format not in self._pipelines:
            made = pipelines.make_pipeline(self._module, "covey_material", format, self._layout)
            self._pipelines[format] = made
        return self._pipelines[format]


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

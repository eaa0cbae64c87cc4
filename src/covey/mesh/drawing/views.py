"""What one 3D view has on the GPU. While nothing changes, it keeps its lists and its shadows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from covey.mesh._instances import MeshBatch, MeshDrawList
from covey.mesh.camera import ToneMapping
from covey.mesh.drawing import cascades, limits
from covey.mesh.drawing.lights import GpuLight, Lights
from covey.mesh.drawing.pairs import MeshMaterialPairs, Runs
from covey.mesh.drawing.pipelines import shadows_layout, view_layout
from covey.mesh.drawing.targets import MeshTarget, ShadowMaps, comparer
from covey.mesh.projection import Projection3D
from covey.render import RenderFrame, View
from covey.render.drawing import ErrorReporter, GpuCopy, bind_group, shared_gpu

if TYPE_CHECKING:
    import wgpu

# In floats, of `struct View` in vertices.wgsl:
_FIRST_MAP, _MAP_SIZE, _LIGHT_SIZE = 32, 20, 16
_FIRST_LIGHT = _FIRST_MAP + _MAP_SIZE * limits.MOST_MAPS


class ViewSettings(NamedTuple):
    """What a camera has beyond its projection."""

    layers: int
    exposure: float
    tone_mapping: ToneMapping
    samples: int


class MeshView:
    def __init__(
        self, batch: MeshBatch, pairs: MeshMaterialPairs, lights: Lights, errors: ErrorReporter
    ) -> None:
        self.runs: Runs = []
        self.casting: dict[bool, list[Runs]] = {}
        """By whether it is for suns, what each shadow map shows."""
        self._batch, self._pairs, self._lights, self._errors = batch, pairs, lights, errors
        self._draw_list = MeshDrawList(batch)
        self._instances = GpuCopy(self._draw_list.instances, errors)
        self._values = np.zeros(_FIRST_LIGHT + _LIGHT_SIZE * limits.MOST_LIGHTS, np.float32)
        usage: Any = "UNIFORM|COPY_DST"
        self._uniform = shared_gpu().device.create_buffer(size=self._values.nbytes, usage=usage)
        self._maps = {True: ShadowMaps(limits.SUN_SIDE), False: ShadowMaps(limits.LAMP_SIDE)}
        self._target: MeshTarget | None = None
        self._bound: tuple[object, ...] = ()
        self._basis: tuple[object, ...] = ()

    def draw(
        self,
        view: View,
        projection: Projection3D,
        settings: ViewSettings,
        shared: tuple[wgpu.GPUBuffer, ...],
    ) -> None:
        frame, basis = view.frame, (self._batch.revision, projection, settings)
        if basis != self._basis:
            self._basis = ()
            self._list(projection, settings)
            if self.runs:
                self._bind(shared)
                self._draw_shadows(frame)
            self._basis = basis
        if not self.runs:
            return
        target, wanted = self._target, (view.viewport[2:], settings.samples)
        if target is None or (target.size, target.samples) != wanted:
            target = self._target = MeshTarget(*wanted)
        drawing = target.begin_pass(frame.encoder)
        drawing.set_bind_group(3, self._shadows)
        self._fill(drawing, frame, self.runs, settings.samples, culls=True)
        target.lay_over(view)
        frame.draw_calls += 1

    def _list(self, camera: Projection3D, settings: ViewSettings) -> None:
        lamps = self._lights.seen_by(camera, settings.layers)
        shadowed = self._shadowed(lamps)
        matrix, origin = camera.clip_from_world(), tuple(camera.origin)
        sight = settings.layers, origin, tuple(camera.forward), bool(shadowed)
        self.runs, self.casting = self._draw_list.see(matrix, *sight), {True: [], False: []}
        if not self.runs:
            return
        world_from_offset = np.identity(4)
        world_from_offset[:3, 3] = origin
        ambient = self._lights.ambient(settings.layers)
        head = (matrix @ world_from_offset).T.ravel().tolist()
        head += *origin, settings.exposure, *-camera.forward, camera.orthographic
        head += *ambient[:3], settings.tone_mapping.value, *ambient[3:], len(lamps)
        measures = cascades.Measures(*self._draw_list.measures())
        lights: list[float] = []
        count = 0
        for at, lamp in enumerate(lamps):
            maps = cascades.of_light(lamp, camera, measures) if at in shadowed else []
            layers = self.casting[lamp.is_sun]
            before = len(layers)
            for number, (matrix, texel) in enumerate(maps, count):
                runs = self._draw_list.shade(matrix, number)
                head += (matrix @ world_from_offset).T.ravel().tolist()
                head += texel, len(layers) if runs else -1, 0, 0
                layers += [runs] if runs else []
            lights += lamp.values(camera.origin, count, len(maps) * (len(layers) > before))
            count += len(maps)
        end = _FIRST_LIGHT + len(lights)
        with np.errstate(over="ignore"):
            self._values[: len(head)], self._values[_FIRST_LIGHT:end] = head, lights
        shared_gpu().queue.write_buffer(self._uniform, 0, self._values[:end])

    def _shadowed(self, lamps: list[GpuLight]) -> list[int]:
        """The places in the list of those that get shadow maps."""
        places: list[int] = []
        for is_sun, most, kinds, which in (
            (True, limits.MOST_SHADOWED_SUNS, "directional", "first"),
            (False, limits.MOST_SHADOWED_LAMPS, "point and spot", "nearest"),
        ):
            asking = [at for at, lamp in enumerate(lamps) if lamp.shadows and lamp.is_sun == is_sun]
            places += asking[:most]
            if len(asking) > most:
                self._errors.report(
                    f"Only the {which} {most} {kinds} lights in a camera's view cast shadows. "
                    "Give the others shadows=False."
                )
        return places

    def _bind(self, shared: tuple[wgpu.GPUBuffer, ...]) -> None:
        self._listed = self._instances.update()
        for is_sun, maps in self._maps.items():
            maps.fit(len(self.casting[is_sun]))
        views = self._maps[True].view, self._maps[False].view
        if (shared, views) != self._bound:
            self._group = bind_group(view_layout(), self._uniform, *shared)
            self._shadows = bind_group(shadows_layout(), *views, comparer())
            self._bound = shared, views

    def _draw_shadows(self, frame: RenderFrame) -> None:
        """A lamp sees no backs, so that it can shine out of a bulb."""
        for is_sun, layers in self.casting.items():
            for layer, runs in enumerate(layers):
                drawing = self._maps[is_sun].begin_pass(frame.encoder, layer)
                self._fill(drawing, frame, runs, 0, culls=not is_sun)

    def _fill(
        self,
        drawing: wgpu.GPURenderPassEncoder,
        frame: RenderFrame,
        runs: Runs,
        samples: int,
        culls: bool,
    ) -> None:
        try:
            drawing.set_bind_group(0, self._group)
            drawing.set_vertex_buffer(1, self._listed)
            self._pairs.draw(drawing, runs, samples, culls)
            frame.draw_calls += len(runs)
        finally:
            drawing.end()

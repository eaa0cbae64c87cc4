"""The render world's side of particles."""

from __future__ import annotations

import struct
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from covey import Entity, Query, Res, ResMut
from covey.assets import AssetServer
from covey.particles.checks import check
from covey.particles.emitter import ParticleEmitter, ParticleFrames
from covey.particles.looks import EmitterLook
from covey.particles.packing import INSTANCE_WORDS, InstancePacker
from covey.particles.pool import ParticlePool
from covey.render import InheritedVisibility, RenderFrame, RenderWorld, View
from covey.render.drawing import (
    MAX_STORAGE_BYTES,
    GrowingBuffer,
    bind_group,
    group_layout,
    per_device,
    shared_gpu,
)
from covey.sprite.drawing import (
    CELL,
    CustomDraw,
    DrawRun,
    QuadFlags,
    QuadGroups,
    SpriteImages,
    SpriteRenderer,
    make_pipeline,
    quads_source,
)
from covey.transform import GlobalTransform

if TYPE_CHECKING:
    import wgpu

_INSTANCE_BYTES = 4 * INSTANCE_WORDS
_MOST_INSTANCES = MAX_STORAGE_BYTES // _INSTANCE_BYTES
_INSTANCES = {
    "array_stride": _INSTANCE_BYTES,
    "step_mode": "instance",
    "attributes": [
        {"format": "float32x4", "offset": 0, "shader_location": 0},
        {"format": "float32x2", "offset": 16, "shader_location": 1},
        {"format": "uint32", "offset": 24, "shader_location": 2},
    ],
}
_HEAD = struct.Struct("3I")


class ViewBuffers:
    """What one view has on the GPU."""

    def __init__(self) -> None:
        self.instances, self.records = GrowingBuffer("VERTEX"), GrowingBuffer("STORAGE")
        self.group: wgpu.GPUBindGroup | None = None
        self.calls: dict[int, tuple[int, int]] = {}
        """By the number of a run: its first instance, and how many."""


class ParticleRenderer:
    """A resource of the render world."""

    def __init__(self, painter: SpriteRenderer, server: AssetServer) -> None:
        self.groups = QuadGroups(painter)
        self.pictures = SpriteImages(server, painter.errors, painter.atlas)
        self.painter = painter
        self._looks: WeakValueDictionary[int, EmitterLook] = WeakValueDictionary()
        self._custom = CustomDraw(painter, self._draw, may_clip=False)
        self._buffers: dict[object, ViewBuffers] = {}
        self.packer = InstancePacker()

    def look_of(self, entity: int, emitter: ParticleEmitter) -> EmitterLook | None:
        try:
            check(emitter)
        except ValueError:  # The simulation says why.
            return None
        key = 0 if emitter.image is None else emitter.image.id
        if not (cells := self.pictures[key]):
            return None
        is_sheet = not CELL.unpack_from(cells)[-2] & QuadFlags.ONLY_FRAME
        if is_sheet and emitter.frames is ParticleFrames.FIXED:
            count, start = len(cells) // CELL.size, emitter.frame * CELL.size
            if 0 <= emitter.frame < count:
                cells = cells[start : start + CELL.size]
            else:
                cells = self.pictures.missing_frame(key, count, "ParticleEmitter")
        look = self._looks[entity] = EmitterLook(entity, emitter, cells, self._custom)
        return look

    def prepare(self, views: list[View]) -> None:
        known, self._buffers = self._buffers, {}
        for view in views if self.packer.numbers else ():
            if runs := list(self._custom.runs(view)):
                key = view.camera, view.is_screen
                self._buffers[key] = known.get(key) or ViewBuffers()
                self._fill(self._buffers[key], view, runs)

    def _fill(self, buffers: ViewBuffers, view: View, runs: list[DrawRun]) -> None:
        packer, projection = self.packer, view.projection
        sight = *projection.origin, *projection.reach(2.0), *projection.shift
        packer.begin()
        words = bytearray()
        cells_at: dict[bytes, int] = {}
        buffers.calls, firsts = {}, [0]
        for run in runs:
            for entity, slot, page in run.items:
                if (number := packer.numbers.get(entity)) is None:
                    continue
                look = self._looks[entity]
                if look.cells not in cells_at:
                    cells_at[look.cells] = len(words) // 4
                    words += look.cells
                packer.add(number, look.style, slot, len(words) // 4)
                words += _HEAD.pack(slot, page, cells_at[look.cells]) + look.words
            firsts.append(len(packer.slots))
        starts = packer.pack(self.painter.placements(packer.slots), sight)
        for run, (own, following) in zip(runs, pairwise(firsts), strict=True):
            if (stop := min(starts[following], _MOST_INSTANCES)) > (start := starts[own]):
                buffers.calls[run.number] = start, stop - start
        if starts[-1] > _MOST_INSTANCES:
            self.painter.errors.report(f"A camera draws only {_MOST_INSTANCES:,} particles.")
        if buffers.calls:
            buffers.instances.write(packer.array[: min(starts[-1], _MOST_INSTANCES)])
            if buffers.records.write(words):
                buffers.group = bind_group(_records_layout(), buffers.records.buffer)

    def _draw(self, view: View, drawing: wgpu.GPURenderPassEncoder, run: DrawRun) -> None:
        buffers = self._buffers.get((view.camera, view.is_screen))
        if buffers is None or buffers.group is None or run.number not in buffers.calls:
            return
        first, count = buffers.calls[run.number]
        drawing.set_pipeline(_pipeline(view.format))
        drawing.set_bind_group(2, buffers.group)
        drawing.set_vertex_buffer(0, buffers.instances.buffer)
        drawing.draw(4, count, 0, first)
        view.frame.draw_calls += 1


def extract_particles(
    render: Res[RenderWorld],
    pool: Res[ParticlePool],
    server: Res[AssetServer],
    emitters: Query[tuple[ParticleEmitter, GlobalTransform, InheritedVisibility]],
) -> None:
    world, painter = render.world, render.world.resource(SpriteRenderer)
    # Made this late, its source is the last, and on top. Each device has its own SpriteRenderer.
    if (
        not world.has_resource(ParticleRenderer)
        or world.resource(ParticleRenderer).painter is not painter
    ):
        world.insert_resource(ParticleRenderer(painter, server))
    own = world.resource(ParticleRenderer)
    own.packer.take(pool)
    if own.pictures.drop_outdated():
        own.groups.mark_stale()
    own.groups.sync(
        emitters, ParticleEmitter, lambda entity: own.look_of(entity, emitters[Entity(entity)][0])
    )


def prepare_particles(painter: ResMut[ParticleRenderer], frame: Res[RenderFrame]) -> None:
    painter.prepare(frame.views)


@per_device
def _records_layout() -> wgpu.GPUBindGroupLayout:
    return group_layout("VERTEX", {"buffer": {"type": "read-only-storage"}})


@per_device
def _pipeline(format: str) -> wgpu.GPURenderPipeline:
    own = Path(__file__).with_name("particles.wgsl").read_text(encoding="utf-8")
    module = shared_gpu().device.create_shader_module(code=own + quads_source())
    vertex: tuple[str, dict[str, Any]] = "particle_vertex", _INSTANCES
    return make_pipeline(module, "particle_fragment", format, _records_layout(), vertex=vertex)

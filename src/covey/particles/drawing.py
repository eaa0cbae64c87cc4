"""The render world's side of particles."""

from __future__ import annotations

import struct
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np

from covey import Entity, Query, Res, ResMut
from covey.assets import AssetServer
from covey.particles.checks import check
from covey.particles.emitter import ParticleEmitter, ParticleFrames
from covey.particles.looks import PART, EmitterLook
from covey.particles.packing import INSTANCE_WORDS, InstancePacker
from covey.particles.pool import ParticlePool
from covey.render import InheritedVisibility, RenderWorld, View
from covey.render.buffers import GrowingBuffer
from covey.render.gpu import per_device, shared_gpu
from covey.sprite import pipelines
from covey.sprite.buffers import MOST_STORAGE, Layer
from covey.sprite.extraction import drop_outdated
from covey.sprite.painter import Painter
from covey.sprite.pictures import Pictures
from covey.sprite.quads import CELL, CONSTANTS, LOOK
from covey.sprite.stage import Stage
from covey.transform import GlobalTransform

if TYPE_CHECKING:
    import wgpu

_INSTANCE_BYTES = 4 * INSTANCE_WORDS
_MOST_INSTANCES = MOST_STORAGE // _INSTANCE_BYTES
_INSTANCES = {
    "array_stride": _INSTANCE_BYTES,
    "step_mode": "instance",
    "attributes": [
        {"format": "float32x4", "offset": 0, "shader_location": 0},
        {"format": "float32x2", "offset": 16, "shader_location": 1},
        {"format": "uint32", "offset": 24, "shader_location": 2},
    ],
}
_INSTANCE, _HEAD = struct.Struct("2I"), struct.Struct("3I")
_PAGE = CONSTANTS["MOST_PAGES"]


class ViewBuffers:
    """What one view has on the GPU."""

    def __init__(self) -> None:
        self.instances, self.records = GrowingBuffer("VERTEX"), GrowingBuffer("STORAGE")
        self.group: wgpu.GPUBindGroup | None = None
        self.calls: dict[int, tuple[int, int, int]] = {}
        """By the first instance of a run of the listing: a page, a first instance, and how many."""


class ParticleRenderer:
    """A resource of the render world."""

    def __init__(self, painter: Painter, server: AssetServer) -> None:
        self.source = painter.batch.add_source(CONSTANTS["GROUPS"])
        self.pictures = Pictures(server, painter.complaints, painter.atlas)
        self.painter = painter
        self.textures_revision = painter.textures_revision
        self._looks: WeakValueDictionary[int, EmitterLook] = WeakValueDictionary()
        self._style = painter.add_guest(self._draw)
        self._buffers: dict[Stage, ViewBuffers] = {}
        self.packer = InstancePacker()

    def look_of(self, entity: int, emitter: ParticleEmitter) -> EmitterLook | None:
        try:
            check(emitter)
        except ValueError:  # The simulation says why.
            return None
        key = 0 if emitter.image is None else emitter.image._id
        if not (cells := self.pictures[key]):
            return None
        is_sheet = not CELL.unpack_from(cells)[-2] & CONSTANTS["ONLY_FRAME"]
        if is_sheet and emitter.frames is ParticleFrames.FIXED:
            count, start = len(cells) // CELL.size, emitter.frame * CELL.size
            if 0 <= emitter.frame < count:
                cells = cells[start : start + CELL.size]
            else:
                cells = self.pictures.missing_frame(key, count, "ParticleEmitter")
        look = self._looks[entity] = EmitterLook(entity, emitter, cells, self._style)
        return look

    def prepare(self) -> None:
        known, self._buffers = self._buffers, {}
        for view, stage in self.painter.stages.items() if self.packer.numbers else ():
            for layer in stage.in_front:
                if runs := [run for run in layer.listing.runs if run[0] & ~_PAGE == self._style]:
                    self._buffers[stage] = known.get(stage) or ViewBuffers()
                    self._fill(self._buffers[stage], view, layer, runs)

    def _fill(
        self, buffers: ViewBuffers, view: View, layer: Layer, runs: list[tuple[int, int, int]]
    ) -> None:
        packer, batch, projection = self.packer, self.painter.batch, view._projection
        sight = *projection.origin, *projection.reach(2.0), *projection.shift
        packer.begin()
        instances, parts = layer.listing.instances.array.data, layer.listing.parts.array.data
        own_page = self.painter.own_page(view)
        words = bytearray()
        cells_at: dict[bytes, int] = {}
        buffers.calls, firsts = {}, [0]
        for _, first, count in runs:
            for slot, part in _INSTANCE.iter_unpack(instances[8 * first : 8 * (first + count)]):
                entity, own_style = PART.unpack_from(parts, (part - 1) * LOOK.itemsize)
                if (number := packer.numbers.get(entity)) is None or own_style & _PAGE == own_page:
                    continue
                look = self._looks[entity]
                if look.cells not in cells_at:
                    cells_at[look.cells] = len(words) // 4
                    words += look.cells
                packer.add(number, look.style, slot, len(words) // 4)
                words += _HEAD.pack(slot, own_style & _PAGE, cells_at[look.cells]) + look.words
            firsts.append(len(packer.slots))
        starts = packer.pack(_placements(batch, packer.slots), sight)
        for (style, first, _), (own, following) in zip(runs, pairwise(firsts), strict=True):
            if (stop := min(starts[following], _MOST_INSTANCES)) > (start := starts[own]):
                page = 0 if style & _PAGE == own_page else style & _PAGE
                buffers.calls[first] = page, start, stop - start
        if starts[-1] > _MOST_INSTANCES:
            self.painter.complaints.say(f"A camera draws only {_MOST_INSTANCES:,} particles.")
        if buffers.calls:
            buffers.instances.write(packer.array[: min(starts[-1], _MOST_INSTANCES)])
            if buffers.records.write(words):
                buffers.group = pipelines.bind_group(_records_layout(), buffers.records.buffer)

    def _draw(self, view: View, drawing: wgpu.GPURenderPassEncoder, run: int) -> None:
        buffers = self._buffers.get(self.painter.stages[view])
        if buffers is None or buffers.group is None or run not in buffers.calls:
            return
        page, first, count = buffers.calls[run]
        atlas = self.painter.atlas
        drawing.set_pipeline(_pipeline(view.format))
        drawing.set_bind_group(1, atlas.pages.get(page, atlas.blank).group)
        drawing.set_bind_group(2, buffers.group)
        drawing.set_vertex_buffer(0, buffers.instances.buffer)
        drawing.draw(4, count, 0, first)
        view._frame.draw_calls += 1


def _placements(batch: Any, slots: list[int]) -> np.ndarray:
    """Return x, y, two axes and the shift for each slot. See sprite/core/quads.pxd."""
    at = np.array(slots, np.int64)
    placed = batch.placements.array.view(np.float32).reshape(-1, 6, 256)[at // 256, :, at % 256]
    looks = batch.looks.array.view(np.float32).reshape(-1, LOOK.itemsize // 4)
    return np.concatenate([placed, looks[at, 8:10]], axis=1)


def extract_particles(
    render: Res[RenderWorld],
    pool: Res[ParticlePool],
    server: Res[AssetServer],
    emitters: Query[tuple[ParticleEmitter, GlobalTransform, InheritedVisibility]],
) -> None:
    world, painter = render.world, render.world.resource(Painter)
    # Made this late, its source is the last, and on top. Each device has a Painter of its own.
    if (
        not world.has_resource(ParticleRenderer)
        or world.resource(ParticleRenderer).painter is not painter
    ):
        world.insert_resource(ParticleRenderer(painter, server))
    own = world.resource(ParticleRenderer)
    own.packer.take(pool)
    has_new_targets = own.textures_revision != own.painter.textures_revision
    own.textures_revision = own.painter.textures_revision
    drop_outdated(own.pictures, own.source, everything=has_new_targets)
    own.source.sync(emitters, lambda entity: own.look_of(entity, emitters[Entity(entity)][0]))


def prepare_particles(painter: ResMut[ParticleRenderer]) -> None:
    painter.prepare()


@per_device
def _records_layout() -> wgpu.GPUBindGroupLayout:
    return pipelines.group_layout("VERTEX", {"buffer": {"type": "read-only-storage"}})


@per_device
def _pipeline(format: str) -> wgpu.GPURenderPipeline:
    own = Path(__file__).with_name("particles.wgsl").read_text(encoding="utf-8")
    module = shared_gpu().device.create_shader_module(code=own + pipelines.quads_source())
    vertex: tuple[str, dict[str, Any]] = "particle_vertex", _INSTANCES
    return pipelines.make_pipeline(
        module, "particle_fragment", format, _records_layout(), vertex=vertex
    )

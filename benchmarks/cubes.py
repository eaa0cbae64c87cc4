"""The CPU side of a frame of lit cubes. Waiting for the GPU, between rounds, is not timed."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from benchmarks.bare_cubes import BareCubes
from benchmarks.bodies import DELTA, Bodies, Velocity
from benchmarks.peer import Peer
from benchmarks.race import Disagreement, Scale, race
from benchmarks.sprites import gpu_contender, move, read_positions, scattered
from benchmarks.table import Row, speed_up, time_ratio
from covey import App, DefaultPlugins, Update, Vec3, batch
from covey.assets import Assets
from covey.mesh import Camera3D, DirectionalLight, Mesh, Mesh3D, MeshPlugin, cuboid
from covey.mesh.drawing.renderer import MeshRenderer
from covey.render import RenderFrame, RenderPlugin
from covey.render.gpu import shared_gpu
from covey.transform import Transform

DISTANCE = 1500  # of the camera. All cubes stay in view.


def against_wgpu(scale: Scale) -> Iterator[Row]:
    bodies = scattered(scale.entities(100_000))
    count = bodies.shape[1]
    plain, shadowed = _Scene(bodies, shadows=False), _Scene(bodies, shadows=True)
    bare = BareCubes(shared_gpu().device, cuboid(), np.vstack([bodies[:2], np.zeros(count)]))
    contenders = [
        gpu_contender("Covey", plain.frame, plain.errors),
        gpu_contender("Covey with shadows", shadowed.frame, shadowed.errors),
        gpu_contender("wgpu", bare.frame, None),
    ]
    ours, with_shadows, theirs = race(
        contenders, scale.repeats(15), expected=np.zeros(count), seconds=25
    )
    work = f"A frame of {count:,} moving cubes"
    yield time_ratio(f"{work}, in one draw call", ours, "wgpu alone", theirs, at_most=8)
    yield time_ratio(f"{work}, with a sun's shadows", with_shadows, "wgpu alone", theirs, at_most=8)


def against_pygfx(scale: Scale) -> Iterator[Row]:
    bodies = scattered(scale.entities(5_000))
    scene = _Scene(bodies, shadows=False)
    with Peer("pygfx", bodies, distance=DISTANCE) as peer:
        contenders = [
            gpu_contender("Covey", scene.frame, scene.positions),
            gpu_contender("pygfx", peer.frame, peer.positions, times_itself=True),
        ]
        ours, theirs = race(contenders, scale.repeats(10), drift=2e-7, seconds=25)
    yield speed_up(f"A frame of {bodies.shape[1]:,} moving cubes", ours, "pygfx", theirs, 20)


class _Scene:
    def __init__(self, bodies: Bodies, shadows: bool) -> None:
        plugins = DefaultPlugins(RenderPlugin(offscreen=True)), MeshPlugin()
        self.app = App(threads=1).add_plugins(*plugins).add_systems(Update, move)
        self._count, self._has_shadows = bodies.shape[1], shadows
        world = self.app.world
        world.spawn(Camera3D(far=10_000), Transform(z=DISTANCE))
        world.spawn(DirectionalLight(shadows=shadows), Transform(x=1, y=2, z=3).looking_at(Vec3()))
        cube = Mesh3D(world.resource(Assets[Mesh]).add(cuboid()))
        x, y, speed_x, speed_y = bodies
        world.spawn_batch(
            len(x), cube, batch(Transform, x=x, y=y), batch(Velocity, x=speed_x, y=speed_y)
        )

    def frame(self) -> None:
        self.app.update(DELTA)

    def positions(self) -> NDArray[np.float32]:
        """Where the cubes are drawn, read back from the GPU's own buffer."""
        drawing = self.app.sub_app("render").world
        renderer = drawing.resource(MeshRenderer)
        (stage,) = renderer.view_states.values()
        maps = stage.casting[True]
        # One more call lays the picture over the window.
        is_one_each = drawing.resource(RenderFrame).draw_calls == len(maps) + 2
        if not is_one_each or [run[3] for run in stage.runs] != [self._count]:
            raise Disagreement("Covey does not draw all cubes with one call in each pass.")
        if self._has_shadows and sum(runs[0][3] for runs in maps) < self._count:
            raise Disagreement("Not all of Covey's cubes cast a shadow.")
        data = shared_gpu().queue.read_buffer(renderer._copies[0].buffer)
        blocks = np.frombuffer(data, np.float32)[: -(-self._count // 256) * 12 * 256]
        return np.hstack(list(blocks.reshape(-1, 12, 256)[:, :2]))[:, : self._count]

    def errors(self) -> NDArray[np.float32]:
        own = self.app.world.run_system(read_positions)
        return np.abs(self.positions() - own).max(axis=0)

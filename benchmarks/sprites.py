"""The CPU side of a frame of sprites. Waiting for the GPU, between rounds, is not timed."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchmarks.bare_wgpu import BareQuads
from benchmarks.bodies import DELTA, Bodies, Velocity, random_bodies
from benchmarks.peer import Peer
from benchmarks.race import Contender, Disagreement, Scale, race
from benchmarks.table import Row, share, speed_up, time_ratio
from covey import App, DefaultPlugins, Mut, Query, Res, Time, Update, batch, compiled
from covey.assets import Assets
from covey.render import Camera2D, Image, RenderFrame, RenderPlugin
from covey.render.gpu import shared_gpu
from covey.sprite import Sprite
from covey.sprite.renderer import SpriteRenderer
from covey.transform import Transform

SIDE = 2  # of a sprite, in pixels. A software GPU would take long over larger ones.


@compiled
def move(time: Res[Time], sprites: Query[tuple[Mut[Transform], Velocity]]) -> None:
    for transform, velocity in sprites:
        transform.x += velocity.x * time.delta
        transform.y += velocity.y * time.delta


def against_wgpu(scale: Scale) -> Iterator[Row]:
    bodies = scattered(scale.entities(100_000))
    count = bodies.shape[1]
    moving, still = _Scene(bodies, moves=True), _Scene(bodies, moves=False)
    bare = BareQuads(shared_gpu().device, bodies[:2], SIDE)
    contenders = [
        gpu_contender("Covey", moving.frame, moving.errors),
        gpu_contender("Covey at rest", still.frame, still.errors),
        gpu_contender("wgpu", bare.frame, None),
    ]
    ours, at_rest, theirs = race(contenders, scale.repeats(100), expected=np.zeros(count))
    work = f"A frame of {count:,} moving sprites, in one draw call"
    yield time_ratio(work, ours, "wgpu alone", theirs, at_most=8)
    yield share(f"A frame of {count:,} sprites, none moved", at_rest, "all moved", ours, 0.2)


def against_arcade(scale: Scale) -> Iterator[Row]:
    bodies = scattered(scale.entities(10_000))
    scene = _Scene(bodies, moves=True)
    with (
        Peer("arcade", bodies, side=SIDE, is_tuned=False) as usual,
        Peer("arcade", bodies, side=SIDE, is_tuned=True) as tuned,
    ):
        contenders = [
            gpu_contender("Covey", scene.frame, scene.positions),
            gpu_contender("arcade", usual.frame, usual.positions, times_itself=True),
            gpu_contender("tuned", tuned.frame, tuned.positions, times_itself=True),
        ]
        ours, theirs, at_best = race(contenders, scale.repeats(200), drift=2e-7)
    work = f"A frame of {bodies.shape[1]:,} moving sprites"
    yield speed_up(work, ours, "arcade", theirs, at_least=15)
    yield speed_up(work, ours, "arcade, tuned by hand", at_best, at_least=None)


def scattered(count: int) -> Bodies:
    """All stay in view."""
    return random_bodies(count) * np.array([[55], [28], [1], [1]], np.float32)


def gpu_contender(
    name: str,
    frame: Callable[[], object],
    result: Callable[[], ArrayLike] | None,
    times_itself: bool = False,
) -> Contender:
    """As in a game, the frame that is timed follows one of its own, which the GPU has finished."""

    def prepare() -> None:
        _wait_for_gpu()
        frame()
        _wait_for_gpu()

    return Contender(name, frame, result, prepare, times_itself)


def _wait_for_gpu() -> None:
    shared_gpu().device._poll_wait()


class _Scene:
    def __init__(self, bodies: Bodies, moves: bool) -> None:
        self.app = App(threads=1).add_plugins(DefaultPlugins(RenderPlugin(offscreen=True)))
        if moves:
            self.app.add_systems(Update, move)
        world = self.app.world
        image = world.resource(Assets[Image]).add(Image(np.ones((SIDE, SIDE))))
        x, y, speed_x, speed_y = bodies
        world.spawn(Camera2D())
        world.spawn_batch(
            len(x), Sprite(image), batch(Transform, x=x, y=y), batch(Velocity, x=speed_x, y=speed_y)
        )

    def frame(self) -> None:
        self.app.update(DELTA)

    def positions(self) -> NDArray[np.float32]:
        """Where the sprites are drawn, read back from the GPU's own buffer."""
        drawing = self.app.sub_app("render").world
        renderer = drawing.resource(SpriteRenderer)
        runs = [
            run
            for s in renderer._view_states.values()
            for layer in s.in_front
            for run in layer.draw_list.runs
        ]
        count = len(self.app.world) - 1
        if drawing.resource(RenderFrame).draw_calls != 1 or sum(run[2] for run in runs) != count:
            raise Disagreement("Covey does not draw all sprites with one call.")
        data = shared_gpu().queue.read_buffer(renderer._placements.buffer)
        blocks = np.frombuffer(data, np.float32)[: ((count + 255) // 256 + 1) * 1536].reshape(
            -1, 6, 256
        )
        return np.hstack(list(blocks[1:, :2]))[:, :count]

    def errors(self) -> NDArray[np.float32]:
        own = self.app.world.run_system(read_positions)
        return np.abs(self.positions() - own).max(axis=0)


def read_positions(sprites: Query[tuple[Transform, Velocity]]) -> NDArray[np.float32]:
    """It is a system because the columns of `world.query` are writable, and count as changed."""
    return np.hstack([[own.x, own.y] for own, _ in sprites.columns()])

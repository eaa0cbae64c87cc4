"""The CPU side of a frame that scrolls over a map. Waiting for the GPU is not timed."""

import time
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from benchmarks.bodies import DELTA
from benchmarks.race import Contender, Scale, race
from benchmarks.table import Row, time_ratio
from covey import App, DefaultPlugins
from covey.assets import Assets
from covey.render import Camera2D, Image, RenderPlugin, screenshot
from covey.render.gpu import shared_gpu
from covey.tilemap import Map, TileMap, TileMapPlugin
from covey.transform import Transform
from covey.window import WindowPlugin

TILE = 16
KINDS = 64
SPEED = 16  # pixels a frame, each way. New tiles are streamed in several times a round.


def by_size(scale: Scale) -> Iterator[Row]:
    sides = scale.entities(4096, tiny=128), scale.entities(256, tiny=32)
    frames, window = scale.repeats(40), (64, 48) if scale.is_tiny else (1280, 720)
    random = np.random.default_rng(0)
    ids = random.integers(1, KINDS + 1, (sides[0], sides[0]), np.uint8)
    sheet = random.integers(0, 256, (TILE, KINDS * TILE, 3), np.uint8)
    games = [_Game(_middle(ids, side, side), sheet, window, frames) for side in sides]
    contenders = [
        Contender(str(side), game.round, game.picture, times_itself=True)
        for side, game in zip(sides, games, strict=True)
    ]
    tiles = sheet.reshape(TILE, KINDS, TILE, 3).swapaxes(0, 1)[_middle(ids, 96, 96) - 1]
    around = tiles.swapaxes(1, 2).reshape(96 * TILE, 96 * TILE, 3)
    large, small = race(contenders, scale.repeats(12), expected=_middle(around, *window))
    work = f"A frame that scrolls over {sides[0]:,} x {sides[0]:,} tiles"
    yield time_ratio(work, large / frames, f"{sides[1]} x {sides[1]}", small / frames, at_most=1.5)


def _middle(array: NDArray[np.uint8], width: int, height: int) -> NDArray[np.uint8]:
    top, left = (array.shape[0] - height) // 2, (array.shape[1] - width) // 2
    return array[top : top + height, left : left + width]


class _Game:
    def __init__(
        self, ids: NDArray[np.uint8], sheet: NDArray[np.uint8], window: tuple[int, int], frames: int
    ) -> None:
        size = WindowPlugin(width=window[0], height=window[1])
        defaults = DefaultPlugins(size, RenderPlugin(offscreen=True))
        self._app = App(threads=1).add_plugins(defaults, TileMapPlugin())
        world = self._app.world
        data = Map.from_arrays(
            {"ground": ids}, world.resource(Assets[Image]).add(Image(sheet)), TILE
        )
        world.spawn(TileMap(world.resource(Assets[Map]).add(data)))
        self._camera = world.get(world.spawn(Camera2D()), Transform)
        self._frames = frames

    def round(self) -> int:
        """The camera goes out diagonally, and back to the middle."""
        total = 0
        for frame in range(1, self._frames + 1):
            self._camera.x = self._camera.y = SPEED * min(frame, self._frames - frame)
            start = time.perf_counter_ns()
            self._app.update(DELTA)
            total += time.perf_counter_ns() - start
            shared_gpu().device._poll_wait()
        return total

    def picture(self) -> NDArray[np.uint8]:
        return screenshot(self._app).pixels[:, :, :3]

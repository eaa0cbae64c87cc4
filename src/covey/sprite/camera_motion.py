"""What the shader needs to tell the things that move with a camera from those that stand still."""

import numpy as np

from covey.render.buffers import GrowingBuffer
from covey.render.projection import Pair
from covey.sprite.buffers import MOST_STORAGE

_BLOCK = 6, 256  # of placements: see core/quads.pxd


class CameraMotion:
    """The last move of one camera along each axis, and where each slot was before it.

    An axis on which the camera rests keeps its last move, so that stopping shifts nothing.
    """

    def __init__(self) -> None:
        self.step = [0.0, 0.0]
        self.earlier_positions = GrowingBuffer("STORAGE")
        self._camera: Pair | None = None
        self._earlier = self._latest = np.zeros((0, 2), np.float32)

    def follow(self, camera: Pair, placements: np.ndarray) -> None:
        if camera == self._camera:
            return
        floats = placements[:MOST_STORAGE].view(np.float32)
        blocks = floats[: len(floats) - len(floats) % np.prod(_BLOCK)].reshape(-1, *_BLOCK)
        now = blocks[:, :2].swapaxes(1, 2).reshape(-1, 2)
        if len(now) > len(self._latest):
            self._earlier, self._latest = (
                np.concatenate([each, now[len(each) :]]) for each in (self._earlier, self._latest)
            )
        for axis, before in enumerate(self._camera or camera):
            if camera[axis] != before:
                self.step[axis] = camera[axis] - before
                self._earlier[:, axis] = self._latest[:, axis]
                self._latest[:, axis] = now[:, axis]
        self._camera = camera
        self.earlier_positions.write(self._earlier)

"""A small game whose frames tests read, and the sums that say what those should hold."""

import numpy as np

from covey import App, Color, DefaultPlugins, Headless
from covey.assets import Assets, AssetServer, MemorySource
from covey.input import InputQueue
from covey.render import ClearColor, Image, RenderFrame, screenshot
from covey.sprite.renderer import SpriteRenderer
from covey.transform import Transform
from covey.window import WindowPlugin

RED, GREEN, BLUE, WHITE = Color(1, 0, 0), Color(0, 1, 0), Color(0, 0, 1), Color(1, 1, 1)


class Canvas:
    """The window is black. Files in `files` have paths that start with `mem://`."""

    def __init__(self, width=64, height=48, *plugins):
        defaults = DefaultPlugins(WindowPlugin(width=width, height=height), *plugins)
        self.app = App(threads=1).add_plugins(defaults).insert_resource(Headless())
        self.app.insert_resource(ClearColor(Color(0, 0, 0)))
        self.world, self.drawing = self.app.world, self.app.sub_app("render")
        self.inputs, self.files = self.world.resource(InputQueue), MemorySource()
        self.server = self.world.resource(AssetServer).add_source("mem", self.files)

    def spawn(self, *components, **place):
        return self.world.spawn(*components, Transform(**place))

    def add(self, asset):
        return self.world.resource(Assets[type(asset)]).add(asset)

    def replace(self, handle, asset):
        self.world.resource(Assets[type(asset)]).replace(handle, asset)

    def image(self, pixels):
        return self.add(Image(np.asarray(pixels, np.uint8)))

    def load(self, name, data):
        self.files.write(name, data)
        return self.server.load(f"mem://{name}")

    def step(self, frames=1, delta=1 / 60):
        for _ in range(frames):
            self.app.update(delta)

    def shot(self, delta=1 / 60):
        """Run a frame, and give its red, green and blue."""
        self.app.update(delta)
        return screenshot(self.app).pixels[:, :, :3].astype(int)

    @property
    def draw_calls(self):
        return self.drawing.world.resource(RenderFrame).draw_calls

    @property
    def painter(self):
        return self.drawing.world.resource(SpriteRenderer)

    @property
    def quads(self):
        """How many the last frame sent to the GPU."""
        layers = [
            each for s in self.painter._view_states.values() for each in s.behind + s.in_front
        ]
        return sum(run[2] for each in layers for run in each.draw_list.runs)


def light(values):
    """From sRGB bytes to linear light."""
    parts = np.asarray(values) / 255
    return np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)


def srgb(values):
    """From linear light to sRGB bytes, which are not rounded."""
    parts = np.clip(values, 0, 1)
    return 255 * np.where(parts <= 0.0031308, parts * 12.92, 1.055 * parts ** (1 / 2.4) - 0.055)


def noise(height, width, seed=0, channels=3):
    """Pixels of which none is black."""
    return np.random.default_rng(seed).integers(30, 256, (height, width, channels), np.uint8)


def pasted(pixels, left, top, size=(64, 48)):
    """A black window with these pixels on it."""
    window, pixels = np.zeros((size[1], size[0], 3)), np.asarray(pixels)
    window[top : top + pixels.shape[0], left : left + pixels.shape[1]] = pixels
    return window


def enlarged(pixels, times):
    return np.repeat(np.repeat(pixels, times, axis=0), times, axis=1)


def box_of(shot):
    """The left, top, width and height of all that is not black, or None."""
    rows, columns = np.nonzero(shot.reshape(*shot.shape[:2], -1).any(axis=2))
    if not len(rows):
        return None
    left, top = int(columns.min()), int(rows.min())
    return left, top, int(columns.max()) + 1 - left, int(rows.max()) + 1 - top


def placeholder(side=64):
    squares = np.indices((4, 4)).sum(axis=0) % 2 == 0
    return enlarged(squares[:, :, np.newaxis] * np.array([255, 0, 255]), side // 4)


def assert_close(shot, expected, within=1.0):
    """The default allows for rounding, and for the driver's own sRGB curve."""
    np.testing.assert_allclose(shot, np.broadcast_to(expected, np.shape(shot)), 0, within)


def assert_same(shot, expected):
    assert_close(shot, expected, 0)

import io
import struct
import subprocess
import sys

import numpy as np
import PIL.Image
import PIL.ImageFile
import pytest

from covey import App
from covey.assets import AssetPlugin, Assets, AssetServer, LoadState
from covey.render.image import Image
from covey.render.image_loader import ImageLoader

# Three blocks across and two down, each a flat grey that JPEG keeps.
GREYS = np.array([[10, 50, 90], [130, 170, 210]], np.uint8)
BLOCKS = GREYS.repeat(8, axis=0).repeat(8, axis=1)
NOISE = np.random.default_rng(0).integers(0, 256, (24, 21, 4), np.uint8)


def encoded(pixels, format, **options):
    file = io.BytesIO()
    picture = pixels if isinstance(pixels, PIL.Image.Image) else PIL.Image.fromarray(pixels)
    picture.save(file, format, **options)
    return file.getvalue()


def exif(orientation, order):
    """A maker's name comes before the orientation."""
    header = (b"II" if order == "<" else b"MM") + struct.pack(order + "HIH", 42, 8, 2)
    tags = struct.pack(order + "HHI4sHHIHH", 0x10F, 2, 4, b"abc", 0x112, 3, 1, orientation, 0)
    return b"Exif\0\0" + header + tags + bytes(4)


class Game:
    def __init__(self, folder):
        self.folder = folder
        self.app = App().add_plugins(AssetPlugin(folder, watch=False))
        self.server = self.app.world.resource(AssetServer).add_loader(ImageLoader())
        self.images = self.app.world.resource(Assets[Image])

    def load(self, data, name="a.png"):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(data)
        handle = self.server.load(name)
        self.server.reload(handle)
        self.server.wait()
        self.app.update(0)
        return handle

    def pixels(self, data, name="a.png"):
        handle = self.load(data, name)
        assert self.server.error(handle) is None
        return self.images.get(handle).pixels

    def problem(self, data, name="a.png"):
        handle = self.load(data, name)
        assert self.server.state(handle) is LoadState.FAILED
        assert str(self.server.error(handle)).startswith(f"Cannot load '{name}'. ")
        return str(self.server.error(handle))


@pytest.fixture
def game(tmp_path):
    game = Game(tmp_path)
    yield game
    game.app.close()


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("format", ["JPEG", "WEBP", "PNG"])
@pytest.mark.parametrize(
    ("orientation", "expected"),
    [
        (0, [[10, 50, 90], [130, 170, 210]]),
        (1, [[10, 50, 90], [130, 170, 210]]),
        (2, [[90, 50, 10], [210, 170, 130]]),
        (3, [[210, 170, 130], [90, 50, 10]]),
        (4, [[130, 170, 210], [10, 50, 90]]),
        (5, [[10, 130], [50, 170], [90, 210]]),
        (6, [[130, 10], [170, 50], [210, 90]]),
        (7, [[210, 90], [170, 50], [130, 10]]),
        (8, [[90, 210], [50, 170], [10, 130]]),
    ],
)
def test_exif_turns_it_upright(game, orientation, expected, format, order):
    data = encoded(BLOCKS, format, exif=exif(orientation, order), quality=100, lossless=True)
    assert game.pixels(data)[4::8, 4::8, 0].tolist() == expected


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
@pytest.mark.parametrize("length", [6, 9, 16, 30])
def test_damaged_exif_is_passed_over(game, length):
    data = encoded(BLOCKS, "JPEG", exif=exif(6, "<")[:length], quality=100)
    assert np.array_equal(game.pixels(data)[:, :, 0], BLOCKS)


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize(
    ("mode", "color", "expected"),
    [
        ("L", 77, [77, 77, 77]),
        ("RGB", (200, 100, 50), [200, 100, 50]),
        ("CMYK", (255, 0, 0, 0), [0, 255, 255]),
        ("CMYK", (0, 255, 255, 51), [204, 0, 0]),
    ],
)
def test_jpeg_colour_spaces(game, mode, color, expected, progressive):
    data = encoded(PIL.Image.new(mode, (9, 7), color), "JPEG", quality=95, progressive=progressive)
    assert np.allclose(game.pixels(data, "a.jpg"), [*expected, 255], atol=2)


def test_lossless_webp_is_exact(game):
    data = encoded(NOISE, "WEBP", lossless=True, exact=True)
    assert np.array_equal(game.pixels(data, "a.webp"), NOISE)


@pytest.mark.parametrize("color", [(200, 100, 50), (200, 100, 50, 80)])
def test_lossy_webp(game, color):
    data = encoded(np.full((16, 16, len(color)), color, np.uint8), "WEBP", quality=95)
    assert np.allclose(game.pixels(data, "a.webp"), [*color, 255][:4], atol=3)


def test_bmp(game):
    assert np.array_equal(game.pixels(encoded(NOISE[..., :3], "BMP"))[..., :3], NOISE[..., :3])


def test_a_gif_keeps_its_transparency(game):
    picture = PIL.Image.frombytes("P", (2, 1), b"\0\1")
    picture.putpalette([1, 2, 3, 4, 5, 6])
    pixels = game.pixels(encoded(picture, "GIF", transparency=1), "a.gif")
    assert (pixels[0, 0].tolist(), pixels[0, 1, 3]) == ([1, 2, 3, 255], 0)


@pytest.mark.parametrize("format", ["GIF", "WEBP", "PNG"])
def test_an_animated_file_gives_its_first_frame(game, format):
    red, blue = (PIL.Image.new("RGB", (4, 4), color) for color in ("red", "blue"))
    data = encoded(red, format, save_all=True, append_images=[blue], lossless=True)
    assert game.pixels(data).tolist() == [[[255, 0, 0, 255]] * 4] * 4


@pytest.mark.parametrize(
    "name", ["HERO.PNG", "my art/héros #2.png", "英雄.Png", "v1.2.png", "a.JPG", "a.jpeg", "a.webp"]
)
def test_the_content_decides_and_any_name_will_do(game, name):
    assert np.array_equal(game.pixels(encoded(NOISE, "PNG"), name), NOISE)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "The file is empty."),
        (b"<!doctype html><title>Not found</title>", "no PNG, JPEG, WebP, GIF or BMP"),
        (b"RIFF\0\0\0\0WAVEfmt ", "no PNG, JPEG, WebP, GIF or BMP"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"\0\1\0\0\xe0\xa5\6\0", "Aseprite's own format"),
        (b"BMX tricks", "The BMP is damaged"),
    ],
)
def test_what_is_no_image_fails_with_the_cause(game, data, cause):
    assert cause in game.problem(data)


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "GIF", "BMP"])
def test_a_truncated_file_fails(game, format):
    data = encoded(NOISE[..., :3], format)
    for length in [13, 30, *range(100, len(data) - 10, len(data) // 12)]:
        assert "truncated" in game.problem(data[:length], f"{length}.png")


@pytest.mark.parametrize("format", ["JPEG", "WEBP", "GIF", "BMP"])
def test_too_large_a_file_is_refused_before_it_is_decoded(game, format, monkeypatch):
    data = encoded(np.zeros((2, 8193), np.uint8), format)
    monkeypatch.delattr(PIL.ImageFile.ImageFile, "load")
    monkeypatch.delattr(PIL.Image.Image, "convert")
    assert "8193 x 2 pixels, and the limit is 8192 each way" in game.problem(data)


def test_a_gif_whose_frame_is_vast_is_refused(game):
    screen, frame = struct.pack("<HH3x", 1, 1), struct.pack("<4xHHx", 65535, 65535)
    assert "limit of 8192" in game.problem(b"GIF89a" + screen + b"," + frame + b"\2\0;")


def test_a_bad_reload_keeps_the_last_good_picture(game):
    data = encoded(NOISE, "PNG")
    handle = game.load(data)
    game.load(data[:500])
    assert "truncated" in str(game.server.error(handle))
    assert np.array_equal(game.images.get(handle).pixels, NOISE)
    assert game.pixels(encoded(GREYS, "PNG")).shape == (2, 3, 4)


def test_pillow_is_not_imported_until_a_file_is_read():
    code = """
import sys
from covey import App
from covey.assets import AssetServer
from covey.render.image import Image
from covey.render.image_loader import ImageLoader
from covey.sprite.animation import add_animation

app = App()
add_animation(app)
app.world.resource(AssetServer).add_loader(ImageLoader())
app.update(0)
Image.blank(1, 1)
print({"PIL", "msgspec"} & sys.modules.keys())
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout == "set()\n", result.stderr

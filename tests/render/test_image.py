import copy
from unittest import mock

import numpy as np
import PIL.Image
import pytest

from covey.render.image import Image


@pytest.mark.parametrize(
    ("pixel", "expected"),
    [
        (7, [7, 7, 7, 255]),
        ([7], [7, 7, 7, 255]),
        ([7, 9], [7, 7, 7, 9]),
        ([1, 2, 3], [1, 2, 3, 255]),
        ([1, 2, 3, 4], [1, 2, 3, 4]),
    ],
)
def test_any_channels_become_rgba(pixel, expected):
    image = Image(np.array([[pixel] * 3] * 2, np.uint8))
    assert (image.width, image.height, repr(image)) == (3, 2, "<Image 3 x 2>")
    assert image.pixels.tolist() == [[expected] * 3] * 2


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_floats_are_rounded_to_the_nearest_byte(dtype):
    image = Image(np.array([[[0, 0.25, 0.5, 1]], [[-1e-4, 0.1, 1.0001, 0.75]]], dtype))
    assert image.pixels[0, 0].tolist() == [0, 64, 128, 255]
    assert image.pixels[1, 0, [0, 2, 3]].tolist() == [0, 255, 191]


def test_it_never_changes():
    given = np.zeros((2, 3, 4), np.uint8)
    for image in (Image(given), Image.blank(3, 2)):
        with pytest.raises(ValueError, match="read-only"):
            image.pixels[0] = 1
        with pytest.raises(ValueError, match="WRITEABLE"):
            image.pixels.flags.writeable = True
        assert copy.copy(image) is copy.deepcopy(image) is image
        assert image.pixels.tolist() == given.tolist()
    image = Image(given)
    given[:] = 9
    assert not image.pixels.any()


def test_pixels_are_contiguous_whatever_they_came_from():
    given = np.arange(24, dtype=np.uint8).reshape(2, 3, 4).swapaxes(0, 1)[::-1]
    assert Image(given).pixels.flags.c_contiguous
    assert Image(given).pixels.tolist() == given.tolist()


@pytest.mark.parametrize(
    ("pixels", "error", "message"),
    [
        (np.zeros(4, np.uint8), ValueError, r"these have \(4,\)"),
        (np.zeros((3, 8, 8), np.uint8), ValueError, r"these have \(3, 8, 8\)"),
        (np.zeros((0, 3), np.uint8), ValueError, "at least one pixel, but this one is 3 x 0"),
        (np.zeros((1, 8193), np.uint8), ValueError, "8193 x 1 pixels, and the limit is 8192"),
        ([[0, 255]], TypeError, r"these are int64.*np.asarray\(pixels, np.uint8\)"),
        ([[0.0, 255.0]], ValueError, "from 0 to 255. Divide them"),
        ([[np.nan]], ValueError, "nan"),
        ("hero.png", TypeError, r"load\('hero.png'\)"),
    ],
)
def test_wrong_pixels_are_refused(pixels, error, message):
    with pytest.raises(error, match=message):
        Image(pixels)


@pytest.mark.parametrize("name", ["a.png", "é b.PNG", "a.webp"])
def test_saving_loses_nothing(tmp_path, name):
    pixels = np.random.default_rng(0).integers(0, 256, (5, 7, 4), np.uint8)
    pixels[0, :, 3] = 0
    Image(pixels).save(tmp_path / name)
    with PIL.Image.open(tmp_path / name) as saved:
        assert np.array_equal(saved, pixels)


def test_a_jpeg_is_saved_without_alpha(tmp_path):
    Image(np.full((8, 8, 4), [200, 100, 50, 9], np.uint8)).save(str(tmp_path / "a.jpg"))
    with PIL.Image.open(tmp_path / "a.jpg") as saved:
        assert saved.format == "JPEG"
        assert np.allclose(saved, [200, 100, 50], atol=2)


def test_a_full_disk_leaves_the_earlier_image(tmp_path):
    (path := tmp_path / "a.png").write_text("earlier")
    full = mock.patch("os.fsync", side_effect=OSError(28, "No space left on device"))
    with full, pytest.raises(OSError, match="No space left"):
        Image.blank(1, 1).save(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


def test_an_error_names_the_path_that_was_given(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        Image.blank(1, 1).save(path := tmp_path / "missing" / "a.png")
    assert caught.value.filename == str(path)


def test_an_unknown_extension_leaves_the_file_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ValueError, match=r"cannot be saved as notes\.txt"):
        Image.blank(1, 1).save(tmp_path / "notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "mine"

import math

import numpy as np
import pytest

from covey.ecs.handle import Handle
from covey.sprite.sheet import Frame, SpriteSheet

IMAGE = Handle._of_path("hero.png")


def corners(sheet):
    return [(frame.x, frame.y) for frame in sheet.frames]


def test_cells_are_numbered_row_by_row():
    sheet = SpriteSheet.from_grid(IMAGE, (16, 24), 3, 2)
    assert corners(sheet) == [(0, 0), (16, 0), (32, 0), (0, 24), (16, 24), (32, 24)]
    assert sheet.frames[4] == Frame(IMAGE, 16, 24, 16, 24, size=(16, 24), seconds=0.1)
    assert (sheet.scale, repr(sheet)) == (1, "<SpriteSheet of 6 frames>")


def test_margin_lies_round_the_grid_and_spacing_within_it():
    sheet = SpriteSheet.from_grid(IMAGE, 8, 2, 2, margin=(1, 3), spacing=2)
    assert corners(sheet) == [(1, 3), (11, 3), (1, 13), (11, 13)]


def test_cells_can_be_picked_in_any_order():
    sheet = SpriteSheet.from_grid(IMAGE, np.int64(8), 2, 2, frames=np.array([3, 0, 3]), fps=4)
    assert corners(sheet) == [(8, 8), (0, 0), (8, 8)]
    assert {frame.seconds for frame in sheet.frames} == {0.25}


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"image": "hero.png"}, TypeError, "is a handle, not 'hero.png'"),
        ({"cell_size": 0}, ValueError, "cell_size lies from 1 to 8192, but this is 0"),
        ({"cell_size": 8.5}, TypeError, "cell_size is a whole number, not 8.5"),
        ({"cell_size": (8, 8, 8)}, TypeError, "cell_size is a tuple of two"),
        ({"columns": 0}, ValueError, "columns lies from 1"),
        ({"spacing": -1}, ValueError, "spacing lies from 0"),
        ({"columns": 8000, "rows": 8000}, ValueError, "reaches to 64000 x 64000 .* 8192"),
        ({"frames": [4]}, ValueError, "A cell of a 4 x 1 grid lies from 0 to 3, but this is 4"),
        ({"frames": 3}, TypeError, r"frames=range\(3\)"),
        ({"frames": []}, ValueError, "at least one frame"),
        ({"fps": 0}, ValueError, "fps is above 0"),
        ({"fps": math.nan}, ValueError, "fps is above 0"),
    ],
)
def test_a_wrong_grid_is_refused(changes, error, message):
    with pytest.raises(error, match=message):
        SpriteSheet.from_grid(**{"image": IMAGE, "cell_size": 8, "columns": 4} | changes)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"x": -1}, ValueError, "A frame's x lies from 0"),
        ({"offset": 3}, TypeError, "offset is a tuple of two"),
        ({"size": (-1, 4)}, ValueError, "size lies from 0"),
        ({"pivot": (0, math.inf)}, ValueError, "two finite numbers"),
        ({"seconds": -1}, ValueError, "0 seconds or more"),
        ({"seconds": math.inf}, ValueError, "0 seconds or more"),
    ],
)
def test_a_wrong_frame_is_refused(changes, error, message):
    with pytest.raises(error, match=message):
        Frame(**{"image": IMAGE, "x": 0, "y": 0, "width": 8, "height": 8} | changes)


def test_a_wrong_sheet_is_refused():
    with pytest.raises(TypeError, match="made of Frame objects"):
        SpriteSheet([(0, 0, 8, 8)])
    with pytest.raises(ValueError, match="scale is above 0, not 0"):
        SpriteSheet([Frame(IMAGE, 0, 0, 8, 8)], scale=0)


def test_index_finds_the_first_frame_of_a_name_or_suggests_one():
    sheet = SpriteSheet(Frame(IMAGE, 0, 0, 8, 8, name=name) for name in ("gem", "coin", "coin"))
    assert (sheet.index("gem"), sheet.index("coin")) == (0, 1)
    with pytest.raises(ValueError, match=r"no frame 'coins'\. The closest names: 'coin'"):
        sheet.index("coins")
    with pytest.raises(ValueError, match="its frames have no names"):
        SpriteSheet.from_grid(IMAGE, 8, 4).index("")

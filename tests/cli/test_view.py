import json
import os
import sys
import unicodedata

import numpy as np
import PIL.Image
import pytest

from covey import Headless, Vec2
from covey.assets import AssetServer
from covey.cli.viewer.command import create_viewer
from covey.input import InputQueue, Key, MouseButton
from covey.render import Camera2D, screenshot
from covey.text import Text

RED, GREEN, BLUE, WHITE = COLORS = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)]
MAGENTA = (255, 0, 255)
MAP = '<map orientation="orthogonal" width="2" height="1" tilewidth="1" tileheight="1">{}</map>'


def write_image(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(np.array(rows, np.uint8)).save(path, "PNG")
    return path


def write_sheet(path, image="strip.png"):
    """Four frames of one pixel and 0.1 s, in the order of COLORS."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_image(path.parent / image, [COLORS])
    frames = {f"cell {x}": {"frame": {"x": x, "y": 0, "w": 1, "h": 1}} for x in range(4)}
    tags = [{"name": "idle", "from": 1, "to": 1}, {"name": "run #2", "from": 2, "to": 3}]
    path.write_text(json.dumps({"frames": frames, "meta": {"image": image, "frameTags": tags}}))
    return path


def write_map(path, image="strip.png", ids="1,2"):
    """Two tiles, and far to their left an object that shows a third."""
    write_image(path.parent / image, [COLORS])
    picture = f'<image source="{image}" width="4" height="1"/>'
    path.write_text(
        MAP.format(
            f'<tileset firstgid="1" tilewidth="1" tileheight="1">{picture}</tileset>'
            f'<layer><data encoding="csv">{ids}</data></layer>'
            '<objectgroup><object gid="3" x="-9" y="1"/></objectgroup>'
        )
    )
    return path


def pixels_of(path):
    with PIL.Image.open(path) as image:
        return np.asarray(image.convert("RGB"))


def colors_in(pixels):
    return set(map(tuple, pixels[::4, ::4, :3].reshape(-1, 3).tolist()))


class Viewer:
    def __init__(self, name):
        self.app, self.subject = create_viewer(str(name))
        self.input = self.app.insert_resource(Headless()).world.resource(InputQueue)
        self.app.update(0)

    def tap(self, key):
        self.input.tap(key)
        self.app.update(0)

    def color(self):
        return tuple(screenshot(self.app).pixels[360, 640, :3].tolist())

    def under(self, x, y):
        return tuple(self.app.world.query(Camera2D).single().screen_to_world(Vec2(x, y)))

    def text(self):
        return "\n".join(text.value for text in self.app.world.query(Text))

    def reload(self):
        self.app.world.resource(AssetServer).reload(self.subject.file.load())
        self.app.update(0)


@pytest.fixture
def viewer():
    opened = []
    yield lambda name: opened.append(Viewer(name)) or opened[-1]
    for each in opened:
        each.app.close()


def test_a_small_image_is_fitted_crisply_onto_a_checkerboard(gpu, covey, tmp_path):
    write_image(tmp_path / "a.png", [[(*RED, 255), (*GREEN, 255)], [(*BLUE, 255), (0, 0, 0, 0)]])
    result = covey("view", "a.png", "--headless", "--screenshot", "out.png")
    assert (result.returncode, result.stdout, result.stderr) == (0, "a.png: 2 x 2\n", "")
    pixels = pixels_of(tmp_path / "out.png")
    # Between the bars and margins there are 624 rows, so a texel is 312 pixels.
    shown = pixels[48:672, 328:952]
    assert (shown[:312, :312] == RED).all() and (shown[:312, 312:] == GREEN).all()
    assert (shown[312:, :312] == BLUE).all()
    assert colors_in(shown[312:, 312:]) == {(102, 102, 102), (136, 136, 136)}
    assert (pixels[47, 400] == pixels[200, 327]).all() and (pixels[47, 400] == pixels[200, 5]).all()


def test_a_large_image_is_shown_whole(viewer, tmp_path):
    shown = viewer(write_image(tmp_path / "wide.png", np.zeros((10, 2512, 3))))
    assert shown.under(12, 360)[0] == pytest.approx(-1256)
    assert "wide.png     50%     2512 x 10" in shown.text()


def test_the_wheel_zooms_at_the_cursor_a_drag_moves_and_f_fits(viewer, tmp_path):
    shown = viewer(write_image(tmp_path / "a.png", np.zeros((104, 104, 3))))
    held = shown.under(700, 300)
    assert held == pytest.approx((10, 10))
    shown.input.move_cursor(700, 300)
    shown.input.scroll(y=3)
    shown.tap(Key.A)
    assert "1200%" in shown.text()
    assert shown.under(700, 300) == pytest.approx(held, abs=0.05)
    shown.input.press(MouseButton.LEFT)
    shown.tap(Key.A)
    shown.input.move_cursor(100, 500)
    shown.tap(Key.A)
    assert shown.under(100, 500) == pytest.approx(held, abs=0.05)
    shown.tap(Key.F)
    assert shown.under(700, 300) == pytest.approx(held)


@pytest.mark.parametrize("notches", [-1e9, 1e9])
def test_no_zoom_or_window_is_too_extreme(gpu, viewer, tmp_path, notches):
    shown = viewer(write_image(tmp_path / "a.png", np.full((1, 8192, 3), 255)))
    shown.input.resize(1, 1)
    shown.tap(Key.A)
    shown.input.scroll(y=notches)
    shown.tap(Key.A)
    assert screenshot(shown.app).width == 1


def test_a_sheet_plays_and_steps(gpu, viewer, tmp_path):
    shown = viewer(write_sheet(tmp_path / "a.json"))
    shown.app.update(0.11)
    assert (shown.color(), "cell 1" in shown.text()) == (GREEN, True)
    for _ in range(2):
        shown.tap(Key.LEFT)
    shown.app.update(0.2)
    assert (shown.color(), "paused" in shown.text()) == (WHITE, True)
    shown.tap(Key.SPACE)
    shown.app.update(0.11)
    assert shown.color() == RED


def test_up_and_down_go_round_the_tags(gpu, viewer, tmp_path):
    shown = viewer(f"{write_sheet(tmp_path / 'a.json')}#idle")
    colors = [shown.color()]
    for key in (Key.DOWN, Key.DOWN, Key.UP):
        shown.tap(key)
        colors.append(shown.color())
    assert colors == [GREEN, BLUE, RED, BLUE]
    assert "#run #2" in shown.text()


def test_a_bad_reload_keeps_the_picture_until_the_file_is_mended(gpu, viewer, tmp_path, capsys):
    shown = viewer(path := write_image(tmp_path / "a.png", [[RED]]))
    path.write_bytes(b"")
    shown.reload()
    assert (shown.color(), "The file is empty" in shown.text()) == (RED, True)
    assert capsys.readouterr().err.count(f"Cannot show {path}") == 1
    write_image(path, [[BLUE] * 3])
    shown.reload()
    assert (shown.color(), "empty" in shown.text(), "3 x 1" in shown.text()) == (BLUE, False, True)


NAMES = ["a b/é.PNG", "take #2.png", "a.png#2.png", "a.json#b/c.png", "~/-.png"]
NAMES += [unicodedata.normalize("NFD", "été/été.png")]
NAMES += [os.fsdecode(b"caf\xe9.png"), "a\\b.png", "ab:/c.png"] * (sys.platform == "linux")


@pytest.mark.parametrize("name", NAMES, ids=ascii)
def test_any_name_of_an_image_will_do(covey, no_gpu, tmp_path, name):
    write_image(tmp_path / name, [[RED] * 3])
    result = covey("view", name, "--headless")
    assert (result.returncode, result.stdout.rpartition(": ")[2]) == (0, "3 x 1\n")


@pytest.mark.parametrize(
    ("label", "frames"), [("", "4 frames"), ("#run #2", "2 frames"), ("#cell 3", "1 frame")]
)
def test_a_sheet_may_name_an_image_above_it(covey, no_gpu, tmp_path, monkeypatch, label, frames):
    write_sheet(tmp_path / "#1" / "héro #1.json", "../é #1.png")
    monkeypatch.chdir(tmp_path / "#1")
    result = covey("view", f"héro #1.json{label}", "--headless")
    assert result.stdout == f"héro #1.json: {frames} of 1 x 1; tags: idle, run #2\n"


@pytest.fixture
def bad_files(tmp_path):
    whole = write_image(tmp_path / "good.png", [COLORS]).read_bytes()
    (tmp_path / "cut.png").write_bytes(whole[:45])
    (tmp_path / "cut.json").write_text(write_sheet(tmp_path / "good.json").read_text()[:40])
    for name in ("text.png", "notes.txt"):
        (tmp_path / name).write_text("words")
    for name in ("lost", "spoilt", "small"):
        write_sheet(tmp_path / f"{name}.json", f"{name}.png")
    (tmp_path / "lost.png").unlink()
    (tmp_path / "spoilt.png").write_bytes(whole[:45])
    write_image(tmp_path / "small.png", [[RED]])
    write_map(tmp_path / "bare.tmx", "gone.png")
    (tmp_path / "gone.png").unlink()
    (tmp_path / "unset.tmx").write_text(MAP.format('<tileset firstgid="1" source="gone.tsx"/>'))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("god.png", "Did you mean '{folder}/good.png'"),
        ("none.json#run", "There is no file"),
        ("none", "no such file"),
        (".", "a folder"),
        ("cut.png", "truncated"),
        ("cut.json", "truncated"),
        ("text.png", "no PNG"),
        ("notes.txt", "shows images"),
        ("good.json#idel", "Did you mean 'idle'"),
        ("good.png#idle", "no part 'idle'"),
        ("lost.json", "lost.png: There is no file"),
        ("spoilt.json#idle", "spoilt.png: The PNG is"),
        ("small.json", "It is 1 x 1"),
        ("bare.tmx", "gone.png: There is no file"),
        ("unset.tmx", "It needs '{folder}/gone.tsx'"),
    ],
)
def test_a_bad_file_gets_one_message(covey, no_gpu, bad_files, tmp_path, caplog, name, cause):
    result = covey("view", name)
    assert (result.returncode, result.stdout, caplog.text) == (1, "", "")
    (line,) = result.stderr.splitlines()
    assert line.startswith(f"Error: Cannot show {name.partition('#')[0]}: ")
    assert cause.format(folder=tmp_path.as_posix()) in line


@pytest.mark.parametrize("name", ["none.png", "notes.txt", "cut.json", "spoilt.json", "unset.tmx"])
def test_the_screenshot_of_a_bad_file_shows_the_placeholder(gpu, covey, bad_files, tmp_path, name):
    result = covey("view", name, "--screenshot", "out.png")
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert MAGENTA in colors_in(pixels_of(tmp_path / "out.png"))


@pytest.mark.parametrize(("option", "name"), [("--screenshot", "a.png"), ("--profile", "a.json")])
def test_no_output_overwrites_what_is_viewed(covey, tmp_path, option, name):
    write_sheet(tmp_path / "a.json", "a.png")
    before = (tmp_path / name).read_bytes()
    result = covey("view", "a.json", "--headless", option, name)
    assert (result.returncode, "would overwrite" in result.stderr) == (1, True)
    assert (tmp_path / name).read_bytes() == before


def test_a_window_follows_the_file_until_escape(screen, tmp_path):
    path = write_image(tmp_path / "a b.png", [[RED]])
    with screen.launch(sys.executable, "-m", "covey", "view", path) as program:
        window = program.wait_for_window("a b.png")
        for color in (RED, BLUE):
            program.wait_until(lambda c=color: tuple(screen.grab(window)[360, 640]) == c, color)
            write_image(path, [[BLUE]])
        screen.xdotool("key", "Escape")
        assert program.wait_for_exit() == 0


def test_the_public_samples_are_shown_unless_they_are_corrupt(covey, no_gpu, samples):
    files = [each for each in (samples / "images").rglob("*") if each.suffix in (".png", ".json")]
    failed = {each.name for each in files if covey("view", each, "--headless").returncode}
    assert files and failed == {each.name for each in files if each.name.startswith("x")}


def test_a_map_is_shown_whole_and_its_unknown_tiles_are_named(gpu, covey, tmp_path, caplog):
    write_map(tmp_path / "level.tmx", ids="1,9")
    result = covey("view", "level.tmx", "--headless", "--screenshot", "out.png")
    summary = "level.tmx: 2 x 1 orthogonal cells of 1 x 1, 2 layers, 1 object, 1 warning\n"
    assert (result.returncode, result.stdout) == (0, summary)
    assert {RED, BLUE, MAGENTA} <= colors_in(pixels_of(tmp_path / "out.png"))
    assert "tile id 9" in result.stderr + caplog.text


def test_a_json_map_is_told_from_a_sheet(covey, tmp_path):
    sizes = {"width": 3, "height": 2, "tilewidth": 8, "tileheight": 4}
    (tmp_path / "level.json").write_text(json.dumps({"orientation": "isometric", **sizes}))
    result = covey("view", "level.json", "--headless")
    assert result.stdout == "level.json: 3 x 2 isometric cells of 8 x 4\n"

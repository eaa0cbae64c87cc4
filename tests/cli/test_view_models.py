import base64
import itertools
import json

import numpy as np
import pytest

from covey import Headless, Vec3, With
from covey.assets import AssetServer
from covey.cli.viewer.command import create_viewer
from covey.gltf import ModelNodes
from covey.input import InputQueue, Key, MouseButton
from covey.mesh import Camera3D, OrbitControls, PointLight
from covey.render import screenshot
from covey.text import Text
from covey.transform import GlobalTransform, Transform

SQUARE = [(0, 0, 0), (2, 0, 0), (2, 1, 0), (0, 0, 0), (2, 1, 0), (0, 1, 0)]


def write_model(path, size=1.0, offset=0.0, animations=(), **more):
    """A red card of 2 x 1 that faces z. Each animation moves it along an axis of its own."""
    arrays = [
        np.multiply(SQUARE, size) + offset,
        [(0,), (1,)],
        *([(0, 0, 0), e] for e in np.eye(3)),
    ]
    arrays = [np.array(each, "<f4") for each in arrays]
    prefix = "data:application/octet-stream;base64,"
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "card", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [
            {"pbrMetallicRoughness": {"baseColorFactor": (1, 0, 0, 1), "metallicFactor": 0}}
        ],
        "buffers": [
            {"byteLength": each.nbytes, "uri": prefix + base64.b64encode(each.tobytes()).decode()}
            for each in arrays
        ],
        "bufferViews": [{"buffer": at, "byteLength": a.nbytes} for at, a in enumerate(arrays)],
        "accessors": [
            {"bufferView": at, "componentType": 5126, "count": len(each), "type": kind}
            for at, each in enumerate(arrays)
            for kind in ["SCALAR" if at == 1 else "VEC3"]
        ],
        "animations": [
            {
                "name": name,
                "samplers": [{"input": 1, "output": 2 + axis}],
                "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
            }
            for axis, name in enumerate(animations)
        ],
    }
    path.write_text(json.dumps(document | more))
    return path


class Viewer:
    def __init__(self, name):
        self.app, self.subject = create_viewer(str(name))
        self.world = self.app.insert_resource(Headless()).world
        self.input = self.world.resource(InputQueue)
        self.app.update(0)

    def tap(self, key, seconds=0.0):
        self.input.tap(key)
        for delta in (0, 0, seconds):
            self.app.update(delta)

    def card(self, kind):
        return self.world.get(self.world.query(ModelNodes).single()["card"], kind)

    def corners(self, size=1.0, offset=0.0):
        """Left, top, right and bottom on the screen."""
        lens, placed = self.world.query(Camera3D).single(), self.card(GlobalTransform)
        points = (Vec3(*each) * size + Vec3(1, 1, 1) * offset for each in SQUARE)
        shown = [tuple(lens.world_to_screen(placed.transform_point(each))) for each in points]
        return *np.min(shown, 0), *np.max(shown, 0)

    def text(self):
        return "\n".join(text.value for text in self.world.query(Text))

    def reload(self):
        self.world.resource(AssetServer).reload(self.subject.file.load())
        self.app.update(0)
        self.app.update(0)


@pytest.fixture
def viewer():
    opened = []
    yield lambda name: opened.append(Viewer(name)) or opened[-1]
    for each in opened:
        each.app.close()


@pytest.mark.parametrize(("size", "offset"), [(1e-9, 0), (1e9, 1e12)])
def test_a_model_of_any_size_is_framed_and_lit_in_the_first_frame(
    gpu, viewer, tmp_path, size, offset
):
    shown = viewer(write_model(tmp_path / "a.gltf", size, offset))
    left, top, right, bottom = shown.corners(size, offset)
    assert left > 12 and right < 1268 and top > 48 and bottom < 672
    assert bottom - top > 0.75 * 624
    red, green, blue, _ = screenshot(shown.app).pixels[360, 640]
    assert red > 170 and max(green, blue) < 80


def test_it_is_refitted_to_the_window_until_it_is_moved_and_again_after_f(viewer, tmp_path):
    shown = viewer(write_model(tmp_path / "a.gltf"))
    fitted = shown.corners()
    shown.input.resize(300, 720)
    shown.tap(Key.A)
    left, _, right, _ = shown.corners()
    assert 12 < left < 60 and 240 < right < 288
    shown.input.move_cursor(100, 300)
    shown.input.press(MouseButton.RIGHT)
    shown.input.move_cursor(200, 300)
    shown.input.release(MouseButton.RIGHT)
    shown.tap(Key.A, 0.25)
    moved = shown.world.query(OrbitControls).single().target
    shown.input.resize(1280, 720)
    shown.tap(Key.A)
    assert shown.world.query(OrbitControls).single().target == moved != Vec3()
    shown.tap(Key.F, 0.25)
    assert shown.corners() == pytest.approx(fitted, abs=0.01)


def test_the_first_animation_plays_and_keys_pause_step_and_switch(viewer, tmp_path):
    shown = viewer(write_model(tmp_path / "a.gltf", animations=["slide", "rise"]))
    for key, place, caption in (
        (Key.A, (0.25, 0, 0), "slide (1 of 2)     0.25 of 1.00 s"),
        (Key.SPACE, (0.25, 0, 0), "paused"),
        (Key.LEFT, (0.25 - 1 / 30, 0, 0), "0.22 of 1.00 s     paused"),
        (Key.DOWN, (0, 0.25, 0), "rise (2 of 2)"),
        (Key.DOWN, (0, 0, 0), "at rest"),
        (Key.RIGHT, (0, 0, 0), "at rest"),
        (Key.UP, (0, 0.25, 0), "rise (2 of 2)"),
    ):
        shown.tap(key, 0.25)
        assert tuple(shown.card(Transform).translation) == pytest.approx(place), key
        assert caption in shown.text()
    assert shown.app.ambiguities() == []


def test_a_bad_reload_keeps_the_model_until_the_file_is_mended(viewer, tmp_path, capsys, caplog):
    shown = viewer(path := write_model(tmp_path / "a.gltf", animations=["slide", "rise"]))
    fitted = shown.corners()
    shown.tap(Key.DOWN)
    write_model(path, nodes=[{"mesh": 7}])
    shown.reload()
    assert capsys.readouterr().err.count(f"Cannot show {path}") == 1
    assert "Cannot show" in shown.text() and shown.corners() == fitted
    caplog.clear()
    write_model(path, size=50, animations=["slide"])
    shown.reload()
    assert "Cannot show" not in shown.text() and "100 x 50 x 0     slide (1 of 1)" in shown.text()
    assert shown.corners(50) == pytest.approx(fitted, abs=0.01)
    assert caplog.messages == []


def test_a_model_s_own_lights_are_put_out(viewer, tmp_path):
    lamp = {"name": "card", "mesh": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}}
    lights = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 5000}]}}
    shown = viewer(write_model(tmp_path / "a.gltf", nodes=[lamp], extensions=lights))
    assert len(shown.world.query(PointLight)) == 0


@pytest.mark.parametrize(
    ("label", "changes", "summary"),
    [
        ("", {"animations": ["slide", "rise"]}, "2 x 1 x 0; animations: slide, rise"),
        ("", {"size": 0}, "nothing to draw"),
        ("#Scene1", {"scenes": [{"nodes": [0]}, {}]}, "nothing to draw"),
    ],
)
def test_the_summary(covey, no_gpu, tmp_path, label, changes, summary):
    write_model(tmp_path / "a b.GLTF", **changes)
    result = covey("view", f"a b.GLTF{label}", "--headless")
    assert (result.returncode, result.stdout, result.stderr) == (0, f"a b.GLTF: {summary}\n", "")


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("b.glb", {}, "There is no file"),
        ("a.gltf", {"buffers": [{"byteLength": 72, "uri": "gone.bin"}] * 5}, "gone.bin"),
        ("a.gltf", {"extensionsRequired": ["EXT_unheard_of"]}, "EXT_unheard_of"),
        ("a.gltf#Scene7", {}, "Scene7"),
        ("a.gltf#Material0", {}, "is not a scene"),
    ],
)
def test_a_bad_model_gives_its_cause(covey, no_gpu, tmp_path, name, changes, cause):
    write_model(tmp_path / "a.gltf", **changes)
    result = covey("view", name, "--headless")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.count("Cannot show") == 1 and cause in result.stderr


def test_each_sample_shows_in_the_middle(gpu, viewer, samples, caplog):
    paths = sorted(itertools.chain(*(samples.glob(f"gltf/*/*.{e}") for e in ("glb", "gltf"))))
    assert paths
    for path in paths:
        shown = viewer(path)
        shown.input.resize(320, 240)
        shown.app.update(0)
        with_model = screenshot(shown.app).pixels[48:192].astype(int)
        shown.world.query(Transform, where=With[ModelNodes]).single().y += 1000
        shown.app.update(0)
        changes = abs(screenshot(shown.app).pixels[48:192] - with_model).max(2) > 30
        assert changes[:, 80:240].mean() > 0.05, path.name
    assert caplog.messages == []

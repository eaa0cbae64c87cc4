import math

import pytest

from covey import App, Changed, DefaultPlugins, Entity, Last, Or, Query, Time, Vec2, Vec3
from covey.input import InputQueue, Key, MouseButton
from covey.mesh import Camera3D, FlyControls, MeshPlugin, OrbitControls
from covey.render import Camera
from covey.transform import Transform

ORBIT_QUARTER = math.pi / 2 / 0.006  # pixels
FLY_QUARTER = math.pi / 2 / 0.004


class Rig:
    """A camera 10 units from the origin, with the cursor in the middle of the window."""

    def __init__(self, app, components):
        self.app, self.inputs = app, app.world.resource(InputQueue)
        self.entity = app.world.spawn(Transform(z=10))
        app.world.insert(self.entity, *components)
        self.transform, self.lens = self.get(Transform), self.get(Camera3D)
        self.inputs.move_cursor(640, 360)
        app.update(0)

    def get(self, kind):
        return self.app.world.get(self.entity, kind)

    def drag(self, x, y, button=MouseButton.LEFT, start=(640, 360)):
        """The moves before the press and after the release must not count."""
        self.inputs.move_cursor(*start)
        self.inputs.press(button)
        self.inputs.move_cursor(start[0] + x, start[1] + y)
        self.inputs.release(button)
        self.inputs.move_cursor(650, 350)

    def run(self, seconds=0.1, rate=10):
        for _ in range(round(seconds * rate)):
            self.app.update(1 / rate)
        return tuple(self.transform.translation)


@pytest.fixture
def rig():
    with App().add_plugins(MeshPlugin()) as app:
        yield lambda *components: Rig(app, components)


def near(*values):
    return pytest.approx(values, abs=2e-3)


def test_it_faces_the_target_from_where_it_is_put(rig):
    camera = rig(OrbitControls(Vec3(10, 0, 10)))
    assert (*camera.run(), *camera.transform.forward) == near(0, 0, 10, 1, 0, 0)
    camera.transform.translation = Vec3(10, 3, 14)
    assert (*camera.run(), *camera.transform.forward) == near(10, 3, 14, 0, -0.6, -0.8)


def test_a_camera_on_its_target_steps_back(rig):
    assert rig(OrbitControls(), Transform()).run() == near(0, 2, 5)


def test_a_drag_takes_the_scene_along(rig):
    camera = rig(OrbitControls(lag=0))
    camera.drag(ORBIT_QUARTER, 0)
    assert camera.run() == near(-10, 0, 0)
    camera.drag(0, ORBIT_QUARTER / 3)
    assert camera.run() == near(-math.sqrt(75), 5, 0)
    assert tuple(camera.lens.world_to_screen(Vec3())) == near(640, 360)


def test_a_drag_follows_a_captured_mouse(rig):
    camera = rig(OrbitControls(lag=0))
    camera.inputs.press(MouseButton.LEFT)
    camera.inputs.move_mouse(5 * ORBIT_QUARTER, 0)
    assert camera.run() == near(-10, 0, 0)


def test_it_stops_at_the_pole_and_comes_back_the_same_way(rig):
    camera = rig(OrbitControls(lag=0))
    camera.drag(ORBIT_QUARTER, 5000)
    assert camera.run(1)[1] == pytest.approx(10)
    camera.drag(0, -ORBIT_QUARTER + 1e-3 / 0.006)
    assert camera.run() == near(-10, 0, 0)


@pytest.mark.parametrize("rate", [10, 60, 240])
def test_smoothing_does_not_depend_on_the_frame_rate(rig, rate):
    camera = rig(OrbitControls(lag=0.1))
    camera.drag(ORBIT_QUARTER * 4 / 3, 0)
    assert camera.run(0.2, rate) == near(-10, 0, 0)


def test_the_wheel_zooms_within_the_limits(rig):
    camera = rig(OrbitControls(lag=0, min_distance=2, max_distance=20))
    for notches, distance in ((2, 10 / 1.15**2), (1e9, 2), (-1, 2.3), (-99, 20)):
        camera.inputs.scroll(y=notches)
        assert camera.run() == near(0, 0, distance)


def test_an_orthographic_camera_zooms_by_its_height(rig):
    camera = rig(OrbitControls(lag=0), Camera3D(orthographic=True, height=2))
    camera.inputs.scroll(y=-1)
    assert (*camera.run(), camera.lens.height) == near(0, 0, 10, 2.3)


def test_pitch_limits(rig):
    camera = rig(OrbitControls(lag=0, min_pitch=math.pi / 6, max_pitch=math.pi / 3))
    assert camera.run() == near(0, 5, math.sqrt(75))
    camera.drag(0, 999)
    assert camera.run() == near(0, math.sqrt(75), 5)


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize("button", [MouseButton.RIGHT, MouseButton.MIDDLE, MouseButton.LEFT])
def test_panning_keeps_the_target_s_depth_under_the_cursor(rig, button, orthographic):
    camera = rig(OrbitControls(), Camera3D(orthographic=orthographic), Transform(x=3, y=4, z=5))
    if button is MouseButton.LEFT:
        camera.inputs.press(Key.LEFT_SHIFT)
    camera.drag(100, -50, button)
    camera.run(2)
    assert tuple(camera.lens.world_to_screen(Vec3())) == near(740, 310)


def test_auto_rotation_waits_for_a_drag_and_not_for_a_pause(rig):
    camera = rig(OrbitControls(auto_rotation=math.pi / 2))
    camera.app.world.resource(Time).paused = True
    assert camera.run(1, 144) == near(10, 0, 0)
    camera.inputs.press(MouseButton.LEFT)
    assert camera.run(1) == near(10, 0, 0)
    camera.inputs.focus(False)
    assert camera.run(1) == near(0, 0, -10)


def test_a_drag_belongs_to_the_viewport_where_it_began(rig):
    camera = rig(OrbitControls(lag=0), Camera(viewport_size=Vec2(0.5, 1)))
    camera.drag(-300, 0, start=(700, 300))
    camera.inputs.scroll(y=3)
    assert camera.run() == (0, 0, 10)
    camera.drag(ORBIT_QUARTER, 0, start=(600, 300))
    assert camera.run() == near(-10, 0, 0)


@pytest.mark.parametrize(
    "components",
    [
        [OrbitControls(enabled=False)],
        [FlyControls(enabled=False)],
        [OrbitControls(), Camera(active=False)],
        [FlyControls(), Camera(active=False)],
        [OrbitControls(can_pan=False)],
    ],
)
def test_what_is_switched_off_stays(rig, components):
    camera = rig(*components)
    camera.drag(50, 50, MouseButton.RIGHT)
    camera.inputs.press(Key.W)
    assert (*camera.run(), *camera.transform.forward) == (0, 0, 10, 0, 0, -1)


@pytest.mark.parametrize("controls", [OrbitControls(Vec3(100.1, 0.3, -7)), FlyControls()])
def test_a_camera_comes_to_rest_and_writes_nothing(rig, controls):
    kinds = Or[Changed[Transform], Changed[Camera3D], Changed[type(controls)]]
    counts = []

    def count(changed: Query[Entity, kinds]) -> None:
        counts.append(len(changed))

    camera = rig(controls)
    camera.app.add_systems(Last, count)
    camera.drag(37, 21)
    camera.drag(11, 13, MouseButton.RIGHT)
    camera.inputs.press(Key.W)
    camera.run()
    camera.inputs.release(Key.W)
    camera.run(2, 60)
    assert (counts[:9], counts[-9:]) == ([1] * 9, [0] * 9)


@pytest.mark.parametrize(
    ("controls", "cause"),
    [
        (OrbitControls(Vec3(math.nan, 0, 0)), "target"),
        (OrbitControls(lag=-1), "lag"),
        (OrbitControls(min_distance=5, max_distance=4), "max_distance"),
        (OrbitControls(min_pitch=math.nan), "min_pitch"),
        (FlyControls(speed=math.inf), "speed"),
    ],
)
def test_a_bad_setting_is_named_once_and_spoils_nothing(rig, caplog, controls, cause):
    camera = rig(controls)
    camera.drag(50, 50)
    camera.inputs.press(Key.W)
    assert camera.run(0.3) == (0, 0, 10)
    (message,) = caplog.messages
    assert cause in message


@pytest.mark.parametrize(
    ("keys", "end"),
    [
        ("W", (0, 0, 8)),
        ("S", (0, 0, 12)),
        ("A", (-2, 0, 10)),
        ("E", (0, 2, 10)),
        ("D Q", (math.sqrt(2), -math.sqrt(2), 10)),
        ("W S", (0, 0, 10)),
        ("W RIGHT_SHIFT", (0, 0, 2)),
    ],
)
def test_flying(rig, keys, end):
    camera = rig(FlyControls(speed=2, lag=0))
    for name in keys.split():
        camera.inputs.press(Key[name])
    assert camera.run(1) == near(*end)


@pytest.mark.parametrize("rate", [10, 144])
def test_a_glide_does_not_depend_on_the_frame_rate(rig, rate):
    camera = rig(FlyControls(speed=4, lag=0.5))
    camera.inputs.press(Key.E)
    assert camera.run(0.5, rate) == near(0, 2 - 1 / math.log(2), 10)  # the integral of 4 - 4^(1-t)


def test_it_flies_where_it_looks_at_the_wheel_s_speed(rig):
    camera = rig(FlyControls(speed=8, lag=0))
    camera.drag(FLY_QUARTER, -FLY_QUARTER / 3, MouseButton.RIGHT)
    camera.drag(99, 99)
    camera.inputs.scroll(y=1)
    camera.inputs.press(Key.W)
    assert (*camera.run(1), *camera.transform.right) == near(math.sqrt(75), 5, 10, 0, 0, 1)


def test_no_order_is_left_open():
    with App().add_plugins(DefaultPlugins(), MeshPlugin()) as app:
        assert app.ambiguities() == []

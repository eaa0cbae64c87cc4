import pytest

from covey import App, Vec2
from covey.demos.boids import SIGHT, Flock, Position, Sky, Velocity, alignment, create_app
from covey.input import InputQueue, MouseButton
from covey.render import Camera2D, screenshot
from covey.spatial import Grid


def fly(app, frames):
    for _ in range(frames):
        app.update(1 / 60)


def mean_neighbours(world):
    grid = world.resource(Grid)
    seen = sum(len(list(grid.near(bird.value, SIGHT))) - 1 for bird in world.query(Position))
    return seen / len(world)


def test_there_are_fifty_thousand_birds_by_default():
    assert len(create_app().world.query(Position)) == 50_000


def test_the_sky_grows_so_that_density_stays_the_same():
    small, large = (create_app(count).world.resource(Sky).side for count in (100, 400))
    assert large == pytest.approx(2 * small)


def test_scattered_birds_come_to_fly_the_same_way_as_their_neighbours():
    app = App().add_plugins(Flock(1000))
    assert abs(alignment(app.world)) < 0.1
    fly(app, 300)
    assert alignment(app.world) > 0.8


def test_birds_gather_but_flocks_never_grow_dense():
    app = App().add_plugins(Flock(1000))
    fly(app, 1)
    scattered = mean_neighbours(app.world)
    fly(app, 3000)
    assert 1.2 * scattered < mean_neighbours(app.world) < 3 * scattered


def test_compiled_and_interpreted_flocks_end_the_same(checksum_after):
    native = checksum_after(create_app(200), 60, interpret=False)
    assert native == checksum_after(create_app(200), 60, interpret=True)


def test_a_bird_is_drawn_as_a_dart_that_points_its_way_in_the_colour_of_its_heading(gpu):
    app = create_app(1)
    side = app.world.resource(Sky).side
    position, velocity = app.world.query(Position, Velocity).single()
    position.value, velocity.value = Vec2(side / 2, side / 2), Vec2(0, 40)
    app.update(0)
    pixels = screenshot(app).pixels
    widths = (pixels[:, :, 1] > 200).sum(axis=1)
    assert 0 < widths[200] < widths[350] < widths[500]
    assert pixels[400, 400, :3].tolist() == pytest.approx([166, 242, 89], abs=2)


def test_the_whole_sky_is_in_view_until_the_wheel_zooms_in_on_the_cursor():
    app = create_app(50)
    fly(app, 1)
    side, mouse = app.world.resource(Sky).side, app.world.resource(InputQueue)

    def seen_at(x, y):
        fly(app, 1)
        return tuple(app.world.query(Camera2D).single().screen_to_world(Vec2(x, y)) / side)

    assert seen_at(0, 800) + seen_at(800, 0) == pytest.approx((0, 0, 1, 1), abs=1e-5)
    mouse.move_cursor(200, 200)
    mouse.scroll(y=1)
    assert seen_at(200, 200) + seen_at(800, 200) == pytest.approx((0.25, 0.75, 0.85, 0.75))
    mouse.press(MouseButton.LEFT)
    mouse.move_cursor(160, 200)
    assert seen_at(160, 200) == pytest.approx((0.25, 0.75))
    mouse.scroll(y=-9)
    assert seen_at(0, 800) == pytest.approx((0, 0), abs=1e-5)

"""Buttons, worked by injected input. The window is 64 x 48."""

import math

import pytest

from covey import Changed, ChildOf, Entity, EventReader, Last, Quat, Query, Time, Update, Vec2, Vec3
from covey.input import Key, MouseButton, PadAxis, PadButton
from covey.render import Anchor, Camera, Camera2D, Image, Parallax, ScreenAnchor, Visibility
from covey.sprite import Rectangle
from covey.ui import Button, Clicked

from ..canvas import BLUE, GREEN, RED, assert_close, box_of, srgb

LEFT = MouseButton.LEFT


class Menu:
    def __init__(self, canvas):
        self.canvas, self.world, self.inputs = canvas, canvas.world, canvas.inputs
        self._clicks = clicks = []

        def note(events: EventReader[Clicked]):
            clicks.extend(event.entity for event in events)

        canvas.app.add_systems(Update, note)

    def add(self, *others, focused=False, enabled=True, **place):
        button = Button(Vec2(20, 10), RED, GREEN, BLUE, 0, enabled, focused)
        return self.canvas.spawn(button, *others, **place)

    def clicks(self):
        """Those of the next frame."""
        self._clicks.clear()
        self.canvas.step()
        return self._clicks.copy()

    def tap(self, button):
        self.canvas.step()
        self.inputs.tap(button)
        return self.clicks()

    def click(self, x, y):
        self.inputs.move_cursor(x, y)
        return self.tap(LEFT)

    def focus_after(self, *buttons):
        for button in buttons:
            self.tap(button)
        [entity] = [entity for entity, button in self.world.query(Entity, Button) if button.focused]
        return entity


@pytest.fixture
def menu(canvas):
    return Menu(canvas)


def test_a_click_is_a_press_and_a_release_and_shows(menu):
    entity, observed = menu.add(), []
    menu.world.observe(Clicked, lambda event: observed.append(event.entity), entity)

    def colour():
        return tuple(menu.canvas.shot()[24, 32])

    assert box_of(menu.canvas.shot()) == (22, 19, 20, 10)
    assert colour() == (255, 0, 0)
    menu.inputs.move_cursor(41, 28)
    assert colour() == (0, 255, 0)
    menu.inputs.press(LEFT)
    assert (menu.clicks(), colour()) == ([], (0, 0, 255))
    menu.inputs.release(LEFT)
    assert (menu.clicks(), colour(), observed) == ([entity], (0, 255, 0), [entity])
    assert menu.tap(MouseButton.RIGHT) == menu.click(43, 28) == []


@pytest.mark.parametrize(
    ("path", "is_click"), [((16, 48), False), ((32, 16), False), ((16, 48, 16), True)]
)
def test_dragging(menu, path, is_click):
    first, _ = menu.add(x=-16), menu.add(x=16)
    menu.canvas.step()
    menu.inputs.move_cursor(path[0], 24)
    menu.inputs.press(LEFT)
    for x in path:
        menu.inputs.move_cursor(x, 24)
        assert menu.clicks() == []
    menu.inputs.release(LEFT)
    assert menu.clicks() == ([first] if is_click else [])


def test_losing_the_focus_of_the_window_is_no_click(menu):
    menu.add()
    menu.canvas.step()
    menu.inputs.move_cursor(32, 24)
    menu.inputs.press(LEFT)
    menu.canvas.step()
    menu.inputs.focus(False)
    assert menu.clicks() == []


def test_a_cursor_outside_the_window_is_over_nothing(menu):
    menu.add()
    menu.inputs.move_cursor(32, 24, inside=False)
    assert menu.tap(LEFT) == []


def test_a_button_cannot_be_clicked_before_it_has_been_shown(menu):
    menu.inputs.move_cursor(32, 24)
    menu.add(focused=True, x=500)
    menu.inputs.tap(LEFT)
    menu.inputs.tap(Key.ENTER)
    assert menu.clicks() == []


def test_the_one_on_top_is_clicked(menu):
    menu.world.despawn(menu.add())
    in_order = [menu.add(ScreenAnchor(), z=-5), menu.add(z=1), *[menu.add(), menu.add()][::-1]]
    menu.add(ChildOf(menu.canvas.spawn(Visibility(False))), ScreenAnchor())
    for entity in in_order:
        assert menu.click(32, 24) == [entity]
        menu.world.despawn(entity)


def test_a_disabled_button_is_dim_and_shields_what_is_behind(menu):
    top = menu.add(enabled=False, focused=True, z=1)
    assert_close(menu.canvas.shot()[24, 32], srgb([0.4, 0, 0]))
    menu.add()
    assert menu.click(32, 24) == menu.tap(Key.ENTER) == []
    menu.world.get(top, Button).enabled = True
    assert menu.click(32, 24) == [top]


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize("on_screen", [False, True])
def test_it_is_clicked_where_it_is_drawn(menu, scale, on_screen):
    menu.inputs.resize(64, 48, scale)
    camera = Camera(viewport_position=Vec2(0.5, 0), viewport_size=Vec2(0.5, 1))
    menu.canvas.spawn(camera, Camera2D(zoom=1.5), x=20, rotation=Quat.from_rotation_z(0.3))
    where = ScreenAnchor(Anchor.LEFT) if on_screen else Parallax()
    place = {"rotation": Quat.from_rotation_z(math.pi / 5), "scale": Vec3(-1, 1.5, 1)}
    entity = menu.add(where, Rectangle(anchor=Vec2(0.25, 0)), x=14, y=-3, **place)
    drawn, counts = menu.canvas.shot()[::scale, ::scale, 0], [0, 0]
    for x in range(1, 64, 4):
        for y in range(1, 48, 4):
            if drawn[y, x] in (0, 255):
                is_hit = bool(drawn[y, x])
                assert menu.click(x + 0.5 / scale, y + 0.5 / scale) == [entity] * is_hit
                counts[is_hit] += 1
    assert min(counts) > 10


def test_only_cameras_that_show_it_in_the_window_count(menu):
    entity = menu.add(Visibility(layers=2))
    target = menu.canvas.add(Image.blank(64, 48))
    for camera in (Camera(), Camera(layers=2, active=False), Camera(layers=2, target=target)):
        menu.canvas.spawn(camera, Camera2D())
    assert menu.click(32, 24) == []
    menu.world.despawn(menu.canvas.spawn())
    menu.canvas.spawn(Camera(layers=2), Camera2D())
    assert menu.click(32, 24) == [entity]
    later = menu.add(Visibility(layers=4), z=-1)
    menu.canvas.spawn(Camera(layers=4), Camera2D())
    assert menu.click(32, 24) == [later]


def test_keys_do_nothing_until_a_button_has_the_focus(menu):
    entity = menu.add()
    assert menu.click(32, 24) == [entity]
    assert menu.tap(Key.TAB) == menu.tap(Key.DOWN) == menu.tap(Key.ENTER) == []


@pytest.mark.parametrize("button", [Key.ENTER, Key.NUMPAD_ENTER, Key.SPACE, PadButton.SOUTH])
def test_confirming_works_while_the_game_is_paused(menu, button):
    menu.world.resource(Time).paused = True
    menu.inputs.connect()
    menu.add(x=-20)
    entity = menu.add(focused=True, x=20)
    assert menu.tap(button) == [entity]
    assert tuple(menu.canvas.shot()[24, 52]) == (0, 255, 0)


@pytest.mark.parametrize("device", [lambda way: Key[way], lambda way: PadButton[f"DPAD_{way}"]])
def test_directions_wrap_and_pass_over_what_cannot_be_used(menu, device):
    menu.inputs.connect()
    grid = {
        (x, y): menu.add(ScreenAnchor(Vec2(x / 4, 0)), focused=x == y == 0, y=-15 * y)
        for x in range(2)
        for y in (3, 0, 2)
    }
    menu.add(ScreenAnchor(), enabled=False, y=-15)
    menu.add(ScreenAnchor(), Visibility(False), y=-16)
    walk = "DOWN", (0, 2), "RIGHT", (1, 2), "DOWN", (1, 3), "DOWN", (1, 0), "LEFT", (0, 0)
    for way, place in [*zip(walk[::2], walk[1::2], strict=True), ("UP", (0, 3))]:
        assert menu.focus_after(device(way)) == grid[place]


def test_a_stick_moves_the_focus_once(menu):
    menu.inputs.connect()
    entities = [menu.add(focused=x == 0, x=x) for x in (0, 30, 60)]
    menu.canvas.step()
    menu.inputs.move_axis(PadAxis.LEFT_X, 1)
    menu.canvas.step(5)
    assert menu.focus_after() == entities[1]


def test_tab_goes_by_the_order_of_spawning(menu):
    entities = [menu.add(focused=y == 0, y=y) for y in (0, 20, -20)]
    assert [menu.focus_after(Key.TAB) for _ in range(3)] == [*entities[1:], entities[0]]
    menu.inputs.press(Key.LEFT_SHIFT)
    assert menu.focus_after(Key.TAB) == entities[2]


def test_only_a_cursor_that_moves_takes_the_focus(menu):
    upper, lower = menu.add(focused=True, y=12), menu.add(y=-12)
    menu.inputs.move_cursor(0, 0)
    menu.canvas.step()
    menu.inputs.move_cursor(32, 36)
    menu.canvas.step()
    assert menu.focus_after() == lower
    assert menu.focus_after(Key.UP, Key.A) == upper


def test_a_newer_menu_takes_the_focus(menu):
    menu.add(focused=True)
    menu.canvas.step(2)
    newer = menu.add(focused=True, x=30)
    assert menu.tap(Key.ENTER) == [newer]
    assert menu.focus_after() == newer


def test_a_button_at_rest_does_not_change(menu):
    changed = []

    def note(buttons: Query[Button, Changed[Button]]):
        changed.append(len(list(buttons)))

    menu.canvas.app.add_systems(Last, note)
    menu.add(focused=True)
    menu.canvas.step(3)
    assert changed == [1, 0, 0]


def test_a_click_counts_where_it_was_made_not_where_the_cursor_ends_the_frame(menu):
    entity = menu.add()
    menu.inputs.move_cursor(2, 2)
    menu.canvas.step()
    menu.inputs.tap(LEFT)
    menu.inputs.move_cursor(32, 24)
    assert menu.clicks() == []
    menu.inputs.tap(LEFT)
    menu.inputs.move_cursor(2, 2)
    assert menu.clicks() == [entity]

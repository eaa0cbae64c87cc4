"""The order of drawing, draw calls, culling, and the atlas."""

import gc
import weakref

import numpy as np
import pytest

from covey import Color, Component, Mut, Quat, Query, Update, Vec2, Vec3, batch
from covey.assets import Assets
from covey.render import Anchor, Camera2D, Image, Parallax, Visibility
from covey.sprite import (
    Blend,
    Circle,
    Filter,
    Line,
    Material,
    Rectangle,
    Shader,
    Sprite,
    SpriteSheet,
)
from covey.text import Text
from covey.transform import Transform

from ..canvas import BLUE, GREEN, RED, assert_same, box_of, noise, pasted

PLAIN = "fn fragment(in: Fragment) -> vec4f { return in.color; }"
# Each covers the middle of the window. The stem of the letter does.
KINDS = (
    lambda color: Rectangle(color=color),
    lambda color: Circle(color=color),
    lambda color: Line(Vec2(-9, 0), color=color, width=20),
    lambda color: Sprite(color=color, size=Vec2(20, 20)),
    lambda color: Text("I", 100, color),
)


class Marked(Component): ...


def middle(canvas):
    return tuple(canvas.shot()[24, 32])


def test_higher_is_in_front(canvas):
    depths = [3e38, 1e-40, -2.5, 7, -0.0, -1e30, 6.999, -2.4]
    entities = {
        z: (n, canvas.spawn(KINDS[n % 5](Color(n / 255, 1, 0)), z=z)) for n, z in enumerate(depths)
    }
    for z in sorted(depths, reverse=True):
        assert middle(canvas) == (entities[z][0], 255, 0)
        canvas.world.despawn(entities[z][1])


def test_equal_depths_keep_the_order_of_spawning(canvas):
    random, living = np.random.default_rng(3), []
    for number in range(120):
        color = Color(number / 255, 1, 0)
        entity = canvas.spawn(KINDS[random.integers(5)](color), z=random.choice([0.0, -0.0]))
        living.append((number, entity))
        moved = living[random.integers(len(living))][1]
        if canvas.world.has(moved, Marked):
            canvas.world.remove(moved, Marked)
        else:
            canvas.world.insert(moved, Marked())
        if len(living) > 1 and random.random() < 0.7:
            canvas.world.despawn(living.pop(random.integers(len(living)))[1])
    while living:
        number, entity = living.pop()
        assert middle(canvas) == (number, 255, 0)
        canvas.world.despawn(entity)


def test_the_order_on_one_entity(canvas):
    parts = [kind(Color(n / 255, 1, 0)) for n, kind in enumerate(KINDS)]
    entity = canvas.spawn(*parts)
    for number in reversed(range(5)):
        assert middle(canvas) == (number, 255, 0)
        canvas.world.remove(entity, type(parts[number]))


def test_what_systems_write_is_drawn(canvas, mode):
    @mode
    def paint(sprites: Query[Mut[Sprite]], texts: Query[tuple[Mut[Text], Mut[Transform]]]):
        for sprite in sprites:
            sprite.color = Color(1 - sprite.color.r, 1, 0)
        for text, place in texts:
            text.color, text.size, place.z = BLUE, text.size * 2, place.z + 0.4

    canvas.app.add_systems(Update, paint)
    canvas.spawn(Sprite(size=Vec2(9, 9)), z=1)
    canvas.spawn(Text("I", 10))
    assert [middle(canvas) for _ in range(3)] == [(0, 255, 0), (255, 255, 0), (0, 0, 255)]


def test_small_images_shapes_and_text_share_one_draw_call(canvas):
    for number in range(50):
        options = {"filter": Filter(number % 2), "blend": Blend(number // 2 % 2)}
        canvas.spawn(Sprite(canvas.image(noise(8, 8, number)), **options), z=number % 7)
        canvas.spawn(KINDS[number % 5](RED), z=number % 3)
    canvas.shot()
    assert (canvas.draw_calls, canvas.quads) == (1, 100)


def test_a_hundred_thousand_sprites_are_one_draw_call(make_canvas):
    canvas = make_canvas(400, 250)
    y, x = np.divmod(np.arange(100_000), 400)
    places = batch(Transform, x=x - 199.5, y=y - 124.5)
    canvas.world.spawn_batch(100_000, places, Sprite(canvas.image([[(9, 99, 199)]])))
    assert_same(canvas.shot(), (9, 99, 199))
    assert (canvas.draw_calls, canvas.quads) == (1, 100_000)


def test_more_than_the_device_can_bind_is_reported_and_survived(canvas, caplog, monkeypatch):
    monkeypatch.setattr("covey.render.buffers.MAX_STORAGE_BYTES", 48 * 1400)
    canvas.spawn(Circle())
    for count, complaints in [(600, 0), (600, 1)]:
        canvas.world.spawn_batch(count, Transform(x=999), Sprite())
        assert_same([canvas.shot(), canvas.shot()], 255)
        assert len(caplog.messages) == complaints
    assert "1,400 sprites" in caplog.text


def test_a_change_of_texture_or_material_is_another_draw_call(canvas):
    first, second = (canvas.image(noise(2, 1100, seed)) for seed in range(2))
    material = canvas.add(Material(canvas.add(Shader(PLAIN))))
    steps = [
        (Circle(), 1),
        (Sprite(first), 1),
        (Circle(), 1),
        (Sprite(first), 1),
        (Sprite(second), 2),
        (Sprite(second, material=material), 3),
        (Sprite(material=material), 3),
        (Circle(), 4),
        (Sprite(first), 4),
    ]
    for component, calls in steps:
        canvas.spawn(component)
        canvas.shot()
        assert canvas.draw_calls == calls


def test_what_is_unseen_is_not_sent(canvas):
    camera = canvas.spawn(Camera2D())
    for kind in KINDS:
        canvas.spawn(kind(RED), x=500)
        canvas.spawn(kind(RED), Visibility(False))
        canvas.spawn(kind(RED), Visibility(layers=2))
    assert box_of(canvas.shot()) is None
    assert (canvas.draw_calls, canvas.quads) == (0, 0)
    canvas.world.get(camera, Transform).x = 500
    assert middle(canvas) == (255, 0, 0)
    assert canvas.quads == 5


@pytest.mark.parametrize("angle", [0, 0.7])
def test_culling_drops_nothing_that_reaches_into_the_view(make_canvas, angle):
    shots = []
    for canvas in (make_canvas(32, 24), make_canvas(256, 256)):
        random = np.random.default_rng(5)
        canvas.spawn(Camera2D(0.8), x=20, y=-9, rotation=Quat.from_rotation_z(angle))
        for number in range(400):
            color, anchor = Color(*random.random(3), 0.3), Vec2(*random.uniform(-2, 2, 2))
            size = Vec2(*random.uniform(-15, 15, 2))
            shape = (
                Rectangle(size, color, anchor=anchor),
                Circle(size.x, color),
                Line(anchor * 20, size, color, 5),
                Sprite(color=color, size=size, anchor=anchor),
                Text("Wj", 12, color, anchor=anchor),
            )[number % 5]
            x, y, turn = random.uniform(-70, 70, 3)
            place = {"rotation": Quat.from_rotation_z(turn), "scale": Vec3(1.5, -0.7, 1)}
            canvas.spawn(shape, Parallax(Vec2(number % 2, 1)), x=x, y=y, **place)
        shots.append(canvas.shot())
    # Rounding may move the hard edge of a sprite across the middle of a pixel.
    assert (abs(shots[0] - shots[1][116:140, 112:144]) > 3).any(axis=2).sum() <= 3


def test_a_frame_in_which_nothing_changes_uploads_nothing(canvas, gpu, monkeypatch):
    entities = [canvas.spawn(kind(GREEN)) for kind in KINDS for _ in range(300)]
    for entity in entities[1:]:
        canvas.world.get(entity, Transform).x = 900
    canvas.shot()
    sizes, write = [], gpu.queue.write_buffer

    def note(*arguments):
        sizes.append(arguments[-1])
        write(*arguments)

    monkeypatch.setattr(gpu.queue, "write_buffer", note)
    assert middle(canvas) == (0, 255, 0)
    assert sizes == []
    canvas.world.get(entities[0], Rectangle).color = BLUE
    assert middle(canvas) == (0, 0, 255)
    assert sizes == [48]


def test_images_on_many_pages_keep_their_pixels(canvas):
    arts = [noise(8, 6, seed) for seed in range(9)]
    for number, art in enumerate(arts):
        pixels = np.zeros((1000, 1000, 4), np.uint8)
        pixels[-8:, -6:] = np.dstack([art, np.full((8, 6), 255)])
        canvas.spawn(Sprite(canvas.image(pixels), anchor=Anchor.BOTTOM_RIGHT), x=6 * number - 26)
    assert_same(canvas.shot(), pasted(np.hstack(arts), 0, 16))
    assert canvas.draw_calls == 3


@pytest.mark.parametrize("sides", [[600], [1100], range(300, 1000, 23)], ids=str)
def test_an_image_that_is_replaced_every_frame_takes_no_more_room(canvas, sides):
    handle, kept = canvas.image([[0]]), noise(4, 4)
    canvas.spawn(Sprite(handle))
    canvas.spawn(Sprite(canvas.image(kept)))
    for number in range(40):
        side = sides[number % len(sides)]
        canvas.replace(handle, Image(np.full((side, side, 4), (number, 0, 0, 255), np.uint8)))
        shot = canvas.shot()
        assert_same(shot[22:26, 30:34], kept)
        assert tuple(shot[0, 0]) == (number, 0, 0)
        assert len(canvas.painter.atlas.pages) <= 3  # The first is the blank one.


def test_drawing_keeps_no_asset_and_no_texture_alive(canvas):
    canvas.server._count = 10**9  # A handle that another test has left would count as a use.
    image = canvas.image(noise(2, 1100))
    sheet = canvas.add(SpriteSheet.from_grid(image, 2, 2))
    shader = canvas.add(Shader(f"var extra: texture_2d<f32>;\n{PLAIN}"))
    material = canvas.add(Material(shader, extra=canvas.image([[1]])))
    entity = canvas.spawn(Sprite(sheet, material=material))
    assert middle(canvas) == (255, 255, 255)
    texture = weakref.ref(canvas.painter.atlas.pages[1].texture)
    del image, sheet, shader, material
    canvas.world.despawn(entity)
    for _ in range(6):
        canvas.step(60)
        canvas.shot()
    gc.collect()
    for kind in (Image, SpriteSheet, Shader, Material):
        assert len(canvas.world.resource(Assets[kind])) == 0
    assert texture() is None
    assert canvas.painter._materials.by_number == {}

"""What a plugin from outside draws among the sprites."""

import numpy as np
import pytest

from covey import Changed, Color, Component, Query, QueryError, Res, Vec2, World
from covey.render import (
    Camera,
    Camera2D,
    Extract,
    Image,
    InheritedVisibility,
    Parallax,
    RenderStartup,
    RenderWorld,
)
from covey.render.drawing import Texture, bind_group, group_layout, shared_gpu, track_drawn
from covey.sprite import Rectangle, Sprite
from covey.sprite.drawing import (
    QUAD,
    CustomDraw,
    QuadFlags,
    QuadGroups,
    Quads,
    SpriteRenderer,
    StartSprites,
    extract_sprites,
)
from covey.tooling.schedules import isolate
from covey.transform import GlobalTransform, Transform

from ..canvas import assert_close, box_of

DRAWN = Transform, InheritedVisibility


class Plain(Component, requires=DRAWN):
    color: int = 0


class Tinted(Component, requires=DRAWN):
    before: float = 0.5
    color: Color = Color(0, 1, 0)


class Sparse(Component, requires=DRAWN, storage="sparse"):
    pass


def one_quad(**fields):
    quads = np.zeros(1, QUAD)
    for name, value in ({"half_size": 4, "color": 1} | fields).items():
        quads[name] = value
    return quads


def square(entity=0, x=0):
    return Quads(one_quad(middle=(x, 0)))


def draw_groups(canvas, component, group_of=square, rows=None, is_tracked=True):
    def start(world: World):
        world.insert_resource(QuadGroups(world.resource(SpriteRenderer)))

    def extract(
        render: Res[RenderWorld],
        query: rows or Query[tuple[component, GlobalTransform, InheritedVisibility]],
    ):
        render.world.resource(QuadGroups).sync(query, component, group_of)

    if is_tracked:
        track_drawn(canvas.world, component)
    canvas.drawing.add_systems(RenderStartup, start, after=StartSprites)
    canvas.app.add_systems(Extract, extract, after=extract_sprites)


@pytest.mark.parametrize(("component", "color"), [(Plain, [255] * 3), (Tinted, [0, 255, 0])])
def test_a_color_tints_the_group_wherever_its_field_and_its_term_are(canvas, component, color):
    rows = Query[tuple[InheritedVisibility, GlobalTransform, component]]
    draw_groups(canvas, component, rows=rows)
    canvas.spawn(component(), x=10)
    shot = canvas.shot()
    assert (box_of(shot), shot[24, 42].tolist()) == ((38, 20, 8, 8), color)


def test_a_quad_is_drawn_though_its_entity_is_out_of_sight(canvas):
    draw_groups(canvas, Plain, lambda entity: square(x=-500))
    canvas.spawn(Plain(), x=500)
    assert box_of(canvas.shot()) == (28, 20, 8, 8)


@pytest.mark.parametrize("x", [np.nan, np.inf])
def test_a_quad_that_is_nowhere_does_not_hide_its_group(canvas, x):
    quads = np.concatenate([one_quad(middle=(x, 0)), one_quad()])
    draw_groups(canvas, Plain, lambda entity: Quads(quads))
    canvas.spawn(Plain())
    assert box_of(canvas.shot()) == (28, 20, 8, 8)


def test_a_restored_snapshot_draws_its_own_groups(canvas):
    draw_groups(canvas, Tinted)
    entity = canvas.spawn(Tinted())
    canvas.step()
    snapshot = canvas.world.snapshot()
    canvas.world.insert(entity, Tinted(color=Color(1, 0, 0)))
    assert canvas.shot()[24, 32].tolist() == [255, 0, 0]
    canvas.world.restore(snapshot)
    assert canvas.shot()[24, 32].tolist() == [0, 255, 0]


@pytest.mark.parametrize(
    ("component", "options"),
    [
        (Plain, {"is_tracked": False}),
        (Sparse, {}),
        (Plain, {"rows": Query[tuple[Plain | None, GlobalTransform, InheritedVisibility]]}),
        (
            Plain,
            {"rows": Query[tuple[Plain, GlobalTransform, InheritedVisibility], Changed[Plain]]},
        ),
    ],
)
def test_a_query_that_cannot_be_read_in_blocks_is_refused(canvas, component, options):
    draw_groups(canvas, component, **options)
    canvas.spawn(component())
    canvas.spawn(Rectangle())
    with pytest.raises(QueryError, match=f"To draw {component.__name__}, keep it in tables"):
        canvas.shot()


def test_quads_refuses_another_type_of_array():
    with pytest.raises(TypeError, match="QUAD"):
        Quads(np.zeros((3, 12), np.float32))


def test_neighbours_in_the_order_share_a_custom_draw(canvas):
    custom, runs = [], []

    def draw(view, drawing, run):
        placed = canvas.painter.placements([item.slot for item in run.items])
        runs.append([(item.entity, *row) for item, row in zip(run.items, placed, strict=True)])

    def start(world: World):
        custom.append(CustomDraw(world.resource(SpriteRenderer), draw))

    draw_groups(canvas, Plain, lambda entity: custom[0].place(entity))
    canvas.drawing.add_systems(RenderStartup, start, after=StartSprites)
    last, first = canvas.spawn(Plain(), x=7, z=3), canvas.spawn(Plain(), y=2, z=0)
    second = canvas.spawn(Plain(), Parallax(Vec2(0.25, 1)), z=1)
    canvas.spawn(Rectangle(Vec2(8, 8)), z=2)
    assert box_of(canvas.shot()) == (28, 20, 8, 8)
    assert runs == [
        [(first, 0, 2, 1, 0, 0, 1, 0, 0), (second, 0, 0, 1, 0, 0, 1, 0.75, 0)],
        [(last, 7, 0, 1, 0, 0, 1, 0, 0)],
    ]
    with pytest.raises(IndexError, match="no slot 5000"):
        canvas.painter.placements([5000])


def draw_custom(canvas, draw):
    custom = []

    def start(world: World):
        custom.append(CustomDraw(world.resource(SpriteRenderer), draw))

    draw_groups(canvas, Plain, lambda entity: custom[-1].place(entity))
    canvas.drawing.add_systems(RenderStartup, start, after=StartSprites)
    canvas.spawn(Plain())
    canvas.spawn(Rectangle(Vec2(8, 8)), z=1)


@pytest.mark.parametrize(
    "draw",
    [
        lambda view, drawing, run: drawing.set_scissor_rect(0, 0, 4, 4),
        lambda view, drawing, run: drawing.set_viewport(0, 0, 4, 4, 0, 1),
    ],
)
def test_a_custom_draw_does_not_clip_what_follows(canvas, draw):
    draw_custom(canvas, draw)
    assert box_of(canvas.shot()) == (28, 20, 8, 8)


def test_a_custom_draw_that_raises_hides_nothing_and_is_logged_once(canvas, caplog):
    canvas.app._schedules.on_failure = isolate
    draw_custom(canvas, lambda view, drawing, run: 1 / 0)
    for order in range(3):  # As many failures in a row would disable a system.
        canvas.spawn(Camera(order), Camera2D())
    assert [box_of(canvas.shot()) for _ in range(4)] == [(28, 20, 8, 8)] * 4
    assert [each.exc_info[0] for each in caplog.records] == [ZeroDivisionError]


def test_a_plugin_that_is_added_late_draws_and_targets_keep_their_contents(canvas):
    target = canvas.add(Image.blank(8, 8))
    camera = canvas.spawn(Camera(target=target, layers=2, background=Color(1, 0, 0)), Camera2D())
    canvas.spawn(Camera(), Camera2D())
    canvas.spawn(Sprite(target), x=-10)
    canvas.shot()
    canvas.world.despawn(camera)
    draw_groups(canvas, Tinted)
    canvas.spawn(Tinted())
    assert canvas.shot()[24, [22, 32]].tolist() == [[255, 0, 0], [0, 255, 0]]
    started = canvas.painter
    canvas.shot()
    assert canvas.painter is started


def test_a_group_is_on_top_of_its_entitys_shape_and_its_colours_are_srgb(canvas):
    draw_groups(canvas, Plain, lambda entity: Quads(one_quad(color=(0.2, 0.4, 0.6, 1))))
    canvas.spawn(Plain(), Rectangle())
    assert_close(canvas.shot()[24, 32], [51, 102, 153])


@pytest.mark.parametrize("pixels", [np.full((2, 2, 3), 51, np.uint8), np.full((2, 2), 0.2)])
def test_joined_quads_show_pixels_of_any_form_that_an_image_takes(canvas, pixels):
    regions = []

    def group_of(entity):
        regions.append(region := canvas.painter.atlas.add(pixels))
        quads = np.concatenate([one_quad(), one_quad(middle=(10, 0))])
        quads["texels"], quads["style"] = (region.x, region.y, 2, 2), region.page.number
        quads["flags"] = QuadFlags.PICTURE
        return Quads(quads)

    draw_groups(canvas, Plain, group_of)
    canvas.spawn(Plain())
    assert_close(canvas.shot()[24, [32, 42]], 51)


@pytest.mark.parametrize("shape", [(0, 0, 4), (0, 4, 4), (4, 0, 4), (4, 4, 5), (4,)])
def test_pixels_of_a_wrong_shape_are_refused(canvas, shape):
    canvas.shot()
    for send in (canvas.painter.atlas.add, Texture(shared_gpu(), (4, 4)).write):
        with pytest.raises(ValueError, match="pixel"):
            send(np.ones(shape, np.uint8))


def test_a_texture_refuses_floats():
    with pytest.raises(ValueError, match="not float64"):
        Texture(shared_gpu(), (4, 4)).write(np.ones((4, 4, 4)))


def test_an_empty_buffer_is_not_bound():
    empty = shared_gpu().device.create_buffer(size=0, usage="UNIFORM")
    with pytest.raises(ValueError, match="empty buffer"):
        bind_group(group_layout("VERTEX", {"buffer": {}}), empty)


def test_a_component_that_requires_no_place_is_refused():
    class Placeless(Component, requires=InheritedVisibility):
        pass

    with pytest.raises(TypeError, match=r"Placeless\(Component, requires=\(Transform, Inh"):
        track_drawn(World(), Placeless)


def test_a_bare_array_is_no_group(canvas):
    draw_groups(canvas, Plain, lambda entity: one_quad())
    canvas.spawn(Plain())
    with pytest.raises(TypeError, match=r"Plain is a ndarray.*Quads\(array\)"):
        canvas.shot()


def test_a_picture_needs_a_page_that_exists(canvas, caplog):
    with pytest.raises(ValueError, match="no page"):
        Quads(one_quad(flags=QuadFlags.PICTURE))
    draw_groups(canvas, Plain, lambda entity: Quads(one_quad(flags=QuadFlags.PICTURE, style=77)))
    canvas.spawn(Plain())
    canvas.shot(), canvas.shot()
    assert ["page 77, which does not exist" in each for each in caplog.messages] == [True]

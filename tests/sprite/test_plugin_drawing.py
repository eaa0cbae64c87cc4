"""What a plugin from outside draws among the sprites."""

import numpy as np
import pytest

from covey import Changed, Color, Component, Query, QueryError, Res, Vec2, World
from covey.render import Extract, InheritedVisibility, Parallax, RenderStartup, RenderWorld
from covey.render.drawing import track_drawn
from covey.sprite import Rectangle
from covey.sprite.drawing import (
    QUAD,
    CustomDraw,
    QuadGroups,
    Quads,
    SpriteRenderer,
    StartSprites,
    extract_sprites,
)
from covey.transform import GlobalTransform, Transform

from ..canvas import box_of

DRAWN = Transform, InheritedVisibility


class Plain(Component, requires=DRAWN):
    color: int = 0


class Tinted(Component, requires=DRAWN):
    before: float = 0.5
    color: Color = Color(0, 1, 0)


class Sparse(Component, requires=DRAWN, storage="sparse"):
    pass


def square(entity=0, x=0):
    quads = np.zeros(1, QUAD)
    quads["middle"], quads["half_size"], quads["color"] = (x, 0), 4, 1
    return Quads(quads)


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

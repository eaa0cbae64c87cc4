"""InheritedVisibility against a plain recomputation."""

import random

import pytest

from covey import App, Changed, ChildOf, Entity, Last, Query, Vec2
from covey.render import (
    InheritedVisibility,
    Parallax,
    RenderPlugin,
    ScreenAnchor,
    Unlit,
    Visibility,
)
from covey.render.visibility import SCREEN_LAYER
from covey.sprite import Circle
from covey.transform import Transform

from ..canvas import assert_same


@pytest.fixture
def app(lazy_mode):
    with App(threads=1).add_plugins(RenderPlugin()) as app:
        yield app


def recomputed(world, entity):
    chain = [entity]
    while link := world.try_get(chain[-1], ChildOf):
        chain.append(link.parent)
    visible, layers, speed, anchor = True, 1, Vec2(1, 1), None
    for each in reversed(chain):
        if not world.has(each, InheritedVisibility):
            continue
        if own := world.try_get(each, Visibility):
            visible, layers = visible and own.visible, own.layers or layers
        if own := world.try_get(each, Parallax):
            speed *= own.factor
        if own := world.try_get(each, ScreenAnchor):
            anchor = own.point
    is_unlit = any(
        world.has(each, Unlit) and world.has(each, InheritedVisibility) for each in chain
    )
    if anchor is not None:
        return visible, SCREEN_LAYER, anchor, is_unlit
    return visible, layers, Vec2(1, 1) - speed, is_unlit


@pytest.mark.parametrize("seed", range(8))
def test_random_edits(app, seed):
    world, pick = app.world, random.Random(seed).choice
    makers = {
        Visibility: lambda: Visibility(pick([True, True, False]), pick([0, 0, 2, 5])),
        Parallax: lambda: Parallax(Vec2(pick([0.5, 1]), pick([0, 1, 2]))),
        ScreenAnchor: lambda: ScreenAnchor(Vec2(pick([-0.5, 0]), 0.5)),
        InheritedVisibility: lambda: InheritedVisibility(pick([True, False])),
        Transform: Transform,
        Unlit: Unlit,
    }
    entities = []
    for _ in range(60):
        while len(entities) < (300 if seed == 0 else 25):
            parent = (ChildOf(pick(entities)),) if entities and pick([True, False]) else ()
            entities.append(world.spawn(makers[pick(list(makers))](), *parent))
        for _ in range(pick([1, 1, 3, 10])):
            entity, other, kind = pick(entities), pick(entities), pick([*makers, Visibility])
            match pick(range(12)):
                case 0 | 1 | 2:
                    world.insert(entity, makers[kind]())
                case 3 | 4 | 5 if world.has(entity, kind):
                    world.remove(entity, kind)
                case 6 | 7 | 8 if entities.index(other) < entities.index(entity):
                    world.insert(entity, ChildOf(other))
                case 9 if world.has(entity, ChildOf):
                    world.remove(entity, ChildOf)
                case 10 if own := world.try_get(entity, Visibility):
                    own.visible = not own.visible
                case 11 if entity != entities[0]:
                    world.despawn(entity)
                    entities = list(filter(world.is_alive, entities))
        app.update(0)
        for entity, kept in world.query(Entity, InheritedVisibility):
            found = kept.visible, kept._layers, kept._shift, kept._is_unlit
            assert found == recomputed(world, entity)


def test_a_chain_of_a_hundred_thousand(app):
    world = app.world
    root = last = world.spawn(Visibility())
    for _ in range(100_000):
        last = world.spawn(InheritedVisibility(), ChildOf(last))
    for visible in (False, True):
        world.get(root, Visibility).visible = visible
        app.update(0)
        [kept] = [
            each for each in world.query(InheritedVisibility).columns() if len(each.visible) > 1
        ]
        assert (kept.visible == visible).all()


def test_only_what_differs_counts_as_changed(app):
    changed = []

    def note(heirs: Query[Entity, Changed[InheritedVisibility]]):
        changed[:] = sorted(heirs)

    root = app.add_systems(Last, note).world.spawn(Visibility())
    shown = app.world.spawn(Visibility(), ChildOf(root))
    app.world.spawn(Visibility(False), ChildOf(root))
    app.update(0)
    app.world.get(root, Visibility).visible = False
    app.update(0)
    assert changed == [root, shown]


def test_hiding_reaches_the_pixels_through_a_bare_entity(canvas):
    root = canvas.world.spawn(Visibility(False))
    bare = canvas.world.spawn(ChildOf(root))
    canvas.spawn(Circle(), Visibility(True), ChildOf(bare))
    assert_same(canvas.shot(), 0)
    canvas.world.remove(bare, ChildOf)
    assert_same(canvas.shot(), 255)

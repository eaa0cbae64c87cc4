"""A set's order depends on its history, and a game may go by that order."""

import copy
import random
import sys
from dataclasses import dataclass, field

import pytest

import covey
from covey import App, Component, Entity, Vec2
from covey.ecs.heap._runtime import assign_set, copy_set, set_with_layout
from covey.scene import load, save


@dataclass(frozen=True)
class Cell:
    x: int


class Crowd(set):
    pass


class Seen(Component):
    items: object = covey.field(default_factory=set)
    frozen: frozenset[object] = frozenset()


@dataclass
class Frontier:
    items: set[object] = field(default_factory=set)


ITEMS = [int, Entity, Cell, str, lambda n: (n, -n), lambda n: Vec2(n, 1)]


def churn(items, make, seed, steps):
    """Returns each order that the set has had."""
    chance, orders = random.Random(seed), []
    for _ in range(steps):
        roll, item = chance.random(), make(chance.randrange(1, 90) * 8)
        if roll < 0.1 and items:
            items.pop()
        else:
            items.add(item) if roll < 0.6 else items.discard(item)
        orders.append(list(items))
    return orders


@pytest.mark.parametrize("make", ITEMS)
@pytest.mark.parametrize("steps", [0, 6, 40, 300])
def test_every_later_order_is_the_same(make, steps, tmp_path):
    def sets_of(app):
        return [*(each.items for each in app.world.query(Seen)), app.world.resource(Frontier).items]

    def future(app):
        frozen = [list(each.frozen) for each in app.world.query(Seen)]
        return frozen, [churn(each, make, "later", 80) for each in sets_of(app)]

    app, loaded = App().insert_resource(Frontier()), App()
    app.world.spawn(Seen())
    app.world.get(app.world.spawn(Seen()), Seen).items = Crowd()
    for seed, each in enumerate(sets_of(app)):
        churn(each, make, seed, steps)
    for each in app.world.query(covey.Mut[Seen]):
        each.frozen = frozenset(each.items) - {make(8)}
    snapshot, twin = app.world.snapshot(), copy.deepcopy(app)
    save(app.world, path := tmp_path / "slot.covey")
    expected = future(app)
    app.world.restore(snapshot)
    load(loaded.world, path, replace=True)
    for each in (app, twin, loaded):
        assert future(each) == expected


@pytest.mark.parametrize(
    "slots", ["", "ooo", "ooo.....", "oooxxxxx", "o.o.o....", "oo......", "é" * 8, "....ooo." * 2]
)
def test_a_layout_that_does_not_fit_still_gives_a_sound_set(slots):
    made = set_with_layout(set, [5, 6, 7], slots, -3)
    assert sorted(made) == [5, 6, 7] and all(each in made for each in (5, 6, 7)) and 8 not in made
    assert made.pop() in (5, 6, 7)


def test_equal_items_are_one():
    assert len(set_with_layout(set, [0, 0.0], "oo......", 0)) == 1


def test_items_are_counted_as_held():
    item, target = Cell(1), {Cell(2)}
    before = sys.getrefcount(item)
    source = {item, *range(20)} - {3}
    source.remove(4)
    assign_set(target, source)
    copies = copy_set(source, list(source)), set_with_layout(set, [item], "o.......", 0)
    assert sys.getrefcount(item) == before + 4
    del source, target, copies
    assert sys.getrefcount(item) == before

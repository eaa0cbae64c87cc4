"""Entities that come from one value share no mutable object."""

import threading
from dataclasses import dataclass, field

import numpy as np
import pytest

from covey import Commands, Component, OnAdd, World, batch, external


class Bag(Component):
    items: object = None


@dataclass
class Stats:
    buffs: list = field(default_factory=list)


class Brain:
    def __init__(self):
        self.memory = Stats()


def by_commands(world, template):
    def spawn(commands: Commands):
        return [commands.spawn(template), commands.spawn(template)]

    return world.run_system(spawn)


def by_insert(world, template):
    entities = [world.spawn(), world.spawn()]
    world.observe(OnAdd[Bag], lambda added: None)
    for entity in entities:
        world.insert(entity, (template,))
    return entities


WAYS = [
    lambda world, template: [world.spawn(template), world.spawn(template)],
    lambda world, template: world.spawn_batch(2, template),
    lambda world, template: world.spawn_batch(2, batch(Bag, items={"it": template.items})),
    lambda world, template: [first := world.spawn(template), world.spawn(world.get(first, Bag))],
    by_commands,
    by_insert,
]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("make", "inner"),
    [
        (list, lambda it: it),
        (lambda: ({"a": [[]]},), lambda it: it[0]["a"][0]),
        (Stats, lambda it: it.buffs),
        (lambda: [Brain()], lambda it: it[0].memory.buffs),
        (lambda: np.zeros(2), lambda it: it),
    ],
)
def test_neither_they_nor_the_template_share_anything(world, way, make, inner):
    template = Bag(make())
    held = [world.get(entity, Bag).items for entity in way(world, template)]
    held = [each.get("it", each) if type(each) is dict else each for each in held]
    assert len({id(inner(each)) for each in (*held, template.items)}) == 3


def test_an_instance_that_is_passed_is_the_one_that_the_entity_has(world):
    brain = Brain()
    first, second = world.spawn(Bag(brain)), world.spawn(Bag([brain]))
    assert world.get(first, Bag).items is world.get(second, Bag).items[0] is brain


def test_a_large_graph_is_copied_only_when_its_template_is_used_again(world):
    crowd = Stats([Brain() for _ in range(300)])
    template = Bag(crowd)
    first = world.get(world.spawn(template), Bag).items
    assert first is template.items is crowd
    assert world.get(world.spawn(template), Bag).items.buffs[0] is not crowd.buffs[0]


def test_what_is_external_or_cannot_be_copied_is_shared():
    @external
    class Radio: ...

    world, things = World(), [Radio(), threading.Lock(), print]
    template = Bag(things)
    assert [world.get(world.spawn(template), Bag).items for _ in range(2)] == [things, things]

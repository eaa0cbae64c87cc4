"""Random changes to families, against a dictionary from child to parent."""

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from covey import ChildOf, CoveyError, Entity, OnAdd, OnRemove, World, batch

picks = st.integers(0, 1000)
populated = precondition(lambda self: self.living)


class Families(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world = World()
        self.living = []
        self.parents = {}  # in the order of linking
        self.announced = []
        self.world.observe(OnAdd[ChildOf], lambda event: self.announced.append(event.entity))
        self.world.observe(OnRemove[ChildOf], lambda event: self.announced.remove(event.entity))

    def pick(self, number):
        return self.living[number % len(self.living)]

    def line_of(self, entity):
        return [entity, *(self.line_of(self.parents[entity]) if entity in self.parents else ())]

    @rule()
    def spawn_root(self):
        self.living.append(self.world.spawn())

    @populated
    @rule(numbers=st.lists(picks, max_size=4))
    def spawn_children(self, numbers):
        parents = [self.pick(number) for number in numbers]
        children = self.world.spawn_batch(len(parents), batch(ChildOf, parent=parents)).tolist()
        self.living += children
        self.parents.update(zip(children, parents, strict=True))

    @populated
    @rule(first=picks, second=picks)
    def reparent(self, first, second):
        child, parent = self.pick(first), self.pick(second)
        if child in self.line_of(parent):
            with pytest.raises(CoveyError, match="own ancestor"):
                self.world.insert(child, ChildOf(parent))
            return
        self.world.insert(child, ChildOf(parent))
        if self.parents.get(child) != parent:
            self.parents.pop(child, None)
            self.parents[child] = parent

    @populated
    @rule(number=picks)
    def detach(self, number):
        self.world.remove(self.pick(number), ChildOf)
        self.parents.pop(self.pick(number), None)

    @populated
    @rule(number=picks)
    def despawn(self, number):
        root = self.pick(number)
        self.world.despawn(root)
        self.living = [each for each in self.living if root not in self.line_of(each)]
        self.parents = {c: p for c, p in self.parents.items() if c in self.living}

    @invariant()
    def agrees(self):
        assert sorted(self.world.query(Entity)) == sorted(self.living)
        assert {e: link.parent for e, link in self.world.query(Entity, ChildOf)} == self.parents
        assert sorted(self.announced) == sorted(self.parents)
        for entity in self.living:
            assert self.world.children(entity) == [
                c for c, p in self.parents.items() if p == entity
            ]


TestFamilies = Families.TestCase
TestFamilies.settings = settings(
    max_examples=40, stateful_step_count=40, derandomize=True, deadline=None, database=None
)

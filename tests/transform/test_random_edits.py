"""Whatever is done to a hierarchy, the result is that of a full recomputation."""

import random

import numpy as np
import pytest

from covey import ChildOf, Component, Entity, Quat, Vec3, batch
from covey.transform import GlobalTransform, Transform, propagate_transforms


class Tag(Component): ...


class Editor:
    def __init__(self, world, seed):
        self.world = world
        self.random = random.Random(seed)

    def edit(self):
        living = list(self.world.query(Entity))
        edits = [self.move, self.reparent, self.spawn] * 3
        edits += [self.detach, self.detach_and_attach, self.despawn, self.spawn_batch]
        edits += [self.overwrite, self.strip, self.retable]
        if len(living) < 10:
            self.world.spawn(self.transform())
        else:
            self.random.choice(edits)(*self.random.sample(living, 2))

    def vector(self, low, high):
        return Vec3(*(self.random.uniform(low, high) for _ in range(3)))

    def transform(self):
        rotation = Quat.from_axis_angle(self.vector(-1, 1), self.random.uniform(0, 7))
        return Transform(self.vector(-10, 10), rotation, self.vector(0.5, 1.5))

    def move(self, entity, other):
        if self.world.has(entity, Transform):
            self.world.get(entity, Transform).y += 1
        else:
            self.world.insert(entity, self.transform())

    def reparent(self, entity, parent):
        above = parent
        while above != entity and self.world.has(above, ChildOf):
            above = self.world.get(above, ChildOf).parent
        if above != entity:
            self.world.insert(entity, ChildOf(parent))

    def spawn(self, parent, other):
        self.world.spawn(ChildOf(parent), self.transform() if self.random.random() < 0.7 else ())

    def spawn_batch(self, parent, other):
        xs = np.arange(5.0)
        self.world.spawn_batch(5, batch(Transform, x=xs), batch(ChildOf, parent=parent))
        self.world.spawn_batch(5, batch(Transform, z=xs))

    def detach(self, entity, other):
        self.world.remove(entity, ChildOf)

    def detach_and_attach(self, entity, parent):
        self.detach(entity, parent)
        self.reparent(entity, parent)

    def despawn(self, entity, other):
        self.world.despawn(entity)

    def overwrite(self, entity, other):
        self.world.insert(entity, GlobalTransform(x=99))

    def strip(self, entity, other):
        self.world.remove(entity, self.random.choice([Transform, GlobalTransform]))

    def retable(self, entity, other):
        self.world.insert(entity, Tag())
        self.world.remove(other, Tag)


@pytest.mark.parametrize("seed", range(6))
def test_world_transforms_equal_a_full_recomputation(app, assert_recomputed, seed):
    editor = Editor(app.world, seed)
    for _ in range(50):
        skipped = editor.random.choice([0] * 8 + [1, 3])
        for frames_left in range(skipped, -1, -1):
            for _ in range(editor.random.choice([0, 1, 2, 15])):
                editor.edit()
            app.set_enabled(propagate_transforms, frames_left == 0).update(1 / 60)
        assert_recomputed()


def test_long_runs_of_rows_without_parents_equal_it_too(app, step, assert_recomputed):
    editor = Editor(app.world, seed=0)
    entities = [app.world.spawn(editor.transform()) for _ in range(700)]
    app.world.insert(entities[300], ChildOf(entities[100]))
    step()
    assert_recomputed()
    for entity in entities[245:600]:
        app.world.insert(entity, editor.transform())
    assert step() == set(entities[245:600])
    assert_recomputed()

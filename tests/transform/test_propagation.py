import functools
import subprocess
import sys

import pytest

from covey import (
    App,
    ChildOf,
    Commands,
    Last,
    Mode,
    Mut,
    PostUpdate,
    Quat,
    Query,
    ScheduleError,
    Update,
    Vec3,
    World,
    batch,
    chain,
)
from covey.transform import GlobalTransform, Transform, TransformPlugin, propagate_transforms


def line(world, *components):
    """Spawns an entity for each, as the child of the one before."""
    entities = []
    for each in components:
        entities.append(world.spawn(each, *map(ChildOf, entities[-1:])))
    return entities


def x_of(world, *entities):
    return [world.get(entity, GlobalTransform).x for entity in entities]


def test_a_move_in_update_shows_after_post_update(app, mode):
    seen = []

    @mode
    def move(transforms: Query[Mut[Transform]]):
        for transform in transforms:
            transform.x += 1

    def look(placed: Query[GlobalTransform]):
        seen.append(placed.single().x)

    app.world.spawn(Transform(x=10))
    app.update(0)
    app.add_systems(Update, chain(move, look)).add_systems(Last, look).update(0)
    assert seen == [10, 11]


def test_a_child_is_scaled_turned_and_moved_by_its_parent(app):
    above = Transform(Vec3(10, 0, 0), Quat.from_axis_angle(Vec3(1, 2, 3), 0.7), Vec3(2, 3, 4))
    _, child = line(app.world, above, Transform(Vec3(1, -1, 2)))
    app.update(0)
    expected = above.rotation * Vec3(2, -3, 8) + above.translation
    assert app.world.get(child, GlobalTransform).translation.distance(expected) < 1e-5


def test_only_what_moved_and_what_is_below_it_is_stamped(app, step):
    world = app.world
    root, middle, leaf = line(world, Transform(x=1), Transform(x=2), Transform(x=4))
    world.spawn(Transform(), ChildOf(root))
    loners = world.spawn_batch(1000, Transform())
    assert len(step()) == 1004
    assert step() == set()
    world.get(middle, Transform).x = 8
    world.get(loners[700], Transform).x = 5
    assert step() == {middle, leaf, loners[700]}
    assert x_of(world, root, middle, leaf, loners[700]) == [1, 9, 13, 5]
    world.despawn(leaf)
    assert step() == set()


def test_an_orphan_is_placed_by_its_own_transform(app):
    _, orphan, below = line(app.world, Transform(x=1), Transform(x=2), Transform(x=4))
    _, alone = line(app.world, Transform(x=1), Transform(x=8))
    app.update(0)
    app.world.remove(orphan, ChildOf)
    app.world.remove(alone, ChildOf)
    app.update(0)
    assert x_of(app.world, orphan, below, alone) == [2, 6, 8]


def test_a_child_may_be_detached_and_attached_within_a_frame(app):
    _, child = line(app.world, Transform(x=1), Transform(x=2))
    other = app.world.spawn(Transform(x=10))
    app.update(0)

    def hand_over(commands: Commands):
        commands.remove(child, ChildOf)
        commands.insert(child, ChildOf(other))

    app.add_systems(Update, hand_over).update(0)
    assert x_of(app.world, child) == [12]


@pytest.mark.parametrize("component", [Transform, GlobalTransform])
def test_an_ancestor_that_lacks_a_component_is_passed_through(app, component):
    _, middle, _, leaf = line(app.world, Transform(x=1), Transform(x=2), (), Transform(x=4))
    app.update(0)
    assert x_of(app.world, leaf) == [7]
    app.world.remove(middle, component)
    app.update(0)
    assert x_of(app.world, leaf) == [5]
    app.world.insert(middle, Transform(x=2))
    app.update(0)
    assert x_of(app.world, leaf) == [7]


def test_a_write_to_a_global_transform_is_undone(app):
    parent, child = line(app.world, Transform(x=1), Transform(x=2))
    app.update(0)
    app.world.get(parent, GlobalTransform).x = 100
    app.world.get(child, Transform).x = 4
    app.update(0)
    assert x_of(app.world, parent, child) == [1, 5]


def test_removals_that_expired_while_it_was_disabled_still_count(app):
    _, child = line(app.world, Transform(x=1), Transform(x=2))
    app.update(0)
    app.set_enabled(propagate_transforms, False).world.remove(child, ChildOf)
    for _ in range(4):
        app.update(0)
    assert x_of(app.world, child) == [3]
    app.set_enabled(propagate_transforms, True).update(0)
    assert x_of(app.world, child) == [2]


def test_a_chain_may_be_100_000_deep(app):
    world = app.world
    ids = world.spawn_batch(100_000, Transform(x=1)).tolist()
    # Children come before their parents in the table, which is the worst order.
    for child, parent in zip(ids, ids[1:], strict=False):  # noqa: RUF007
        world.insert(child, ChildOf(parent))
    app.update(0)
    assert x_of(world, ids[0]) == [100_000]
    world.get(ids[-1], Transform).x = 2
    app.update(0)
    assert x_of(world, ids[0]) == [100_001]


def test_many_children_may_move_below_a_long_line_without_transforms(app):
    world = app.world
    *_, last = line(world, Transform(x=1), *[()] * 20_000)
    app.update(0)
    ids = world.spawn_batch(20_000, batch(Transform, x=2.0), ChildOf(last))
    app.update(0)
    assert set(x_of(world, *ids)) == {3}


@pytest.mark.parametrize("app_mode", list(Mode))
def test_it_runs_in_every_mode(app, app_mode):
    app.mode = app_mode
    entity = app.world.spawn(Transform(x=3))
    app.update(0)
    assert x_of(app.world, entity) == [3]


def test_the_plugin_has_no_ambiguities_even_if_added_twice():
    assert App().add_plugins(TransformPlugin(), TransformPlugin()).ambiguities() == []


def test_systems_can_be_ordered_around_it(app):
    def nudge(transforms: Query[Mut[Transform]]):
        transforms.single().x += 1

    entity = app.world.spawn(Transform())
    app.add_systems(PostUpdate, nudge, before=propagate_transforms).update(0)
    assert (x_of(app.world, entity), app.ambiguities()) == ([1], [])


def test_it_runs_in_a_world_without_an_app():
    world = World()
    _, child = line(world, Transform(x=1), Transform(x=2))
    world.run_system(propagate_transforms)
    assert x_of(world, child) == [3]
    world.remove(child, ChildOf)
    world.run_system(propagate_transforms)
    assert x_of(world, child) == [2]


def test_a_wrapper_is_refused_and_not_silently_skipped():
    wrapper = functools.wraps(propagate_transforms)(lambda *given: propagate_transforms(*given))
    with pytest.raises(ScheduleError, match="neither called nor wrapped"):
        World().run_system(wrapper)


def test_it_needs_no_compiler():
    code = (
        "import sys, covey, covey.transform as t;"
        "covey.App().add_plugins(t.TransformPlugin()).update(0); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "llvmlite" not in loaded

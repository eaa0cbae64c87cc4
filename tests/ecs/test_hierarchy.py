import pytest

from covey import (
    AccessError,
    ChildOf,
    Commands,
    CoveyError,
    DeadEntityError,
    Entity,
    Name,
    OnRemove,
    Query,
    Update,
    With,
    batch,
)


def test_children_keep_the_order_in_which_they_came(world):
    parent, other = world.spawn(), world.spawn()
    a, b, c = (world.spawn(ChildOf(parent)) for _ in range(3))
    world.insert(b, ChildOf(parent))
    world.insert(a, ChildOf(other))
    world.insert(a, ChildOf(parent))
    assert (world.children(parent), world.children(other)) == ([b, c, a], [])


def test_the_link_changes_only_by_insert(world):
    child = world.spawn(ChildOf(world.spawn()))
    with pytest.raises(AccessError):
        world.get(child, ChildOf).parent = child
    with pytest.raises(ValueError, match="read-only"):
        next(iter(world.query(ChildOf).columns())).parent[0] = child


def test_a_cycle_is_refused_and_changes_nothing(world, Health):
    root = world.spawn()
    leaf = world.spawn(ChildOf(world.spawn(ChildOf(root))))
    before = world.checksum()
    for parent in (root, leaf):
        with pytest.raises(CoveyError, match="own ancestor"):
            world.insert(root, Health(), ChildOf(parent))
    assert (world.checksum(), world.children(leaf)) == (before, [])


def test_a_dead_parent_is_refused_and_changes_nothing(world):
    living, dead = world.spawn(), world.spawn()
    world.despawn(dead)
    for attempt in (
        lambda: world.spawn(ChildOf(dead)),
        lambda: world.insert(living, ChildOf(dead)),
        lambda: world.spawn_batch(2, batch(ChildOf, parent=[living, dead])),
        lambda: world.children(dead),
    ):
        with pytest.raises(DeadEntityError):
            attempt()
    assert (len(world), len(world.query(ChildOf)), world.children(living)) == (1, 0, [])


def test_commands_build_families_and_skip_dead_parents(app, world, mode):
    @mode
    def replace(old: Query[Entity, With[Name]], commands: Commands):
        parent = commands.spawn()
        commands.spawn(ChildOf(parent))
        for entity in old:
            commands.despawn(entity)
            commands.spawn(ChildOf(entity))

    world.spawn(ChildOf(world.spawn(Name("old"))))
    app.add_systems(Update, replace).update(0)
    child, link = world.query(Entity, ChildOf).single()
    assert (len(world), world.children(link.parent)) == (2, [child])


def test_a_dead_parent_in_a_queued_function_is_reported(world):
    dead = world.spawn()
    world.despawn(dead)

    def build(commands: Commands):
        commands.run(lambda world: world.spawn(ChildOf(dead)))

    with pytest.raises(DeadEntityError, match="In build"):
        world.run_system(build)


def test_a_parent_that_is_only_reserved_is_reported(world):
    def early(commands: Commands):
        parent = commands.spawn()

        def adopt(commands: Commands):
            commands.spawn(ChildOf(parent))

        world.run_system(adopt)

    with pytest.raises(DeadEntityError, match="Spawn the parent first"):
        world.run_system(early)


def test_a_chain_100_000_deep_needs_no_recursion(world):
    root = leaf = world.spawn()
    for _ in range(100_000):
        leaf = world.spawn(ChildOf(leaf))
    with pytest.raises(CoveyError, match="own ancestor"):
        world.insert(root, ChildOf(leaf))
    heard = []
    world.observe(OnRemove[ChildOf], heard.append)
    world.despawn(root)
    assert (len(world), len(heard), heard[-1].entity) == (0, 100_000, leaf)


def test_an_id_that_is_used_again_has_no_old_links(world):
    parent = world.spawn()
    world.spawn_batch(3, ChildOf(parent))
    world.despawn(parent)
    fresh = world.spawn_batch(4)
    assert [world.children(each) for each in fresh] == [[]] * 4
    world.despawn(fresh[0])
    assert len(world) == 3

import copy

import pytest

from covey import App, ChildOf, DeadEntityError, Name, QueryError, Related, Update, World


@pytest.fixture
def tree():
    world = World()
    root = world.spawn()
    first, second = world.spawn(ChildOf(root)), world.spawn(ChildOf(root))
    return world, root, first, second, world.spawn(ChildOf(first))


def test_a_childs_target_is_its_parent(tree):
    world, root, first, second, leaf = tree
    family = world.related(ChildOf)
    assert (family.targets(first), family.targets(root)) == ([root], [])
    assert family.sources(root) == [first, second]
    assert family.ancestors(leaf) == [first, root]
    assert family.descendants(root) == [first, second, leaf]
    assert len(family) == 3


def test_a_pair_is_a_child_and_its_parent(tree):
    world, root, first, _, leaf = tree
    family = world.related(ChildOf)
    assert (first, root) in family
    assert (root, first) not in family and (leaf, root) not in family
    assert family[first, root] == ChildOf(root)
    with pytest.raises(KeyError, match="is not a child of"):
        family[leaf, root]


@pytest.mark.parametrize("method", ["targets", "sources", "ancestors", "descendants"])
def test_a_dead_entity_raises(tree, method):
    world, _, first, _, leaf = tree
    family = world.related(ChildOf)
    world.despawn(first)
    with pytest.raises(DeadEntityError):
        getattr(family, method)(leaf)


def test_it_takes_only_a_relation():
    def walk(names: Related[Name]): ...

    with pytest.raises(QueryError, match="Related takes ChildOf"):
        World().run_system(walk)


def test_a_system_of_a_clone_sees_the_clones_hierarchy(capsys):
    def count(family: Related[ChildOf]):
        print(len(family))

    app = App().add_systems(Update, count)
    root = app.world.spawn()
    app.update()
    twin = copy.deepcopy(app)
    twin.world.spawn(ChildOf(root))
    twin.update(), app.update()
    assert capsys.readouterr().out.split() == ["0", "1", "0"]

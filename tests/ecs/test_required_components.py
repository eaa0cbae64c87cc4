import pytest

from covey import Commands, Component, Update, field


@pytest.fixture
def Ball(storage, Position):
    class Ball(Component, storage=storage, requires=(Position,)): ...

    return Ball


def test_a_missing_one_is_added_with_its_defaults(world, Ball, Position):
    assert world.get(world.spawn(Ball()), Position) == Position()


def test_one_that_is_given_wins(world, Ball, Position):
    assert world.get(world.spawn(Ball(), Position(1, 2)), Position) == Position(1, 2)


def test_insert_keeps_the_one_that_the_entity_has(world, Ball, Position):
    entity = world.spawn(Position(1, 2))
    world.insert(entity, Ball())
    assert world.get(entity, Position) == Position(1, 2)


def test_it_stays_when_the_one_that_needed_it_goes(world, Ball, Position):
    entity = world.spawn(Ball())
    world.remove(entity, Ball)
    assert world.has(entity, Position)


def test_requirements_are_followed_all_the_way(world, Ball, Position):
    class Comet(Component, requires=Ball): ...

    assert world.has(world.spawn(Comet()), Position)


def test_a_subclass_needs_what_each_of_its_bases_needs(world, Ball, Position, Health):
    class Living(Component, requires=(Health,)): ...

    class Slime(Ball, Living): ...

    world.spawn(Slime())
    assert len(world.query(Slime, Position, Health)) == 1


def test_each_entity_gets_its_own_default_object(world, storage):
    class Bag(Component, storage=storage):
        items: list[int] = field(default_factory=list)

    class Hero(Component, requires=(Bag,)): ...

    world.spawn(Hero())
    world.spawn(Hero())
    world.spawn_batch(2, Hero())
    assert len({id(bag.items) for bag in world.query(Bag)}) == 4


def test_commands_add_them_too(app, world, mode, Ball, Position):
    @mode
    def serve(commands: Commands):
        commands.spawn(Ball())
        commands.insert(commands.spawn(), Ball())
        commands.insert(commands.spawn(Position(5.0, 0.0)), Ball())

    app.add_systems(Update, serve).update(0)
    assert sorted(position.x for position, _ in world.query(Position, Ball)) == [0, 0, 5]


def test_a_type_without_defaults_cannot_be_required():
    class Mass(Component):
        kilograms: float

    with pytest.raises(TypeError, match="Give kilograms a default"):

        class Body(Component, requires=(Mass,)): ...


def test_a_default_that_fails_leaves_the_world_as_it_was(world, storage):
    class Fragile(Component, storage=storage):
        value: float = field(default_factory=lambda: 1 / 0)

    class Vase(Component, requires=(Fragile,)): ...

    entity = world.spawn()
    before = world.checksum()
    for change in (
        lambda: world.spawn(Vase()),
        lambda: world.insert(entity, Vase()),
        lambda: world.spawn_batch(3, Vase()),
    ):
        with pytest.raises(ZeroDivisionError):
            change()
    assert world.checksum() == before

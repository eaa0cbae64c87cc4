"""Changes to a resource that is not a `Resource`."""

import pytest

from covey import Res, ResMut, Update, World, is_added, is_changed


class Settings:
    volume = 1


@pytest.mark.parametrize("as_world_system", [False, True])
def test_it_has_changed_whenever_a_system_took_it_to_write(app, world, as_world_system):
    seen = []

    def watch(settings: Res[Settings]):
        seen.append((is_changed(settings), is_added(settings)))

    def watch_world(world: World):
        watch(world.resource(Settings))

    def read(settings: Res[Settings]): ...

    def write(settings: ResMut[Settings]): ...

    app.insert_resource(Settings()).add_systems(Update, watch_world if as_world_system else watch)
    app.update(0)
    for between in (read, write, read):
        world.run_system(between)
        app.update(0)
    app.insert_resource(Settings()).update(0)
    assert [changed for changed, _ in seen] == [True, False, True, False, True]
    assert [added for _, added in seen] == [True, False, False, False, False]


def test_a_system_does_not_see_its_own_access_as_a_change(world):
    def write(settings: ResMut[Settings]):
        return is_changed(settings)

    world.insert_resource(Settings())
    assert [world.run_system(write) for _ in range(2)] == [True, False]


def test_an_object_that_is_not_in_the_world_is_refused(world):
    world.insert_resource(Settings())
    with pytest.raises(TypeError, match="no change stamps"):
        world.run_system(lambda: is_changed(Settings()))

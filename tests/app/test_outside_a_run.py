"""What reaches a system, or leaves it, while it is not running."""

import pytest

from covey import (
    App,
    Commands,
    CompileError,
    Component,
    Entity,
    Query,
    Removed,
    System,
    Update,
    Vec2,
    World,
    compiled,
)


class Brick(Component): ...


def test_commands_that_were_kept_apply_when_the_schedule_ends():
    class Builder(System):
        def start(self, commands: Commands):
            self.commands = commands

        def update(self):
            self.commands.spawn(Brick())

    app = App().add_systems(Update, Builder)
    for count in (1, 2):
        app.update(0)
        assert len(app.world) == count


def test_a_reader_sees_what_was_removed_between_its_adding_and_the_first_frame():
    seen = []

    def notice(removed: Removed[Brick]):
        seen.extend(removed)

    app = App().add_systems(Update, notice)
    brick = app.world.spawn(Brick())
    app.world.despawn(brick)
    app.update(0)
    assert seen == [brick]


def describe(bricks: Query[Entity]):
    count = len(bricks)
    if count == 1:
        return bricks.single()
    if count == 2:
        return count > 1
    return -count if count else None


def share(bricks: Query[Entity]):
    return len(bricks) / 8


def test_run_system_gives_what_the_system_returned(mode):
    world, system, results = World(), mode(describe), []
    for _ in range(4):
        results.append(world.run_system(system))
        world.spawn()
    assert [repr(each) for each in results] == ["None", "Entity(1)", "True", "-3"]
    assert world.run_system(mode(share)) == 0.5


def test_a_result_that_cannot_leave_compiled_code_is_refused():
    def centre():
        return Vec2()

    with pytest.raises(CompileError, match="returns a number, an entity or None"):
        World().run_system(compiled(centre))

"""Ending what a system leaves behind when it is taken out of an app."""

from collections.abc import Iterable

from covey.ecs._core import Argument, CommandLog, Runner
from covey.ecs.errors import blame
from covey.ecs.world import World
from covey.schedule.class_systems import Instances
from covey.schedule.coroutines import AllCoroutines, Coroutines


def retire(world: World, runners: Iterable[Runner], errors: list[Exception]) -> None:
    """Close their subscriptions, and those that these have made, and cancel their coroutines."""
    pending = list(runners)
    while pending:
        retire_arguments(world, [each for runner in pending for each in runner.arguments], errors)
        cursors = {runner.cursor for runner in pending}
        made = [each for each in world._observers.subscriptions() if each._maker in cursors]
        pending = [each._runner for each in made if each._runner is not None]
        world._observers.standing.drop(lambda each: each._maker in cursors)  # noqa: B023
        for subscription in made:
            subscription.close()


def retire_arguments(world: World, arguments: list[Argument], errors: list[Exception]) -> None:
    everyone = world.extension(AllCoroutines)
    owners = {each.value for each in arguments if isinstance(each.value, Coroutines)}
    was_closed, everyone.is_closed = everyone.is_closed, True  # A `finally` may start another.
    everyone.cancel([each for each in everyone.running() if each._owner in owners], errors)
    everyone.is_closed = was_closed
    for driver in {owner._driver for owner in owners} - {everyone.adopted}:
        everyone.drivers.pop(driver, None)
    for argument in arguments:
        world.extension(Instances).attached.pop(argument, None)
        if isinstance(argument, CommandLog):
            for error in argument.apply_all():  # those of the `finally` blocks
                blame(error, argument.cursor.name)
                errors.append(error)
            argument.retire()

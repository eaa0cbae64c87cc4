import sys
from unittest.mock import Mock

import pytest

from covey import (
    Commands,
    CompileError,
    DeadEntityError,
    Event,
    Local,
    Mut,
    Name,
    Query,
    ResMut,
    Resource,
    ScheduleError,
    Update,
    World,
    compiled,
)


class Hit(Event):
    damage: int = 1


class Score(Resource):
    value: int = 0


def test_handlers_run_at_once_by_priority_and_then_by_age(world):
    target, heard = world.spawn(), []
    for name, entity, priority in [
        ("a", None, 0),
        ("b", target, 5),
        ("c", None, 5),
        ("d", None, -1),
    ]:
        world.observe(Hit, lambda event, name=name: heard.append(name), entity, priority)
    world.trigger(Hit(), target)
    assert heard == ["b", "c", "a", "d"]


def test_any_callable_can_be_a_handler(world, capsys):
    heard, mock = [], Mock()
    for handler in (heard.append, print, mock, lambda *events: heard.extend(events)):
        world.observe(Hit, handler)
    world.trigger(Hit(3))
    assert heard == [Hit(3), Hit(3)]
    assert capsys.readouterr().out == "Hit(damage=3)\n"
    mock.assert_called_once_with(Hit(3))


def test_an_entity_observer_hears_only_its_entity_and_ends_with_it(world):
    own, other, heard = world.spawn(), world.spawn(), []
    subscription = world.observe(Hit, heard.append, entity=own)
    world.trigger(Hit(1), own)
    world.trigger(Hit(2), other)
    world.trigger(Hit(3))
    world.despawn(own)
    world.trigger(Hit(4), world.spawn())
    subscription.close()
    assert heard == [Hit(1)]
    with pytest.raises(DeadEntityError):
        world.trigger(Hit(), own)
    with pytest.raises(DeadEntityError):
        world.observe(Hit, heard.append, entity=own)


def test_during_a_trigger_closing_counts_at_once_and_subscribing_later(world):
    heard = []

    def first(event):
        second.close()
        world.observe(Hit, lambda event: heard.append("new"))

    with world.observe(Hit, first):
        second = world.observe(Hit, heard.append)
        world.trigger(Hit())
    assert heard == []
    world.trigger(Hit())
    assert heard == ["new"]


def test_a_handler_takes_system_parameters_after_the_event(world, Health):
    def hurt(
        hit: Hit, healths: Query[Mut[Health]], score: ResMut[Score], runs: Local[Score], times=2
    ):
        runs.value += 1
        score.value = runs.value
        for health in healths:
            health.value -= times * hit.damage

    entity = world.spawn(Health())
    world.insert_resource(Score())
    world.observe(Hit, hurt)
    world.trigger(Hit(10))
    world.trigger(Hit(5))
    assert (world.get(entity, Health).value, world.resource(Score).value) == (70, 2)


def test_a_trigger_command_waits_its_turn_and_is_skipped_for_the_dead(app, world):
    doomed, heard = world.spawn(), []
    world.observe(Hit, lambda hit: heard.append((hit.damage, len(world))))

    def fight(commands: Commands):
        hit = Hit(1)
        commands.trigger(hit, doomed)
        hit.damage = 2
        commands.despawn(doomed)
        commands.trigger(hit, doomed)
        commands.trigger(Hit(3))

    app.add_systems(Update, fight).update(0)
    assert heard == [(1, 1), (3, 0)]


def test_a_handler_that_raises_loses_its_commands_and_the_others_run(world):
    def faulty(hit: Hit, commands: Commands):
        commands.spawn()
        raise KeyError("lost")

    heard = []
    world.observe(Hit, faulty)
    world.observe(Hit, heard.append)
    with pytest.raises(KeyError) as raised:
        world.trigger(Hit())
    assert (len(world), heard) == (0, [Hit()])
    assert raised.value.__notes__ == ["In the system faulty."]


def test_a_failing_inner_call_leaves_the_commands_of_the_outer_one(world):
    def echo(hit: Hit, world: World, commands: Commands):
        commands.spawn(Name(str(hit.damage)))
        if hit.damage == 0:
            raise KeyError
        with pytest.raises(KeyError):
            world.trigger(Hit(0))

    world.observe(Hit, echo)
    world.trigger(Hit(1))
    assert list(world.query(Name)) == [Name("1")]


@pytest.mark.parametrize("way", [World, Commands])
def test_nesting_stops_at_100_even_when_it_branches(world, way):
    calls, limit = [], sys.getrecursionlimit()

    def again(hit: Hit, channel: way):
        calls.append(hit)
        for _ in range(0 if hit.damage == 1 else 2 if hit.damage < 0 else 1):
            channel.trigger(Hit(hit.damage - 1))

    world.observe(Hit, again)
    for endless in (101, -1):
        with pytest.raises(ScheduleError, match="more than 100 deep, at again"):
            world.trigger(Hit(endless))
    calls.clear()
    world.trigger(Hit(100))
    assert (len(calls), sys.getrecursionlimit()) == (100, limit)


def test_what_could_never_be_called_is_refused(world):
    async def later(event): ...

    @compiled
    def native(hit: Hit, score: ResMut[Score]):
        score.value += hit.damage

    with pytest.raises(TypeError, match="cannot be observed"):
        world.observe(Score, print)
    with pytest.raises(TypeError, match="function of the event"):
        world.observe(Hit, None)
    with pytest.raises(TypeError, match="priority"):
        world.observe(Hit, print, priority=float("nan"))
    with pytest.raises(ScheduleError, match="must take the event"):
        world.observe(Hit, lambda: None)
    with pytest.raises(ScheduleError, match="async"):
        world.observe(Hit, later)
    with pytest.raises(CompileError, match="observer"):
        world.observe(Hit, native)

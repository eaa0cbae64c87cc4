import pytest

from covey import (
    Added,
    Attached,
    Changed,
    Commands,
    Component,
    Entity,
    Event,
    EventReader,
    EventWriter,
    Local,
    Name,
    Query,
    Removed,
    Res,
    System,
    Time,
    Update,
    World,
    is_changed,
    wait_until,
)
from covey.scripting import Script


class Ping(Event):
    number: int = 0


class Health(Component):
    value: int = 0


def test_all_instances_read_each_event_once(app, frames, seen):
    class Ear(Script):
        def update(self, pings: EventReader[Ping]):
            seen.append((len(pings), [ping.number for ping in pings], list(pings)))

    app.world.spawn_batch(2, Ear())
    app.world.send(Ping(1)), app.world.send(Ping(2))
    frames(app, 2)
    assert seen == [(2, [1, 2], [])] * 2 + [(0, [], [])] * 2


def test_what_one_sends_all_read_in_the_next_pass(app, frames, seen):
    class Chat(Script):
        def update(self, pings: EventReader[Ping], out: EventWriter[Ping], time: Res[Time]):
            seen.append([ping.number for ping in pings])
            if time.frame == 1:
                out.send(Ping(int(self.entity)))

    app.world.spawn_batch(2, Chat())
    frames(app, 3)
    assert seen == [[], [], [1, 2], [1, 2], [], []]


def test_events_wait_for_a_fixed_step(app, frames, seen):
    class Ear(Script):
        def fixed_update(self, pings: EventReader[Ping]):
            seen.extend(ping.number for ping in pings)

    app.world.spawn(Ear())
    frames(app)
    app.world.send(Ping(5))
    for _ in range(8):
        app.update(1 / 240)
    assert seen == [5]


def test_an_async_start_has_a_reader_of_its_own(app, frames, seen):
    class Ear(Script):
        async def start(self, pings: EventReader[Ping]):
            while True:
                await wait_until(lambda: len(pings))
                seen.extend(ping.number for ping in pings)

    app.world.spawn_batch(2, Ear())
    frames(app)
    app.world.send(Ping(5))
    frames(app, 3)
    assert seen == [5, 5]


def test_all_instances_see_the_same_changes_and_removals(app, frames, seen):
    class Eye(Script):
        def update(self, hurt: Query[Entity, Changed[Health]], gone: Removed[Health]):
            seen.append((list(hurt), list(gone)))

    app.world.spawn_batch(2, Eye())
    first, second = app.world.spawn(Health()), app.world.spawn(Health())
    frames(app)
    app.world.get(first, Health).value = 1
    app.world.despawn(second)
    frames(app, 2)
    assert seen[2:] == [([first], [second])] * 2 + [([], [])] * 2


def test_is_changed_goes_by_the_last_pass_of_that_hook(app, frames, seen):
    class Eye(Script):
        value: int = 0

        def update(self):
            seen.append((is_changed(self), is_changed(self.get(Health))))
            self.value += 1

    entity = app.world.spawn(Eye(), Health())
    frames(app, 2)
    app.world.get(entity, Eye).value = 0
    frames(app)
    app.world.get(entity, Health).value = 0
    frames(app)
    assert seen[1:] == [(False, False), (True, False), (False, True)]


def test_commands_apply_after_the_pass_and_all_see_what_they_add(app, frames, seen):
    class Maker(Script):
        def update(self, one: Commands, other: Commands, new: Query[Name, Added[Name]]):
            seen.append(len(new))
            one.insert(other.spawn(), Name())

    app.world.spawn_batch(2, Maker())
    frames(app, 2)
    assert seen == [0, 0, 2, 2]


def test_a_local_belongs_to_one_hook_of_one_type(app, frames, seen):
    class Tally(Script):
        def update(self, calls: Local[list]):
            calls.append(0)
            seen.append(len(calls))

        def late_update(self, calls: Local[list]):
            seen.append(len(calls))

    app.world.spawn_batch(2, Tally())
    frames(app, 2)
    assert seen == [1, 2, 0, 0, 3, 4, 0, 0]


@pytest.mark.parametrize("star", ["", "*, "])
@pytest.mark.parametrize("count", [1, 2, 3, 4, 5])
def test_each_parameter_gets_its_own_value(app, frames, seen, count, star):
    kinds = ["World", "Res[Time]", "Commands", "Local[list]", "Local[dict]"][:count]
    written = ", ".join(f"p{at}: {kind}" for at, kind in enumerate(kinds))
    names = {**globals(), "seen": seen}
    exec(f"def update(self, {star}{written}): seen.extend(locals().values())", names)
    app.world.spawn(type(Script)("Many", (Script,), {"update": names["update"]})())
    frames(app)
    found = [type(each) for each in seen if not isinstance(each, Script)]
    assert found == [World, Time, Commands, list, dict][:count]


def test_a_hook_can_attach_a_class_system(app, frames, seen):
    class Keeper(System):
        pass

    class Visitor(Script):
        def update(self, keeper: Attached[Keeper]):
            seen.append(keeper)

    keeper = Keeper()
    app.add_systems(Update, keeper).world.spawn(Visitor())
    frames(app)
    assert seen == [keeper]

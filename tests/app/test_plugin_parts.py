"""The parts of covey.plugin for entities, fields and runners."""

import pytest

from covey import (
    App,
    AppExit,
    Changed,
    Component,
    DeadEntityError,
    Entity,
    OnRemove,
    Query,
    Update,
    World,
    field,
)
from covey.plugin.entities import ReservedEntities, despawn_each
from covey.plugin.fields import write_untracked
from covey.plugin.frames import frame_status
from covey.plugin.runners import DeferredCompiling


class Link(Component):
    other: Entity | None = None
    note: object = field(default=None, native=False)


def test_reserved_entities_can_name_each_other():
    world = World()
    with ReservedEntities(world, 3) as reserved:
        first, second, unused = reserved.ids
        reserved.spawn(first, Link(second))
        reserved.spawn(second, Link(first))
        with pytest.raises(DeadEntityError, match="is not reserved"):
            reserved.spawn(first, Link())
    assert (len(world), world.get(first, Link).other) == (2, second)
    assert world.spawn() % 2**32 == unused % 2**32


def test_a_restore_ends_a_reservation():
    world = World()
    snapshot = world.snapshot()
    with ReservedEntities(world, 2) as reserved:
        world.restore(snapshot)
        with pytest.raises(DeadEntityError, match="restored"):
            reserved.spawn(reserved.ids[0], Link())
    assert len({world.spawn() for _ in range(4)}) == len(world) == 4


def test_an_observer_that_raises_does_not_stop_despawn_each():
    world, errors = World(), []
    world.observe(OnRemove[Link], lambda event: 1 / 0)
    entities = [world.spawn(Link()), world.spawn(Link())]
    despawn_each(world, entities * 2, errors)
    assert (len(world), len(errors)) == (0, 2)


def test_an_untracked_write_is_no_change():
    counts = []

    def count(changed: Query[Entity, Changed[Link]]):
        counts.append(len(changed))

    app = App().add_systems(Update, count)
    entity = app.world.spawn(Link())
    app.update(0.1)
    write_untracked(app.world, entity, Link, "note", "filled")
    app.update(0.1)
    assert (counts, app.world.get(entity, Link).note) == ([1, 0], "filled")
    with pytest.raises(TypeError, match="native columns"):
        write_untracked(app.world, entity, Link, "other", entity)


def test_a_runner_can_be_written_with_exported_names():
    def runner(app):
        with DeferredCompiling(app) as compiling:
            while app.exit_code is None:
                app.update(2.0)
                compiling.step()
                app.world.send(AppExit(3))

    app = App().set_runner(runner)
    status = frame_status(app)
    assert not status.has_started
    assert app.run() == 3
    assert status.has_started
    assert (status.given_delta, status.measured_delta, status.interruptions) == (2.0, None, 0)

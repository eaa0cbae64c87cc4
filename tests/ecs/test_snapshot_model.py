"""A restored world is checked against dictionaries, and against one that never went back."""

import copy

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from covey import (
    Added,
    App,
    Changed,
    ChildOf,
    Commands,
    Component,
    CoveyError,
    Entity,
    Event,
    EventReader,
    Last,
    Local,
    Query,
    Removed,
    Update,
)

picks, kinds = st.integers(0, 30), st.integers(0, 2)
deferrable = st.one_of(
    st.tuples(st.just("spawn"), st.sets(kinds), picks),
    st.tuples(st.just("insert"), picks, kinds, picks),
    st.tuples(st.just("remove"), picks, kinds),
    st.tuples(st.just("despawn"), picks),
)
steps = st.one_of(
    deferrable,
    st.tuples(st.just("spawn_batch"), st.sampled_from([1, 3, 260]), kinds),
    st.tuples(st.just("adopt"), picks, picks),
    st.tuples(st.just("append"), picks),
    st.tuples(st.just("frame"), st.just([])),
    st.tuples(st.just("send"), picks),
    st.tuples(st.just("frame"), st.lists(deferrable, max_size=4)),
)


class Ping(Event):
    number: int


class Game:
    """It notes all that it can observe, in the order in which it does."""

    def __init__(self, types):
        self.types, self.notes, self.queued = types, [], []
        self.app = App(threads=1)
        self.world = self.app.world
        A, B, C = types

        def queue(commands: Commands):
            for step in self.queued:
                self.do(*step, to=commands)

        def watch(
            changed: Query[Entity, Changed[A]],
            added: Query[Entity, Added[B]],
            removed: Removed[C],
            pings: EventReader[Ping],
            runs: Local[list],
        ):
            runs.append(None)
            self.notes.append([*map(list, (changed, added, removed, pings)), len(runs)])

        self.app.add_systems(Update, queue).add_systems(Last, watch)

    def value(self, kind, number):
        return self.types[kind]([number] if kind == 1 else number)

    def do(self, verb, *arguments, to=None):
        world, to = self.world, to or self.world
        living = sorted(world.query(Entity))
        if verb == "spawn":
            self.notes.append(to.spawn(*(self.value(k, arguments[1]) for k in arguments[0])))
        elif verb == "spawn_batch":
            self.notes.append(world.spawn_batch(arguments[0], self.value(arguments[1], 0)).tolist())
        elif verb == "send":
            world.send(Ping(*arguments))
        elif verb == "frame":
            (self.queued,) = arguments
            self.app.update(1 / 60)
        elif living:
            self.change(verb, living[arguments[0] % len(living)], arguments[1:], to, living)

    def change(self, verb, entity, rest, to, living):
        if verb == "insert":
            to.insert(entity, self.value(*rest))
        elif verb == "remove":
            to.remove(entity, self.types[rest[0]])
        elif verb == "despawn":
            to.despawn(entity)
        elif verb == "append" and self.world.has(entity, self.types[1]):
            self.world.get(entity, self.types[1]).value.append(0)
        elif verb == "adopt":
            try:
                to.insert(entity, ChildOf(living[rest[0] % len(living)]))
            except CoveyError:
                self.notes.append("cycle")

    def contents(self):
        """In the order of the query."""
        rows = self.world.query(Entity, *(each | None for each in self.types))
        return [
            (entity, [each and copy.copy(each.value) for each in row], self.world.children(entity))
            for entity, *row in rows
        ]


class Machine(RuleBasedStateMachine):
    def __init__(self, types):
        super().__init__()
        self.types, self.history, self.saved = types, [], []
        self.game, self.twin = Game(types), Game(types)

    @rule(several=st.lists(steps, min_size=1, max_size=4))
    def play(self, several):
        self.history += several
        for step in several:
            self.game.do(*step)
            self.twin.do(*step)

    @rule()
    def take_a_snapshot(self):
        self.saved.append((self.game.world.snapshot(), self.history[:], self.game.contents()))

    @precondition(lambda self: self.saved)
    @rule(pick=picks)
    def restore(self, pick):
        snapshot, history, contents = self.saved[pick % len(self.saved)]
        self.game.world.restore(snapshot)
        assert self.game.contents() == contents
        self.history, self.twin = history[:], Game(self.types)
        for step in history:
            self.twin.do(*step)
        self.game.notes, self.twin.notes = [], []

    @invariant()
    def nothing_tells_them_apart(self):
        assert self.game.notes == self.twin.notes
        assert self.game.contents() == self.twin.contents()
        assert self.game.world.checksum() == self.twin.world.checksum()


@pytest.mark.parametrize("storages", ["sparse table sparse", "table sparse table"])
def test_a_restored_world_is_one_that_never_went_further(storages):
    first, second, third = storages.split()

    class A(Component, storage=first):
        value: int = 0

    class B(Component, storage=second):
        value: list

    class C(Component, storage=third):
        value: float = 0.0

    run_state_machine_as_test(
        lambda: Machine((A, B, C)),
        settings=settings(
            max_examples=20,
            stateful_step_count=25,
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )

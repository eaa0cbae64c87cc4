"""What becomes of the objects around an app, and of those in it."""

import copy
import threading
import weakref
from dataclasses import dataclass
from operator import attrgetter, call, itemgetter

import pytest

from covey import (
    AccessError,
    App,
    Component,
    Coroutines,
    DefaultPlugins,
    Event,
    Headless,
    Mut,
    Query,
    ResMut,
    Resource,
    ScheduleError,
    Startup,
    Update,
    World,
    external,
    wait_frames,
)
from covey.input import InputQueue, Key, Keyboard
from covey.replay import record, replay


class Dot(Component):
    x: int = 0


class Holder(Component):
    value: object


class Score(Resource):
    points: int = 0


class Ping(Event):
    pass


def move(dots: Query[Mut[Dot]], score: ResMut[Score]):
    score.points += 1
    for dot in dots:
        dot.x += 1


class Env:
    def __init__(self):
        self.app = App().add_plugins(DefaultPlugins()).insert_resource(Headless())
        self.app.insert_resource(Score()).add_systems(Update, move, self.reward)
        self.world = world = self.app.world
        self.dot, self.score = world.get(world.spawn(Dot()), Dot), world.resource(Score)
        self.dots, (self.columns,) = world.query(Dot), world.query(Mut[Dot]).columns()
        self.xs, self.inputs = self.columns.x, world.resource(InputQueue)
        self.keys, self.rewards = world.resource(Keyboard), []

    def reward(self):
        self.rewards.append(self.keys.held(Key.SPACE))

    def seen(self):
        return {self.dot.x, self.score.points, self.dots.single().x, *self.xs, *self.columns.x}


@pytest.mark.parametrize("first", ["app", "world", "dot", "score", "dots", "inputs", "rewards"])
def test_what_an_environment_holds_follows_its_app(first):
    env = Env()
    env.__dict__ = {first: None} | vars(env)
    env.app.update(0)
    clone = copy.deepcopy(env)
    clone.inputs.press(Key.SPACE)
    clone.app.update(0)
    clone.app.update(0)
    assert (env.seen(), clone.seen()) == ({1}, {3})
    env.app.update(0)
    assert (env.rewards, clone.rewards) == ([False, False], [False, True, True])


def test_a_view_of_the_clone_ends_with_its_own_table():
    env = Env()
    clone = copy.deepcopy(env)
    clone.world.spawn_batch(1000, Dot())
    with pytest.raises(AccessError, match="out of date"):
        clone.xs[0] = 5
    with pytest.raises(AccessError, match="out of date"):
        copy.deepcopy(clone.app.insert_resource([clone.xs])).world.resource(list)[0][0] = 5
    env.xs[0] = 7
    assert env.seen() == {0, 7}


def test_without_its_world_a_reference_or_a_column_becomes_a_plain_value():
    env = Env()
    dot, score, xs = copy.deepcopy((env.dot, env.score, env.xs))
    env.app.update(0)
    assert (dot, score, list(xs)) == (Dot(0), Score(0), [0])


def test_a_world_without_an_app():
    world, shared = World(), [1]
    first, gone, second = (world.spawn(Holder(None)) for _ in range(3))
    world.get(first, Holder).value = world.get(second, Holder).value = shared
    world.despawn(gone)
    clone = copy.deepcopy(world)
    clone.get(first, Holder).value.append(2)
    assert (shared, clone.get(second, Holder).value) == ([1], [1, 2])
    assert clone.spawn(Dot()) == world.spawn(Dot())
    with pytest.raises(AccessError, match="another world"):
        clone.restore(world.snapshot())


@dataclass(eq=False)
class Node:
    next: object


@dataclass(frozen=True)
class Frozen:
    next: object


@pytest.mark.parametrize(
    ("link", "follow"),
    [
        (Node, attrgetter("next")),
        (Frozen, attrgetter("next")),
        (Holder, attrgetter("value")),
        (lambda rest: [rest], itemgetter(0)),
        (lambda rest: (rest, 1), itemgetter(0)),
        (lambda rest: {0: rest}, itemgetter(0)),
        (lambda rest: lambda: rest, call),
    ],
)
def test_a_long_chain_needs_no_deep_stack(link, follow):
    chain = end = ["end"]
    for _ in range(5000):
        chain = link(chain)
    app = App().insert_resource(Node(chain))
    chain = copy.deepcopy(app).world.resource(Node).next
    for _ in range(5000):
        chain = follow(chain)
    assert chain == end and chain is not end


ROOT = Node(None)
VARIABLES = [(ROOT, weakref.ref(ROOT))]


def test_a_weak_reference_and_a_variable_that_no_function_names_lead_to_copies():
    app = App().add_systems(Update, move).insert_resource(Node(VARIABLES))
    root, reference = copy.deepcopy(app).world.resource(Node).next[0]
    assert reference() is root is not VARIABLES[0][0]


def test_a_clone_shares_what_is_external_and_has_locks_of_its_own():
    @external
    class Link:
        pass

    link, lock, world = Link(), threading.Lock(), World()
    world.spawn(Holder((link, lock)))
    with lock:
        its_link, its_lock = copy.deepcopy(world).query(Holder).single().value
        assert its_link is link and not its_lock.locked()


def assert_refused(app, error, message):
    """The original then plays on."""
    before, points = app.world.checksum(), app.world.resource(Score).points
    with pytest.raises(error, match=message):
        copy.deepcopy(app)
    assert app.world.checksum() == before
    app.update(0)
    assert app.world.resource(Score).points == points + 1


@pytest.fixture
def app():
    with Env().app as app:
        yield app


def test_what_cannot_be_copied_is_named(app):
    app.world.spawn(Holder(Node(each for each in "ab")))
    assert_refused(app, AccessError, "cannot copy the generator that a Node holds.*@external")


def test_a_coroutine_that_cannot_be_resumed_is_named(app):
    async def spell():
        for _ in (each for each in "abc"):
            await wait_frames(1)

    def start(coroutines: Coroutines):
        coroutines.start(spell())

    app.add_systems(Startup, start).update(0)
    assert_refused(app, AccessError, "generator|spell")


def test_an_app_is_refused_only_while_it_is_recorded(app, tmp_path):
    with record(app, tmp_path / "run.replay"):
        assert_refused(app, AccessError, "is being recorded")
    with Env().app as other:
        replay(other, tmp_path / "run.replay")
        assert copy.deepcopy(other).world.checksum() == copy.deepcopy(app).world.checksum()


def test_a_system_or_an_observer_cannot_clone(app):
    refusals = []

    def clone():
        for each in (app, app.world):
            with pytest.raises((ScheduleError, AccessError), match="between"):
                copy.deepcopy(each)
            refusals.append(each)

    app.world.observe(Ping, lambda ping: clone())
    app.world.trigger(Ping())
    app.add_systems(Update, clone).update(0)
    assert len(refusals) == 4
    assert copy.deepcopy(app).world.checksum() == app.world.checksum()

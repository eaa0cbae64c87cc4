from dataclasses import dataclass

import numpy as np
import pytest

from covey import (
    AccessError,
    Array,
    Local,
    MissingResourceError,
    Res,
    ResMut,
    Resource,
    ScheduleError,
    Update,
    Vec2,
    World,
    field,
    is_added,
    is_changed,
)


class Score(Resource):
    value: int = 0


class Heights(Resource):
    cells: Array[np.float32] = field(default_factory=lambda: np.zeros((2, 3)))


class Settings:
    volume = 5


@dataclass(frozen=True)
class Limits:
    most: int = 3


@pytest.mark.parametrize("resource", [Score(1), Settings(), [], 0], ids=type)
def test_any_object_can_be_a_resource(resource):
    world = World()
    world.insert_resource(resource)
    assert world.resource(type(resource)) is resource
    assert world.remove_resource(type(resource)) is resource
    assert not world.has_resource(type(resource))


def test_removing_an_absent_resource_gives_none(world):
    assert world.remove_resource(Score) is None


@pytest.mark.parametrize(("bad", "message"), [(None, "remove_resource"), (Score, r"Score\(\)")])
def test_none_and_classes_are_refused(world, bad, message):
    with pytest.raises(TypeError, match=message):
        world.insert_resource(bad)


def test_a_system_gets_whichever_value_is_there_now(app, world, mode):
    @mode
    def add(score: ResMut[Score]):
        score.value += 1

    first, second = Score(0), Score(10)
    app.insert_resource(first).add_systems(Update, add).update(0)
    app.insert_resource(second).update(0)
    assert (first.value, second.value) == (1, 11)


def test_an_optional_resource_is_none_while_absent(app, world, frame, mode, Log):
    @mode
    def read(log: ResMut[Log], score: Res[Score] | None):
        if score is not None:
            log.add(score.value)

    app.add_systems(Update, read)
    assert frame() == []
    world.insert_resource(Score(4))
    assert frame() == [4]
    world.remove_resource(Score)
    assert frame() == []


def test_a_resource_is_stamped_by_writes_and_not_by_taking_it(app, world, frame, mode, Log):
    def take(score: ResMut[Score]): ...

    @mode
    def ask(log: ResMut[Log], score: Res[Score]):
        log.add(int(is_changed(score)) + 2 * int(is_added(score)))

    app.insert_resource(Score()).add_systems(Update, take, ask)
    assert (frame(), frame()) == ([3], [0])
    world.resource(Score).value = 0
    assert (frame(), frame()) == ([1], [0])
    world.insert_resource(Score())
    assert frame() == [1]


def test_a_system_indexes_an_array_field(app, world, mode):
    @mode
    def raise_corner(heights: ResMut[Heights]):
        heights.cells[1, 2] += 1.5

    app.insert_resource(Heights()).add_systems(Update, raise_corner).update(0)
    assert world.resource(Heights).cells.tolist() == [[0, 0, 0], [0, 0, 1.5]]
    world.resource(Heights).cells = np.zeros((1, 1))
    with pytest.raises(IndexError):
        app.update(0)


def test_the_array_of_a_read_only_resource_cannot_be_written(app, world):
    def flatten(heights: Res[Heights]):
        heights.cells[0, 0] = 1

    app.insert_resource(Heights()).add_systems(Update, flatten)
    with pytest.raises(ValueError, match=r"(?s)read-only.*flatten.*ResMut"):
        app.update(0)
    world.resource(Heights).cells[1, 1] = 2
    assert world.resource(Heights).cells.sum() == 2


def test_a_second_world_gets_its_own_array():
    first, second, heights = World(), World(), Heights()
    first.insert_resource(heights)
    second.insert_resource(heights)
    first.resource(Heights).cells[0, 0] = 1
    assert not second.resource(Heights).cells.any()


def test_a_write_to_a_replaced_resource_is_not_lost_silently(app, world):
    kept = []

    def keep(score: ResMut[Score]):
        kept.append(score)

    app.insert_resource(Score()).add_systems(Update, keep).update(0)
    world.insert_resource(Score())
    with pytest.raises(MissingResourceError, match="removed or replaced"):
        kept[0].value = 1


def test_a_frozen_resource_cannot_be_written(world):
    class Rules(Resource, frozen=True):
        lives: int = 3

    world.insert_resource(Rules())
    with pytest.raises(AccessError, match="frozen"):
        world.resource(Rules).lives = 4


def test_each_system_keeps_a_local_of_its_own(app, world, frame, mode, Log):
    @mode
    def count(log: ResMut[Log], runs: Local[Score]):
        runs.value += 1
        log.add(runs.value)

    app.add_systems(Update, count)
    assert frame() == [1]
    app.add_systems(Update, count)
    assert frame() == [2, 1]
    assert not world.has_resource(Score)


def test_a_local_may_be_any_mutable_object(app):
    sizes = []

    def grow(items: Local[list[int]]):
        sizes.append(len(items))
        items.append(0)

    app.add_systems(Update, grow).update(0)
    app.update(0)
    assert sizes == [0, 1]


@pytest.mark.parametrize("wrapper", [Local, ResMut])
@pytest.mark.parametrize("kind", [int, float, bool, str, tuple[int, int], Vec2, Limits])
def test_an_immutable_type_cannot_be_taken_for_writing(app, wrapper, kind):
    def count(n: wrapper[kind]): ...

    with pytest.raises(ScheduleError, match=r"immutable.*would be lost.*Resource"):
        app.add_systems(Update, count)


def test_a_local_that_needs_arguments_is_explained(app):
    class Counter(Resource):
        start: int

    def count(counter: Local[Counter]): ...

    with pytest.raises(ScheduleError, match=r"count.*Counter\(\) with no arguments"):
        app.add_systems(Update, count).update(0)

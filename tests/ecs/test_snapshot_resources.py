"""Resources and Locals in a snapshot."""

import threading

import numpy as np
import pytest

from covey import (
    AccessError,
    Array,
    Component,
    Local,
    Random,
    Res,
    ResMut,
    Resource,
    Timer,
    Vec2,
    World,
    external,
    field,
    is_changed,
)
from covey.scene import load, save
from covey.spatial import Grid


class Score(Resource):
    value: int = 0
    names: list = field(default_factory=list)
    timer: Timer = Timer(1.0)
    best: int = field(default=0, transient=True)


class Terrain(Resource):
    heights: Array[np.float64]


def test_a_resource_goes_back_in_place_with_its_transient_fields(world):
    score = Score(1, ["a"])
    world.insert_resource(score)
    saved = world.snapshot()
    for _ in range(2):
        score.value = score.best = 5
        score.names.append("b")
        score.timer.tick(0.5)
        world.restore(saved)
        assert world.resource(Score) is score and score == Score(1, ["a"])


def test_resources_come_and_go(world):
    world.insert_resource(Score(1))
    world.insert_resource({"lives": [3]})
    saved = world.snapshot()
    world.remove_resource(Score)
    world.resource(dict)["lives"].clear()
    world.insert_resource(Random())
    world.restore(saved)
    assert world.resource(Score).value == 1 and world.resource(dict) == {"lives": [3]}
    assert not world.has_resource(Random)


def test_a_resource_that_another_world_has_taken_over_stays_there(world):
    world.insert_resource(Terrain(np.zeros(2)))
    saved, other = world.snapshot(), World()
    other.insert_resource(world.remove_resource(Terrain))
    other.resource(Terrain).heights[0] = 1
    world.restore(saved)
    assert world.resource(Terrain).heights.tolist() == [0, 0]
    assert other.resource(Terrain).heights.tolist() == [1, 0]


def test_a_component_that_holds_a_resource_still_holds_that_very_one(world):
    class Display(Component):
        score: Score

    world.insert_resource(Score(1))
    entity = world.spawn(Display(world.resource(Score)))
    saved = world.snapshot()
    world.insert_resource(Score(2))
    world.restore(saved)
    assert world.get(entity, Display).score is world.resource(Score)


def test_an_array_goes_back_in_place_even_after_it_was_replaced(world, mode):
    @mode
    def erupt(terrain: ResMut[Terrain]):
        terrain.heights[1] += len(terrain.heights)

    heights = np.zeros(3)
    world.insert_resource(Terrain(heights))
    saved = world.snapshot()
    for _ in range(2):
        world.run_system(erupt)
        assert heights.tolist() == [0, 3, 0]
        world.resource(Terrain).heights = np.ones(50)
        world.run_system(erupt)
        world.restore(saved)


def test_locals_and_random_go_back(world, mode):
    @mode
    def roll(random: ResMut[Random], total: Local[Score]):
        total.value += random.integer(0, 1000)
        return total.value

    world.insert_resource(Random(7))
    world.run_system(roll)
    saved = world.snapshot()
    rolls = [world.run_system(roll) for _ in range(3)]
    world.restore(saved)
    assert [world.run_system(roll) for _ in range(3)] == rolls


def test_a_restore_is_no_change_of_a_resource(world):
    def watch(score: Res[Score], terrain: Res[Terrain], plain: Res[dict]):
        return is_changed(score), is_changed(terrain), is_changed(plain)

    for resource in (Score(), Terrain(np.zeros(1)), {}):
        world.insert_resource(resource)
    world.run_system(watch)
    world.resource(Score).value = 1
    saved = world.snapshot()
    for _ in range(2):
        assert world.run_system(watch) == (True, False, False)
        world.restore(saved)


def test_an_external_resource_stays_and_its_changes_are_not_missed(world):
    @external
    class Settings(Resource):
        volume: float = 1.0

    def watch(settings: Res[Settings]):
        return settings.volume, is_changed(settings)

    world.insert_resource(Settings())
    world.run_system(watch)
    early = world.snapshot()
    assert [world.run_system(watch) for _ in range(9)] == [(1, False)] * 9
    late = world.snapshot()
    world.restore(early)
    assert world.run_system(watch) == (1, False)
    world.resource(Settings).volume = 0.5
    for saved in (late, early):
        world.restore(saved)
        assert [world.run_system(watch) for _ in range(2)] == [(0.5, True), (0.5, False)]


def test_a_resource_that_cannot_be_copied_is_named(world):
    world.insert_resource([threading.Lock()])
    with pytest.raises(AccessError, match="the resource list"):
        world.snapshot()


@pytest.mark.parametrize("through", ["a snapshot", "a save"])
@pytest.mark.parametrize("was_searched", [False, True])
def test_a_grid_gives_its_hits_in_the_same_order(world, tmp_path, was_searched, through):
    def add(entities):
        for entity in entities:
            world.resource(Grid).add(entity, Vec2(entity * 37 % 100, entity * 11 % 100))

    def hits():
        return list(world.resource(Grid).near(Vec2(50, 50), 100))

    ids = world.spawn_batch(105).tolist()
    world.insert_resource(Grid(10))
    add(ids[:100])
    if was_searched:
        hits()
    saved = world.snapshot()
    save(world, tmp_path / "grid.covey")
    add(ids[100:])
    expected = hits()
    world.resource(Grid).clear()
    if through == "a save":
        load(world, tmp_path / "grid.covey", replace=True)
    else:
        world.restore(saved)
    add(ids[100:])
    assert hits() == expected and len(expected) == 105

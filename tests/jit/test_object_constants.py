"""Compiled code cannot hold objects, but it can spawn components with constant ones."""

from enum import Enum, StrEnum

import pytest

from covey import (
    Commands,
    CompileError,
    Component,
    DespawnOnExit,
    Event,
    EventWriter,
    Name,
    World,
    compiled,
    field,
)


class Game(Enum):
    PLAYING = 1
    OVER = 2


class Rank(StrEnum):
    BOSS = "boss"


class Enemy(Component):
    health: int
    title: str = "imp"
    loot: list[str] = field(default_factory=list)


class Sound(Event):
    file: object = ""


def spawn_enemies(commands: Commands):
    for health in range(3):
        enemy = Enemy(health, "boss") if health == 2 else Enemy(health, "rat")
        commands.spawn(enemy, Name("enemy"), DespawnOnExit(Game.PLAYING))
    commands.insert(commands.spawn(Enemy(9, Rank.BOSS)), Name("late"))


def test_constant_strings_and_members_reach_the_world(mode):
    world = World()
    world.run_system(mode(spawn_enemies))
    found = [(e.health, e.title, name.value) for e, name in world.query(Enemy, Name)]
    assert found == [
        (0, "rat", "enemy"),
        (1, "rat", "enemy"),
        (2, "boss", "enemy"),
        (9, "boss", "late"),
    ]
    assert [type(enemy.title) for enemy in world.query(Enemy)] == [str] * 4
    assert [tie.state for tie in world.query(DespawnOnExit)] == [Game.PLAYING] * 3
    assert len({id(enemy.loot) for enemy in world.query(Enemy)}) == 4


def tie_to_a_string(commands: Commands):
    commands.spawn(DespawnOnExit("playing"))


def name_with_a_member(commands: Commands):
    commands.spawn(Name(Game.OVER))


@pytest.mark.parametrize("system", [tie_to_a_string, name_with_a_member])
def test_a_constant_of_the_wrong_type_is_refused(system, mode):
    with pytest.raises(TypeError, match="takes"):
        World().run_system(mode(system))


def tie_to_either(commands: Commands):
    for state in (Game.PLAYING, Game.OVER):
        commands.spawn(DespawnOnExit(state))


def play(sounds: EventWriter[Sound]):
    sounds.send(Sound("hit.wav"))


@pytest.mark.parametrize(
    ("system", "advice"), [(tie_to_either, "only give it a constant"), (play, "Use an enum")]
)
def test_what_would_lose_the_object_is_refused(system, advice):
    with pytest.raises(CompileError, match=advice):
        World().run_system(compiled(system))

"""With postponed annotations, a system gets the class that it meant, or an error."""

from __future__ import annotations

import enum

import pytest

from covey import (
    App,
    Component,
    Mut,
    Query,
    Res,
    ScheduleError,
    State,
    System,
    Update,
    World,
    compiled,
)


class Shadowed(Component): ...


class Other(Component): ...


def counter_of(Shadowed, decorate=lambda system: system):
    @decorate
    def count(entities: Query[Shadowed]):
        return len(entities)

    return count


def test_a_factorys_parameter_is_not_taken_for_the_global_of_its_name():
    with pytest.raises(ScheduleError, match="Shadowed is a variable of counter_of"):
        World().run_system(counter_of(Other))


def test_a_compiled_system_keeps_a_factorys_parameter():
    world = World()
    world.spawn(Other())
    assert world.run_system(counter_of(Other, compiled)) == 1


def make():
    class Count(Component):
        value: int = 0

    def add(counts: Query[Mut[Count]]):
        for count in counts:
            count.value += 1

    return Count, add


def run(cls, system):
    world = World()
    entity = world.spawn(cls())
    world.run_system(system)
    return world.get(entity, cls).value


def test_a_system_keeps_its_class_when_the_factory_runs_again():
    first = make()
    assert run(*first) == 1
    second = make()
    assert (run(*first), run(*second), run(*first)) == (1, 1, 1)


def test_it_is_an_error_when_the_class_could_be_that_of_another_call():
    first, _second = make(), make()
    with pytest.raises(ScheduleError, match="several classes called Count"):
        run(*first)


def create_app(seen):
    class Game(enum.Enum):
        MENU = 1

    class Settings:
        volume = 3

    class Starter(System):
        def start(self, game: State[Game]):
            seen.append(game.current.name)

    def listen(settings: Res[Settings]):
        seen.append(settings.volume)

    app = App().init_state(Game.MENU).insert_resource(Settings())
    return app.add_systems(Update, Starter), listen


def test_local_enums_and_plain_classes_resolve_after_their_function_has_returned():
    seen = []
    app, listen = create_app(seen)
    app.add_systems(Update, listen).update(0)
    assert seen == ["MENU", 3]

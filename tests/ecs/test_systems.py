"""What counts as a system, and how its parameters are read."""

import functools

import pytest

from covey import (
    Event,
    EventReader,
    Name,
    Query,
    Removed,
    Res,
    ResMut,
    Resource,
    ScheduleError,
    State,
    Update,
    World,
)


class Score(Resource):
    value: int = 0


class Hit(Event): ...


def add(score: ResMut[Score], points=1):
    score.value += points


def add_by_keyword(*, score: ResMut[Score]):
    score.value += 5


def add_in_quotes(score: "ResMut[Score]", names: Query["Name"], maybe: Res["Score"] | None):
    score.value += 5 + len(names) + maybe.value


def add_after(points, score: ResMut[Score]):
    score.value += points


@functools.wraps(add_by_keyword)
def wrapped(*arguments, **keywords):
    add_by_keyword(*arguments, **keywords)


class Referee:
    def award(self, score: ResMut[Score]):
        score.value += 5

    __call__ = award


@pytest.mark.parametrize(
    "system",
    [
        add_by_keyword,
        add_in_quotes,
        wrapped,
        functools.partial(add, points=5),
        functools.partial(add_after, 5),
        Referee().award,
        Referee(),
    ],
    ids=["keyword", "quotes", "wrapper", "partial by name", "partial", "method", "callable"],
)
def test_any_annotated_callable_is_a_system(app, world, system):
    app.insert_resource(Score()).add_systems(Update, system).update(0)
    assert world.resource(Score).value == 5


def test_a_world_system_changes_the_world_at_once(app):
    seen = []

    def build(world: World):
        seen.append(world.is_alive(world.spawn()))

    app.add_systems(Update, build).update(0)
    assert seen == [True]


def test_a_parameter_needs_an_annotation(app):
    with pytest.raises(ScheduleError, match=r"'points' of add has no annotation.*Query\[\.\.\.\]"):
        app.add_systems(Update, add)


@pytest.mark.parametrize(
    ("annotation", "advice"),
    [
        (Name, r"Ask for Query\[Name\]"),
        (Score, r"Ask for Res\[Score\] or ResMut\[Score\]"),
        (Hit, r"Ask for EventReader\[Hit\]"),
        (Referee, r"If it is a resource, ask for Res\[Referee\]"),
        ("Res[Scroe]", "Scroe.*define or import"),
        (Res, r"Res\[Score\]"),
        (State, r"State\[Game\]"),
        (EventReader, "derives from Event"),
        (EventReader[Name], "derives from Event"),
        (Removed[Hit], "derives from Component"),
    ],
)
def test_an_unknown_annotation_gets_advice(app, annotation, advice):
    def faulty(parameter: annotation): ...

    with pytest.raises(ScheduleError, match=advice) as caught:
        app.add_systems(Update, faulty)
    assert "faulty" in str(caught.value)


def generator():
    yield


async def coroutine(): ...


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (generator, "would not run its body"),
        (coroutine, "would not run its body"),
        (lambda *rest: None, "cannot tell what for"),
        (None, "no system. Pass a function"),
        (Referee, "no system. Pass a function"),
    ],
)
def test_what_cannot_be_a_system_is_refused(app, bad, message):
    with pytest.raises(ScheduleError, match=message):
        app.add_systems(Update, bad)


def test_none_is_added_if_one_is_faulty(app, world):
    with pytest.raises(ScheduleError):
        app.insert_resource(Score()).add_systems(Update, add_by_keyword, generator)
    app.update(0)
    assert world.resource(Score).value == 0

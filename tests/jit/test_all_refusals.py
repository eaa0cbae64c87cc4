"""One run reports every system that cannot be compiled."""

import functools

import pytest

from covey import App, CompileError, Component, Last, Mut, Query, Startup, Update, compiled


class Point(Component):
    x: float = 0.0


@compiled
def misspell(points: Query[Mut[Point]]):
    for point in points:
        point.z = 1


@compiled
def evaluate(points: Query[Mut[Point]]):
    for point in points:
        point.x = eval("1")


@compiled
def has_file() -> bool:
    return bool(open("file"))


@compiled
def drift(points: Query[Mut[Point]]):
    for point in points:
        point.x += 1


@compiled
def wrapped(): ...


def error_of(app):
    with app, pytest.raises(CompileError) as caught:
        app.update()
    return caught.value


def test_systems_and_conditions_of_all_schedules_are_reported_in_their_order():
    app = App().add_systems(Last, evaluate).add_systems(Update, drift, run_if=has_file)
    message = str(error_of(app.add_systems(Startup, misspell)))
    assert message.startswith("3 systems cannot be compiled.\n\nCannot compile misspell.\n")
    headings = [line for line in message.splitlines() if line.startswith("Cannot compile")]
    assert headings == [f"Cannot compile {name}." for name in ("misspell", "has_file", "evaluate")]
    assert 'eval("1")' in message


def test_a_misplaced_decorator_does_not_hide_the_others():
    wrapper = functools.wraps(wrapped)(lambda: None)
    message = str(error_of(App().add_systems(Update, wrapper, evaluate)))
    assert "wrapped is wrapped by another decorator" in message
    assert "Cannot compile evaluate." in message


def test_a_system_in_two_schedules_is_reported_once():
    error = error_of(App().add_systems(Update, evaluate).add_systems(Last, evaluate))
    assert str(error).startswith("Cannot compile evaluate.")
    assert str(error).count("Cannot compile") == 1


def test_the_error_is_still_what_the_interpreter_would_raise_first():
    assert isinstance(error_of(App().add_systems(Update, misspell, evaluate)), AttributeError)


def test_no_system_runs_and_the_next_update_says_the_same():
    with App().add_systems(Update, drift, misspell, evaluate) as app:
        point = app.world.spawn(Point())
        for _ in range(2):
            with pytest.raises(CompileError, match="2 systems"):
                app.update()
        assert app.world.get(point, Point).x == 0


def test_the_systems_of_sub_apps_are_among_them():
    app = App().add_systems(Update, misspell)
    app.add_sub_app("other", App().add_systems(Update, evaluate))
    assert "2 systems cannot be compiled." in str(error_of(app))

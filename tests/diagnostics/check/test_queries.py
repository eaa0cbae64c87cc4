import pytest

GAME = """
    class Body(Component): ...
    class Hero(Component, storage="{storage}"): ...
    def steer(heroes: Query[Body, With[Hero]]): ...
    app = App()
    app.world.spawn(Body())
"""
PLAIN = GAME.format(storage="table")
STEERS = "app.add_systems(Update, steer)"
EMPTY = "warning[empty-query] def steer(heroes: Query[Body, With[Hero]]): ..."
SPAWNER = "def hatch(commands: Commands): commands.spawn(Body(), Hero())"


def test_a_marker_that_nothing_makes(check, storage):
    outcome = check(GAME.format(storage=storage), STEERS)
    assert outcome.found == [EMPTY]
    assert outcome.only.numbers == {"runs": 20}
    assert (
        check(GAME.format(storage=storage), STEERS, "app.world.spawn(Body(), Hero())").found == []
    )


def test_a_spawner_that_was_never_added(check):
    assert check(PLAIN, STEERS, SPAWNER).found == [EMPTY]


def test_only_a_game_that_loads_files_may_have_it_in_one(check):
    plugins = "app.add_plugins(DefaultPlugins())"
    assert check(PLAIN, STEERS, plugins).found == [EMPTY]
    assert check(PLAIN, STEERS, "import covey.scene").found == [EMPTY.replace("warning", "note")]


def test_components_that_never_met(check):
    outcome = check(PLAIN, STEERS, "app.world.spawn(Hero())")
    assert outcome.found == [EMPTY]
    assert "none had all" in outcome.only.message


def test_a_startup_system_that_comes_too_early(check):
    outcome = check(PLAIN, SPAWNER, "app.add_systems(Startup, hatch, steer)")
    assert outcome.found == [EMPTY]
    assert (
        check(PLAIN, SPAWNER, "app.add_systems(Startup, hatch)", outcome.only.example).found == []
    )


@pytest.mark.parametrize(
    "rest",
    [
        ("app.add_systems(Update, steer, run_if=lambda: False)",),
        (STEERS, SPAWNER, "app.add_systems(Last, hatch, run_if=on_timer(100))"),
        (STEERS, SPAWNER, "app.add_systems(Last, hatch, run_if=on_timer(0.2))"),
        (
            STEERS,
            "app.world.spawn(Hero())",
            "def crown(commands: Commands): commands.insert(1, Hero())",
            "app.add_systems(Last, crown, run_if=on_timer(100))",
        ),
    ],
    ids=["never ran", "comes after the run", "comes in the run", "may be inserted"],
)
def test_a_query_whose_time_has_not_come(check, rest):
    assert check(PLAIN, *rest).found == []


def test_the_query_of_a_script(check):
    script = """
        class Hunter(Script):
            def update(self, prey: Query[Hero]): ...
        app.add_plugins(ScriptPlugin()).world.spawn(Hunter())
    """
    assert check(PLAIN, script).only.system == "Hunter.update"

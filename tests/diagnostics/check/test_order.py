import pytest

WRITERS = """
    class Speed(Component):
        x: float = 0.0
    class Ship(Component): ...
    class Rock(Component): ...
    def push(ships: Query[Mut[Speed], With[Ship]]):
        for speed in ships:
            speed.x += 1
    def drag(rocks: Query[Mut[Speed], With[Rock]]):
        for speed in rocks:
            speed.x *= 0.5
    app = App()
"""
BOTH = "app.world.spawn_batch(3, Speed(), Ship(), Rock())"


def test_two_writers_of_one_entity_need_an_order(check):
    outcome = check(WRITERS, BOTH, "app.add_systems(Update, push, drag)")
    assert outcome.found == ["warning[unordered-writers] speed.x *= 0.5"]
    assert outcome.only.numbers == {"entities": 3}
    assert outcome.only.example == "app.add_systems(Update, drag, after=push)"
    assert check(WRITERS, BOTH, "app.add_systems(Update, push)", outcome.only.example).found == []


@pytest.mark.parametrize(
    "rest",
    [
        BOTH + "; app.add_systems(Update, push).add_systems(Update, drag, any_order_with=push)",
        BOTH + "; app.add_systems(Update, push).add_systems(Update, drag, run_if=lambda: False)",
        "app.world.spawn(Speed(), Ship()); app.world.spawn(Speed(), Rock())\n"
        "app.add_systems(Update, push, drag)",
    ],
    ids=["any order", "never together", "other entities"],
)
def test_writers_that_cannot_clash_are_let_be(check, rest):
    assert check(WRITERS, rest).found == []


SCORERS = """
    class Score(Resource):
        value: int = 0
    def double(score: ResMut[Score]):
        score.value *= 2
    def bonus(score: ResMut[Score]):
        score.value += 1
"""


def test_writers_of_a_resource_in_a_sub_app(check):
    outcome = check(
        SCORERS,
        "inner = App().insert_resource(Score()).add_systems(FixedUpdate, double, bonus)",
        "app = App().add_sub_app('inner', inner)",
    )
    assert outcome.found == ["warning[unordered-writers] score.value += 1"]


def test_writers_that_a_scene_adds(check):
    outcome = check(
        SCORERS,
        """
        from covey.scene import ScenePlugin
        def level(scene):
            scene.add_systems(Update, double, bonus)
        app = App().insert_resource(Score()).add_plugins(ScenePlugin(level))
        """,
    )
    assert outcome.found == ["warning[unordered-writers] score.value += 1"]


def test_the_engines_resources_take_requests_from_all(check):
    source = """
        def roll(random: ResMut[Random]): random.random()
        def toss(random: ResMut[Random]): random.random()
        app = App().insert_resource(Random(1)).add_systems(Update, roll, toss)
    """
    assert check(source).found == []


PAIR = """
    def aim(): ...
    def fire(): ...
    app = App()
"""


@pytest.mark.parametrize(
    ("others", "option", "severity"),
    [
        ("", "after=aim", "warning"),
        ("", "before=SystemSet('physics')", "warning"),
        ("app.add_systems(Last, aim)", "after=aim", "warning"),
        ("app.add_systems(First, aim)", "after=aim", "note"),
    ],
)
def test_an_absent_target(check, others, option, severity):
    line = f"app.add_systems(Update, fire, {option})"
    assert check(PAIR, others, line).found == [f"{severity}[absent-target] {line}"]


def test_a_target_that_is_there(check):
    rest = """
        app.configure_set(Update, SystemSet("later"), after=aim)
        app.add_systems(Update, aim).add_systems(Update, fire, after=aim, before=SystemSet("later"))
    """
    assert check(PAIR, rest).found == []

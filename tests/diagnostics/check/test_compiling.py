import pytest

# By this clock a run takes COST seconds, or one millisecond if it is compiled.
GAME = """
    import random, sys
    class Body(Component):
        y: float = 1.0
        n: int = 1
    GRAVITY = 1.0
    def fall(bodies: Query[Mut[Body]]):
        for body in bodies:
            STATEMENT
    app = App().add_systems(Update, fall)
    app.world.spawn_batch(3, Body())

    now = 0.0
    def clock():
        global now
        runner = sys._getframe(1).f_locals.get("runner")
        now += 0.001 if runner is not None and runner.is_native else COST
        return now
    COST = 0.01
"""


def game(statement):
    return GAME.replace("STATEMENT", statement)


def test_a_hot_system_that_compiles(check):
    outcome = check(game("body.y -= GRAVITY"))
    assert outcome.found == ["note[would-compile] def fall(bodies: Query[Mut[Body]]):"]
    assert outcome.only.numbers == pytest.approx({"seconds": 0.01, "compiled_seconds": 0.001})


@pytest.mark.parametrize(
    "pieces",
    [
        (game("body.y -= GRAVITY"), "COST = 0.0001"),
        (game("body.y -= GRAVITY"), "COST = 0.0015"),
        (game("body.y -= random.random()"),),
        (game("body.y = (body.n + 2**62) * 4 / 2"),),
        (
            game("body.y -= GRAVITY"),
            "def tire():\n    global GRAVITY\n    GRAVITY += 1",
            "app.add_systems(Last, tire)",
        ),
    ],
    ids=["not hot", "little gain", "refused", "another result", "a global that changes"],
)
def test_a_system_that_is_best_left(check, pieces):
    assert check(*pieces).found == []

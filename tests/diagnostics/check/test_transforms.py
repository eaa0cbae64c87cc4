import pytest

CHASE = """
    class Hero(Component): ...
    class Target(Component): ...
    SPEED = 1
    def walk(heroes: Query[Mut[Transform], With[Hero]]):
        for place in heroes:
            place.x += SPEED
    def aim(targets: Query[GlobalTransform, With[Target]]): ...
    app = App().add_plugins(TransformPlugin())
    hero = app.world.spawn(Hero(), Transform())
"""
STALE = "warning[stale-transform] def aim(targets: Query[GlobalTransform, With[Target]]): ..."
ON_HERO = "app.world.insert(hero, Target())"
IN_ORDER = "app.add_systems(Update, chain(walk, aim))"


def test_a_world_transform_read_between_a_move_and_the_propagation(check):
    outcome = check(CHASE, ON_HERO, IN_ORDER)
    assert outcome.found == [STALE]
    assert outcome.only.numbers == {"frames": 20, "entities": 1}
    assert "that walk had just moved" in outcome.only.message
    assert outcome.only.example == "targets: Query[Transform, With[Target]]"


def test_a_grandchild_of_what_moved(check):
    family = """
        arm = app.world.spawn(Transform(), ChildOf(hero))
        app.world.spawn(Target(), Transform(), ChildOf(arm))
        app.add_systems(FixedUpdate, walk)
    """
    outcome = check(CHASE, family, "app.add_systems(Update, aim)")
    assert outcome.found == [STALE]
    assert check(CHASE, family, outcome.only.example).found == []


def test_a_script_as_the_mover(check):
    script = """
        class Walker(Script):
            def update(self):
                self.world.get(self.entity, Transform).y += 1
        app.add_plugins(ScriptPlugin()).add_systems(LateUpdate, aim).world.insert(hero, Walker())
    """
    assert "that Walker.update had" in check(CHASE, ON_HERO, script).only.message


@pytest.mark.parametrize(
    "rest",
    [
        (ON_HERO, "app.add_systems(Update, chain(aim, walk))"),
        (ON_HERO, "app.add_systems(Update, walk).add_systems(Last, aim)"),
        (ON_HERO, "SPEED = 0", IN_ORDER),
        ("app.world.spawn(Target(), Transform())", IN_ORDER),
    ],
    ids=["before the move", "after the propagation", "no real move", "another entity"],
)
def test_a_world_transform_that_is_current(check, rest):
    assert check(CHASE, *rest).found == []

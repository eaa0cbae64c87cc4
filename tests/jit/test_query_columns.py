"""`Query.columns()` gives a compiled system the arrays that it gives an interpreted one."""

import pytest

from covey import CompileError

TABLES = """
    class Body(Component):
        position: Vec2
        mass: f32 = 1.5
        hits: u8 = 0

    class Wind(Component):
        force: float

    class Total(Resource):
        masses: Array[np.float32]

    def report(changed: Query[tuple[Entity, Body], Changed[Body]]):
        print(list(changed))

    def set_up(app):
        for n in range(5):
            app.world.spawn(Body(Vec2(n, 0.1)), *[Wind(n / 3)] * (n % 2))
        app.world.despawn(app.world.spawn(Body(Vec2()), Name("Its table is empty")))
        app.insert_resource(Total(np.zeros(1))).add_systems(Last, report)
"""


def test_columns_are_views_of_the_tables(same):
    lines = same(
        TABLES
        + """
    def run(bodies: Query[tuple[Entity, Mut[Body], Wind | None]], time: Res[Time]):
        for ids, body, wind in bodies.columns():
            print(len(body), ids, body.mass)
            body.mass *= 1.1
            if wind is not None:
                body.position.x += wind.force * body.mass
                body.position.y = 2
                body.hits = ids % 5
            else:
                body.position = Vec2(1, time.frame)
                body.mass = body.mass[::-1] + np.arange(len(ids))
                body.hits = 7
            one = bodies[Entity(ids[0])][1]
            before = one.mass
            body.mass[0] = 9
            print(before, one.mass)
        """,
        frames=3,
    )
    assert lines[0].startswith("3 ")


def test_handing_out_a_writable_column_is_a_change(same):
    run = """
    def run(bodies: Query[Mut[Body], With[Wind]]):
        for body in bodies.columns():
            pass
    """
    assert same(TABLES + run, frames=3)[-1].count("Body(") == 2


def test_an_assignment_to_a_column_is_checked(same):
    run = """
    def run(bodies: Query[Mut[Body]], time: Res[Time]):
        for body in bodies.columns():
            if time.frame % 5 == 0: body.hits = np.arange(len(body)) * 200
            if time.frame % 5 == 1: body.hits = body.mass
            if time.frame % 5 == 2: body.mass = np.ones(1)
            if time.frame % 5 == 3: body.position.x = np.ones(1)
            if time.frame % 5 == 4: body.hits = 300
    """
    lines = same(TABLES + run, frames=5, may_raise=True)
    assert sum(line.startswith("raised") for line in lines) == 5


@pytest.mark.parametrize(
    ("query", "statement", "cause"),
    [
        ("Body", "body.mass[0] = 1", r"Mut\[Body\]"),
        ("Mut[Body]", "total.masses = body.mass", r"Assign a \.copy"),
        ("Body, Changed[Body]", "pass", "picks single rows"),
    ],
)
def test_refusals_name_the_cause(same, query, statement, cause):
    run = f"""
    def run(bodies: Query[{query}], total: ResMut[Total]):
        if len(total.masses) > 1:
            for body in bodies.columns():
                {statement}
    """
    with pytest.raises(CompileError, match=cause):
        same(TABLES + run)

"""`columns()`, and spawning a list of components, in compiled code."""

BODIES = """
    class Body(Component):
        x: f32 = 0.0
        hits: int = 0
        at: Vec2 = Vec2()
        name: str = ""

    class Speed(Component):
        x: float = 1.0

    class Odd(Component): ...

    def set_up(app):
        for n in range(40):
            app.world.spawn(Body(n / 3, n), Speed(n * 0.1), *[Odd()] * (n % 2))
        app.world.despawn(app.world.spawn(Body(), Speed(), Name("gone")))
"""


def test_columns_are_the_memory_of_rows(same):
    system = """
    def run(bodies: Query[tuple[Entity, Mut[Body], Speed]], changed: Query[Entity, Changed[Body]]):
        _, first, _ = next(iter(bodies))
        for ids, body, speed in bodies.columns():
            first.hits = 100
            body.x += speed.x * 0.1
            body.hits += 1
            body.at.y = np.maximum(body.x, 3)
            print(len(body), ids[:2].tolist(), first.hits, body.hits.sum())
        print(len(changed))
    """
    same(BODIES + system, frames=2)


def test_a_list_of_components_is_spawned_in_its_place(same):
    system = """
    def run(commands: Commands):
        for n in range(5):
            parts = [Body(name=f"n{n}")]
            if n % 2:
                parts.append(Speed(n))
            if n == 4:
                parts.append(Body())
            commands.spawn(Odd())
            commands.insert(commands.spawn(*parts, Name("made")), Odd())
            parts[0].hits = 9
    """
    same(BODIES + system, may_raise=True)
    same(BODIES + system.replace("n == 4", "n == 9"), frames=2)

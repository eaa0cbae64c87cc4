"""The commands that a kernel leaves to the interpreter keep their places among the others."""

import pytest

from covey import App, Commands, CompileError, Component, Update, Vec2, batch, compiled, field

TYPES = """
class Mood(enum.Enum):
    CALM = 1
    ANGRY = 2

class Body(Component):
    at: Vec2 = Vec2()
    hp: u8 = 1
    mass: f32 = 1.0
    mood: Mood = Mood.CALM
    is_big: bool = False

class Pack(Component):
    items: list[str] = field(default_factory=list)

class Struck(Event):
    by: Entity | None
    notes: list[str] = field(default_factory=list)
    at: Vec2 = Vec2()

class Score(Resource):
    points: int = 0
    clock: Timer = Timer(2)
    best: dict[str, float] = field(default_factory=dict)

def report(world):
    print(world.has_resource(Score) and world.resource(Score), len(world.query(Body)))
"""


def test_all_commands_take_effect_in_their_order(same):
    lines = same(
        TYPES
        + """
def set_up(app):
    def on_struck(event: Struck, world: World):
        print(event)
        report(world)

    app.world.observe(Struck, on_struck)

def run(commands: Commands, time: Res[Time]):
    first = commands.spawn(Body())
    event = Struck(first, ["a"], Vec2(1, 0.1))
    commands.trigger(event)
    event.notes.append("b")
    score = Score(best={"ann": 1.5})
    commands.insert_resource(score)
    commands.trigger(event, first)
    commands.despawn(first)
    commands.trigger(Struck(None), first)
    commands.spawn(Body())
    commands.run(report)
    commands.remove_resource(Score)
    commands.run(report)
    commands.insert_resource(score)
    score.points = time.frame
    score.best["bob"] = 2
""",
        frames=3,
    )
    assert len(lines) == 18


def test_a_batch_spawns_what_the_interpreter_would(same):
    lines = same(
        TYPES
        + """
from covey.transform import Transform

def run(commands: Commands, time: Res[Time], bodies: Query[Body]):
    print([(body.hp, body.mass) for body in bodies])
    commands.spawn(Body(hp=9))
    count = time.frame % 4
    masses = np.zeros(count)
    for n in range(count):
        masses[n] = n / 3
    ids = commands.spawn_batch(
        count,
        batch(Body, at=[Vec2(n, 1) for n in range(count)], hp=range(count), mass=masses,
              mood=Mood.ANGRY, is_big=True),
        (Pack(["rope"]), batch(Name, value=f"wave {count}")),
        batch(Transform, x=[n * 2 for n in range(count)], y=5),
    )
    for entity in ids:
        print(int(entity))
        commands.insert(entity, Pack(["key"]))
    for size, values in ((-1, [1]), (2, [1]), (1, [300])):
        try:
            commands.spawn_batch(size, batch(Body, hp=values))
        except (ValueError, OverflowError):
            print("refused")
""",
        frames=5,
    )
    assert lines.count("refused") == 15


def test_a_system_that_fails_drops_them_too(same):
    lines = same(
        TYPES
        + """
def run(commands: Commands, time: Res[Time]):
    commands.spawn_batch(2, Body())
    commands.insert_resource(Score(time.frame))
    print(commands.spawn(Body()))
    commands.run(report)
    assert time.frame % 2
""",
        frames=4,
        may_raise=True,
    )
    assert sum(line.startswith("Score") for line in lines) == 2


def test_triggers_from_a_split_loop_come_in_the_order_of_rows(same):
    lines = same(
        TYPES
        + """
def set_up(app):
    def on_struck(event: Struck, world: World):
        print(event.by, len(world.query(Body)))

    app.world.observe(Struck, on_struck)
    app.world.spawn_batch(30_000, Body())

def run(commands: Commands, bodies: Query[tuple[Entity, Mut[Body]]]):
    for entity, body in bodies:
        body.mass = math.sin(body.mass) + 1
        if entity % 1000 < 2:
            commands.trigger(Struck(entity))
        if entity % 500 == 1:
            commands.despawn(entity)
""",
        frames=4,
    )
    assert len(lines) > 100


class Spot(Component):
    at: Vec2 = Vec2()
    tags: list[str] = field(default_factory=list)


def runs_a_lambda(commands: Commands):
    entity = commands.spawn()
    commands.run(lambda world: world.despawn(entity))


def inserts_a_list(commands: Commands):
    commands.insert_resource([1])


def batches_lists(commands: Commands):
    commands.spawn_batch(1, batch(Spot, tags=[["a"]]))


@pytest.mark.parametrize(
    ("system", "advice"),
    [
        (runs_a_lambda, "trigger an event"),
        (inserts_a_list, "derives from Resource"),
        (batches_lists, "commands.spawn in a loop"),
    ],
)
def test_what_cannot_be_queued_is_refused_with_a_way_round(system, advice):
    with pytest.raises(CompileError, match=advice):
        App().add_systems(Update, compiled(system)).update()

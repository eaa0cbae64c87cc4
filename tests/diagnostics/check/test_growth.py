import pytest

GAME = """
    import collections
    class Log(Resource):
        lines: list = field(default_factory=list)
    class Tail(Component):
        points: list = field(default_factory=list)
    history, by_frame, recent = [], {}, collections.deque(maxlen=1000)
    def work(log: ResMut[Log], own: Local[list], tails: Query[Tail], time: Res[Time]):
        block = bytearray(2000)
        STATEMENT
    app = App().insert_resource(Log()).add_systems(Update, work)
    app.world.spawn(Tail())
"""


@pytest.mark.parametrize(
    "statement",
    [
        "history.append(block)",
        "by_frame[time.frame] = [block]",
        "log.lines.append(block)",
        "own.append(block)",
        "tails.single().points.append(block)",
    ],
)
def test_memory_that_is_kept(check, statement):
    outcome = check(GAME.replace("STATEMENT", statement), frames=60)
    assert outcome.found == [f"warning[memory-growth] {statement}"]
    assert outcome.only.system == "work"
    assert 45 * 2000 <= outcome.only.numbers["bytes"] < 45 * 2400


def test_slow_growth_is_a_note(check):
    outcome = check(GAME.replace("STATEMENT", "history.append(time.elapsed)"), frames=60)
    assert outcome.found == ["note[memory-growth] history.append(time.elapsed)"]


@pytest.mark.parametrize(
    "statement",
    [
        "history[:] = [block]",
        "recent.append(block)",
        "by_frame[time.frame % 25] = block",
        "history.extend([block] * 1000 * (time.frame == 40))",
    ],
    ids=["dropped", "bounded", "a cache that fills", "one jump"],
)
def test_memory_that_levels_off(check, statement):
    assert check(GAME.replace("STATEMENT", statement), frames=60).found == []


GUN = """
    class Shot(Component):
        age: int = 0
    def fire(commands: Commands, shots: Query[tuple[Entity, Mut[Shot]]]):
        commands.spawn(Shot())
        for entity, shot in shots:
            shot.age += 1
            if shot.age > LIFETIME: commands.despawn(entity)
    app = App().add_systems(Update, fire)
"""


def test_entities_that_pile_up(check):
    outcome = check(GUN, "LIFETIME = 1000", frames=60)
    assert outcome.found == ["note[entity-growth] commands.spawn(Shot())"]
    assert outcome.only.numbers == {"entities": 45, "frames": 45}
    assert check(GUN, "LIFETIME = 20", frames=60).found == []

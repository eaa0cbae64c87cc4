"""What a module holds is seen to change, and a slider causes no stream of compiles."""

import pytest

from covey import App, CompileError, Update, compiled
from covey.jit.translation import Translation

SETTINGS = """
from dataclasses import dataclass
from covey import *

@dataclass
class Tuning:
    drag: float

SPEED = 1
TABLE = {"speed": 2.0, "name": "x", "inner": {"count": 3}}
WAVES = []
TUNING = Tuning(0.5)

class Rules:
    limit = 4

def run():
    print(SPEED, TABLE["speed"] * 2, [*range(TABLE["inner"]["count"])], TABLE.get("late"))
    print(WAVES, TUNING.drag, Rules.limit, len(TABLE))
"""


@pytest.mark.parametrize(
    ("change", "most_compiles"),
    [
        ("SPEED = n", 1),
        ("SPEED = n / 2 if n % 2 else n", 2),
        ("TABLE['speed'] = n * 0.5", 1),
        ("TABLE['inner'] = {'count': n}", 1),
        ("TABLE['late'] = float(n)", 2),
        ("TABLE = {**TABLE, 'speed': n * 1.0}", 1),
        ("WAVES.append((n, f'wave {n}'))", 1),
        ("TUNING.drag = n / 8", 0),
        ("TUNING = Tuning(n / 8)", 1),
        ("Rules.limit = n", 1),
    ],
)
def test_each_change_is_seen(load, capsys, monkeypatch, tmp_path, change, most_compiles):
    module, compiles, finish = load(SETTINGS), [], Translation.finish
    monkeypatch.setenv("COVEY_CACHE_DIR", str(tmp_path))
    app = App().add_systems(Update, compiled(module.run))
    app.update()
    monkeypatch.setattr(Translation, "finish", lambda self: compiles.append(1) or finish(self))
    for module.n in range(2, 12):
        exec(change, vars(module))
        capsys.readouterr()
        app.update()
        found = capsys.readouterr().out
        module.run()
        assert found == capsys.readouterr().out
    assert len(compiles) <= most_compiles


def test_an_entry_that_goes_is_missed(load):
    module = load(SETTINGS)
    app = App().add_systems(Update, compiled(module.run))
    for module.TABLE["speed"] in (2.0, 3.0):
        app.update()
    del module.TABLE["speed"]
    with pytest.raises(KeyError, match="speed"):
        app.update()


HELD = """
from covey import *

class Bag(Resource):
    items: list[int] = field(default_factory=list)
    coins: int = 0

class Rock: ...

BAG, HELD, ROCKS = Bag(), [[1]], [Rock(), Rock()]

def run(bag: ResMut[Bag]):
    bag.items.append(1)
    bag.coins += 1
    print({read})
"""


@pytest.mark.parametrize(
    ("read", "change", "cause"),
    [
        ("BAG.coins", "BAG = world.resource(Bag)", "part of a world"),
        ("len(HELD[0])", "HELD[0] = world.resource(Bag).items", "part of a world"),
        ("[getattr(r, 'size', 0) for r in ROCKS]", "ROCKS[1].size = 2", "Only some"),
    ],
)
def test_what_a_copy_would_get_wrong_is_refused(load, read, change, cause):
    module = load(HELD.format(read=read))
    app = App().insert_resource(module.Bag()).add_systems(Update, compiled(module.run))
    app.update()
    module.world = app.world
    exec(change, vars(module))
    with pytest.raises(CompileError, match=cause):
        app.update()


def test_a_module_may_hold_a_component_with_containers(same):
    script = """
    @dataclass
    class Slot:
        count: int

    class Kit(Component):
        items: list[str]
        seen: set[int]
        slots: dict[str, Slot]

    def set_up(app):
        global KIT
        KIT = Kit(["rope"], {9}, {"belt": Slot(1)})

    def before_frame(app, frame):
        KIT.items.append("torch")
        KIT.seen.add(frame)
        KIT.slots["belt"].count += 1

    def run(commands: Commands):
        print(KIT.items, list(KIT.seen), KIT.slots)
        commands.spawn(copy.copy(KIT))
    """
    last = same(script, frames=2)[-1]
    assert last == "['rope', 'torch', 'torch'] [9, 0, 1] {'belt': Slot(count=3)}"

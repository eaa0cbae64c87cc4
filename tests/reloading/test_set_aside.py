"""The values that an edit leaves without a place come back when they have one again."""

import gc
import weakref

import numpy as np
import pytest

from covey.reloading.refusal import ReloadError
from covey.scene import load, save

GAME = """
    from covey.scripting import Script, ScriptPlugin
    class Bag(Component, storage="{storage}"):
        gold: {kind} = {default}
        # more
    class Miner(Script):
        gold: {kind} = {default}
        # more
    class Bank(Resource):
        gold: {kind} = {default}
        # more
    class Purse(Resource):
        gold: {kind} = {default}
        # more
    def setup(commands: Commands, bank: ResMut[Bank]):
        commands.spawn(Bag({value}), Miner({value}))
        setattr(bank, "go" + "ld", {value})
    def play(purse: Local[Purse]):
        if not log_has_begun:
            log_has_begun.append(setattr(purse, "go" + "ld", {value}))
        log.append([getattr(purse, name) for name in Purse.__match_args__])
    log_has_begun = []
    app = App().add_plugins(ScriptPlugin()).insert_resource(Bank())
    app.add_systems(Startup, setup).add_systems(Update, play)
"""


@pytest.fixture
def bank(start):
    def bank(kind="int", default="0", value="300", storage="table"):
        return start(GAME.format(kind=kind, default=default, value=value, storage=storage))

    return bank


def values(game, field="gold"):
    """Those of the component, the script, the resource and the Local."""
    own = game.step()[0][game.Purse.__match_args__.index(field)]
    shared = getattr(game.world.resource(game.Bank), field)
    return [*game.all("Bag", field), *game.all("Miner", field), shared, own]


@pytest.mark.parametrize("storage", ["table", "sparse"])
def test_a_renamed_field_gets_a_note_and_its_values_once_it_says_was(bank, storage):
    game = bank(storage=storage)
    notes = game.edit("gold: int", "coi: int")
    assert sorted(note.split()[0] for note in notes) == ["Bag", "Bank", "Miner", "Purse"]
    assert all('field(was="gold")' in note for note in notes)
    game.edit("coi: int", "coins: int")
    game.edit("# more", "more: int = 1")
    assert values(game, "coins") == [0] * 4
    assert game.edit("coins: int = 0", 'coins: int = field(default=0, was="gold")') == []
    assert values(game, "coins") == [300] * 4


@pytest.mark.parametrize(
    ("kind", "default", "value"),
    [
        ("int", "0", "300"),
        ("Vec2", "Vec2()", "Vec2(1, 2)"),
        ("object", "None", "print"),
        ("Timer", "field(default_factory=lambda: Timer(1))", "Timer(2)"),
        ("Entity | None", "None", "Entity(7)"),
    ],
)
def test_a_removed_field_comes_back_on_undo(bank, kind, default, value):
    game = bank(kind, default, value)
    before = list(map(repr, values(game)))
    game.edit(f"gold: {kind} = {default}", "other: int = 0", f"Bag({value}), Miner({value})", "")
    game.edit("other: int = 0", f"gold: {kind} = {default}")
    assert list(map(repr, values(game))) == before


def test_a_rename_with_was_can_be_undone(bank):
    game = bank()
    renamed = 'coins: int = field(default=0, was="gold")'
    assert game.edit("gold: int = 0", renamed) == []
    assert values(game, "coins") == [300] * 4
    assert game.edit(renamed, "gold: int = 0") == []
    assert values(game) == [300] * 4


def test_values_wait_while_a_field_of_their_name_has_another_type(bank):
    game = bank()
    game.edit("gold: int = 0", "other: int = 0")
    game.edit("other: int = 0", "gold: str = ''")
    assert values(game) == [""] * 4
    game.edit("gold: str = ''", "gold: int = 0")
    assert values(game) == [300] * 4


def test_narrowed_values_come_back_unless_the_game_has_changed_them(bank):
    game = bank("float", "0.1", "0.3")
    changed = game.world.spawn(game.Bag(0.7))
    assert len(game.edit("gold: float", "gold: f32")) == 4
    assert 0.3 not in values(game)
    game.world.get(changed, game.Bag).gold = 2.5
    game.edit("gold: f32", "other: f32")
    game.edit("other: f32", "gold: float")
    assert values(game) == [0.3, 2.5, 0.3, 0.3, 0.3]


def test_a_widened_field_of_a_resource_keeps_its_value_unless_its_first_value_is_edited(bank):
    game = bank()
    assert game.edit("gold: int", "gold: float") == []
    assert values(game) == [300] * 4
    game.edit("gold: float = 0", "gold: f32 = 2.5")
    assert values(game) == [300, 300, 2.5, 300]


@pytest.mark.parametrize(
    ("kind", "value", "narrow"),
    [("float", "1.5", "int"), ("int", "300", "u8"), ("int | None", "None", "int")]
    + [("int | str", "'a'", "int")],
)
def test_a_value_that_cannot_be_converted_refuses_the_reload(bank, kind, value, narrow):
    game = bank(kind, "0", value)
    before = values(game)
    with pytest.raises(ReloadError, match=r"Bag\.gold of Entity\(\d+\) does not fit"):
        game.edit(f"gold: {kind} =", f"gold: {narrow} =")
    assert values(game) == before


def test_a_removed_member_that_an_object_field_holds_is_a_member_again_on_undo(start):
    game = start("""
        class Mood(enum.Enum):
            CALM = 1
            ANGRY = 2
        class Face(Component):
            moods: list
        app = App()
        app.world.spawn(Face([Mood(2)]))
    """)
    game.edit("ANGRY", "ANG")
    game.edit("ANG", "ANGRY")
    assert game.all("Face", "moods") == [[game.Mood.ANGRY]]


def test_only_entities_that_have_had_the_component_ever_since_get_values_back(bank):
    game = bank()
    world = game.world
    dies, loses, *_ = [world.spawn(game.Bag(gold)) for gold in (1, 2, 3, 4, 5)]
    game.edit("gold: int", "coins: int")
    world.despawn(dies)
    world.remove(loses, game.Bag)
    world.insert(loses, game.Bag())
    world.spawn(game.Bag())
    world.insert_resource(game.Bank())
    game.edit("coins: int", "gold: int")
    assert sorted(game.all("Bag", "gold")) == [0, 0, 3, 4, 5, 300]
    assert world.resource(game.Bank).gold == 0


def test_a_restore_brings_back_what_was_aside_at_the_snapshot(bank):
    game = bank()
    game.edit("gold: int", "coins: int")
    snapshot = game.world.snapshot()
    game.world.despawn(game.world.query(game.Entity, game.Bag).single()[0])
    game.world.restore(snapshot)
    game.edit("coins: int", "gold: int")
    assert values(game) == [300] * 4


@pytest.mark.parametrize("is_older", [True, False])
@pytest.mark.parametrize(
    ("kind", "default", "value"),
    [("int", "0", "300"), ("tuple", "()", "(1, 'a')"), ("Entity | None", "None", "Entity(1)")],
)
def test_values_come_back_after_a_load(bank, tmp_path, caplog, is_older, kind, default, value):
    game = bank(kind, default, value)
    before, path = values(game), tmp_path / "a.covey"
    if is_older:
        save(game.world, path)
    game.edit("gold:", "coins:")
    if not is_older:
        save(game.world, path)
    game.edit("# more", "more: int = 1")
    load(game.world, path, replace=True)
    game.step()
    game.edit("coins:", "gold:")
    assert values(game)[: 4 - is_older] == before[: 4 - is_older]
    warned = [name for name in ("Bag", "Miner", "Bank", "Purse") if name in caplog.text]
    assert warned == ["Purse"] * is_older  # An older save does not give a Local its former field.


def test_a_loaded_game_gets_its_own_values_back_and_not_those_of_the_former_one(bank, tmp_path):
    game = bank()
    save(game.world, tmp_path / "a.covey")
    game.world.query(game.Bag).single().gold = game.world.resource(game.Bank).gold = 7
    game.edit("gold: int", "coins: int")
    load(game.world, tmp_path / "a.covey", replace=True)
    load(game.world, tmp_path / "a.covey")
    game.edit("coins: int", "gold: int")
    assert (game.all("Bag", "gold"), game.world.resource(game.Bank).gold) == ([300, 300], 300)


def test_a_save_from_between_an_edit_and_its_undoing_leaves_nothing_stale(bank, tmp_path):
    game = bank()
    game.edit("gold: int", "coins: int")
    save(game.world, tmp_path / "a.covey")
    game.edit("coins: int", "gold: int")
    load(game.world, tmp_path / "a.covey", replace=True)
    game.world.query(game.Bag).single().gold = 5
    game.edit("# more", "more: int = 1")
    assert game.all("Bag", "gold") == [5]


class Treasure:
    pass


def test_the_values_of_despawned_entities_are_freed(bank):
    game = bank("object", "None", "None")
    entities = [game.world.spawn(game.Bag()) for _ in range(8)]
    treasures = weakref.WeakSet()
    for entity in entities:
        game.world.get(entity, game.Bag).gold = Treasure()
        treasures.add(game.world.get(entity, game.Bag).gold)
    game.edit("gold: object", "coins: object")
    gc.collect()
    assert len(treasures) == 8
    for entity in entities:
        game.world.despawn(entity)
    gc.collect()
    assert len(treasures) == 0


@pytest.mark.parametrize("is_undone", [True, False])
def test_the_values_of_renamed_classes_come_back(bank, is_undone):
    game = bank()
    names = ["Bag", "Miner", "Bank", "Purse"]
    notes = game.edit(*(each for name in names for each in (name, f"{name}2")))
    assert [any(f'name="{name}"' in note for note in notes) for name in names] == [True] * 4
    game.step()
    game.edit("# more", "more: int = 1")
    if is_undone:
        game.edit(*(each for name in names for each in (f"{name}2", name)))
    else:
        game.edit(
            *('storage="table"', 'name="Bag"', "(Script)", '(Script, name="Miner")'),
            *("Bank2(Resource", 'Bank2(Resource, name="Bank"'),
            *("Purse2(Resource", 'Purse2(Resource, name="Purse"'),
        )
        vars(game.module).update({name: getattr(game, f"{name}2") for name in names})
    assert values(game) == [300] * 4


@pytest.mark.parametrize("between", ["reload", "restore", "load", "older load"])
@pytest.mark.parametrize("options", ["", "slots=True"])
def test_a_dataclass_gets_the_values_of_a_removed_field_back(start, tmp_path, options, between):
    game = start(f"""
        @dataclass({options})
        class Tally:
            size: int = 1
            gold: int = 0
        class Holder(Component):
            tally: Tally = field(native={between != "older load"})
        def setup(commands: Commands, tally: ResMut[Tally]):
            tally.gold = 5
            commands.spawn(Holder(Tally(1, 6)))
        app = App().insert_resource(Tally()).add_systems(Startup, setup)
    """)
    save(game.world, tmp_path / "older load.covey")
    notes = game.edit("gold: int", "coins: int")
    assert "Tally no longer has 'gold'" in notes[-1]
    game.world.spawn(game.Holder(game.Tally()))
    save(game.world, tmp_path / "load.covey")
    if between == "reload":
        game.reloader.reload()
    elif between == "restore":
        game.world.restore(game.world.snapshot())
    else:
        load(game.world, tmp_path / f"{between}.covey", replace=True)
    game.edit("coins: int", "gold: int")
    tallies = [game.world.resource(game.Tally), *game.all("Holder", "tally")]
    assert [each.gold for each in tallies] == [5, 6, 0][: len(game.world) + 1]


CLASS_SYSTEMS = {
    "class": ("", "def __init__(self): self.gold = 0; self.rate = 1", "Miner"),
    "instance": ("", "def __init__(self): self.gold = 0; self.rate = 1", "Miner()"),
    "dataclass": ("@dataclass", "gold: int = 0; rate: int = 1", "Miner()"),
    "attributes": ("", "gold = 0; rate = 1", "Miner"),
}


@pytest.mark.parametrize("form", CLASS_SYSTEMS)
def test_a_class_system_gets_the_value_of_a_renamed_field_back(start, form):
    decorator, fields, added = CLASS_SYSTEMS[form]
    game = start(f"""
        {decorator}
        class Miner(System):
            {fields}
            def update(self):
                self.gold += self.rate
                log.append(self.gold)
        app = App().add_systems(Update, {added})
    """)
    assert game.step(2) == [2, 3]
    game.edit("gold", "coins", "= 1", "= 10")
    assert game.step() == [10]
    game.world.restore(game.world.snapshot())
    game.edit("coins", "gold")
    assert game.step() == [13]


def test_a_plain_resource_gets_the_value_of_a_renamed_attribute_back(start):
    game = start("""
        class Tally:
            def __init__(self): self.gold = 0
        def play(tally: ResMut[Tally]): tally.gold += 5
        app = App().insert_resource(Tally()).add_systems(Update, play)
    """)
    game.edit("gold", "coins")
    game.edit("coins", "gold")
    assert game.world.resource(game.Tally).gold == 5


@pytest.mark.parametrize(
    ("kind", "value", "edited"), [("int", 300, "other: int"), ("float", 0.3, "gold: f32")]
)
def test_a_save_from_before_an_undo_loads_with_what_was_aside(bank, tmp_path, kind, value, edited):
    game = bank(kind, "0", str(value))
    game.edit(f"gold: {kind}", edited)
    save(game.world, tmp_path / "slot.covey")
    game.edit(edited, f"gold: {kind}")
    load(game.world, tmp_path / "slot.covey", replace=True)
    assert values(game) == [value] * 4


def test_an_integer_that_a_float_rounds_comes_back(bank):
    game = bank(value="2**53 + 1")
    assert len(game.edit("gold: int", "gold: float")) == 4
    game.edit("gold: float", "gold: int")
    assert values(game) == [2**53 + 1] * 4


def test_a_narrowing_is_told_once(bank):
    game = bank("float", "0.1", "0.3")
    assert game.edit("gold: float", "gold: f32")
    assert game.edit("# more", "more: int = 1") == []


def test_the_array_of_a_resource_is_narrowed_and_comes_back(start):
    game = start("""
        import numpy as np
        class Terrain(Resource):
            heights: Array[np.float64]
        app = App().insert_resource(Terrain(np.zeros(2)))
    """)
    game.world.resource(game.Terrain).heights[:] = 0.1
    game.edit("np.float64", "np.float32")
    assert game.world.resource(game.Terrain).heights.tolist() == [float(np.float32(0.1))] * 2
    game.edit("np.float32", "np.float64")
    assert game.world.resource(game.Terrain).heights.tolist() == [0.1] * 2

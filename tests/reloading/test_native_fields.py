"""Edits of the classes whose values are in native fields."""

import pytest

from covey import SceneError
from covey.reloading.refusal import ReloadError
from covey.scene import load, save

GAME = """
    import enum
    class Mood(enum.Enum):
        CALM = "calm"
        ANGRY = "angry"
    @dataclass
    class Item:
        size: int
        # item
    class Bag(Component):
        moods: dict[Mood, list[Item]]
        # bag
    class Shelf(Resource):
        moods: list[Mood]

    async def grow(items):
        while True:
            await wait_frames(1)
            items.append(Item(len(items)))
    def setup(bags: Query[Mut[Bag]], coroutines: Coroutines):
        coroutines.start(grow(bags.single().moods[Mood.ANGRY]))

    app = App().insert_resource(Shelf([Mood.ANGRY])).add_systems(Startup, setup)
    app.world.spawn(Bag({Mood.ANGRY: [Item(7)]}))
"""


def sizes(game):
    [moods] = game.all("Bag", "moods")
    return [item.size for item in moods[game.Mood.ANGRY]]


def test_members_keep_their_names_when_an_enum_gains_one_in_front(start):
    game = start(GAME)
    before = sizes(game)
    game.edit('CALM = "calm"', 'GLAD = "glad"\n    CALM = "calm"')
    game.world.resource(game.Shelf).moods.append(game.Mood.GLAD)
    game.world.restore(game.world.snapshot())
    assert [each.name for each in game.world.resource(game.Shelf).moods] == ["ANGRY", "GLAD"]
    assert sizes(game) == before


@pytest.mark.parametrize("place", ["# item", "# bag"])
def test_a_list_that_a_coroutine_holds_stays_that_of_the_field(start, place):
    game = start(GAME)
    game.step(2)
    before = sizes(game)
    assert game.edit(place, "weight: float = 2.5") == []
    game.step(2)
    assert sizes(game) == [*before, len(before), len(before) + 1]


def test_an_edit_that_the_values_do_not_fit_is_refused(start):
    game = start(GAME)
    before = sizes(game)
    with pytest.raises(ReloadError, match=r"Bag.moods.*size takes str"):
        game.edit("size: int", "size: str", "Item(7)", "Item('7')")
    assert sizes(game) == before


HOLDERS = """
    import copy, dataclasses
    @dataclass()
    class Item:
        # item
        marks: list[int] = dataclasses.field(default_factory=list)
    def rows():
        return [[Item()], [Item(marks=[1]), Item(marks=[2])]]
    class Bag(Component):
        rows: list[list[Item]] = field(default_factory=rows)
    class Shelf(Resource):
        rows: list[list[Item]] = field(default_factory=rows)

    async def grow(row):
        item, marks = row[0], row[1].marks
        while True:
            await wait_frames(1)
            item.marks = [item.marks[0] + 1]
            marks[0] += 1
            row.append(Item(marks=[0]))
    def show(bags: Query[Mut[Bag]], shelf: ResMut[Shelf], own: Local[Shelf], tasks: Coroutines):
        for holder in (bags.single(), shelf, own):
            stored = copy.copy(holder).rows
            if len(stored[0]) == 1:
                holder.rows[0].append(Item())
                tasks.start(grow(holder.rows[1]))
            log.append([each.marks for row in stored for each in row])

    app = App().insert_resource(Shelf()).add_systems(Update, show)
    app.world.spawn(Bag())
"""
NEW_LIST = "tags: list[int] = dataclasses.field(default_factory=list)"
EDITS = {
    "a number": ("# item", "weight: float = 2.5"),
    "a list": ("# item", NEW_LIST),
    "a base": ("@dataclass()", "class Base: ...\n@dataclass()", "class Item", "class Item(Base)"),
    "slots": ("@dataclass()", "@dataclass(slots=True)"),
    "a name": (
        *("rows: list[list[Item]] = field(", "lines: list[list[Item]] = field(was='rows', "),
        *(".rows", ".lines"),
    ),
}


def grown(marks, frames):
    """What `show` logs so many frames after it has logged these marks."""
    *others, [first], [second] = marks[:4]
    return [*others, [first + frames], [second + frames], *marks[4:], *[[0]] * frames]


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_the_parts_of_a_component_a_resource_and_a_local_outlast_an_edit(start, edit):
    game = start(HOLDERS)
    marks = game.step(3)[-1]
    game.edit(*edit)
    assert game.step(2)[-3:] == [grown(marks, 2)] * 3


def test_the_parts_in_a_save_find_their_places_though_a_dataclass_has_gained_a_list(
    start, tmp_path
):
    game = start(HOLDERS)
    marks = game.step(3)[-1]
    save(game.world, tmp_path / "a.covey")
    game.edit("# item", NEW_LIST)
    load(game.world, tmp_path / "a.covey", replace=True)
    assert game.step(2)[-3:] == [grown(marks, 2)] * 3


MOODS = """
    from collections import defaultdict
    class Mood(enum.{base}):
        CALM = {calm}
        ANGRY = 2
    class Bag(Component):
        held: {annotation}
    app = App()
    app.world.spawn(Bag({value}))
"""
HELD = {
    "list[Mood]": "[Mood(2), Mood['CALM']]",
    "dict[Mood, int]": "{Mood['CALM']: 1}",
    "defaultdict[int, set[Mood]]": "{1: {Mood['CALM']}}",
    "Mood | None": "Mood['CALM']",
}
ENUMS = [("Enum", "'calm'"), ("IntEnum", "1"), ("Flag", "1")]


@pytest.mark.parametrize(("base", "calm"), ENUMS)
@pytest.mark.parametrize(("annotation", "value"), HELD.items(), ids=HELD)
def test_a_member_that_a_container_has_cannot_go(start, tmp_path, base, calm, annotation, value):
    game = start(MOODS.format(base=base, calm=calm, annotation=annotation, value=value))
    save(game.world, tmp_path / "a.covey")
    cause = "Mood has no member 'CALM'. It has STILL, ANGRY."
    with pytest.raises(ReloadError, match=f"Bag.held of .* {cause} Put it back, as an alias"):
        game.edit("CALM", "STILL")
    game.world.despawn(game.world.query(game.Entity, game.Bag).single()[0])
    game.reloader.reload()
    with pytest.raises(SceneError, match=f"Bag.held.*: {cause}"):
        load(game.world, tmp_path / "a.covey")


@pytest.mark.parametrize(("base", "calm"), ENUMS)
@pytest.mark.parametrize(("annotation", "value"), HELD.items(), ids=HELD)
def test_a_member_in_a_container_follows_its_alias(start, base, calm, annotation, value):
    game = start(MOODS.format(base=base, calm=calm, annotation=annotation, value=value))
    before = repr(game.all("Bag", "held"))
    game.edit("CALM =", "STILL = CALM =")
    assert repr(game.all("Bag", "held")) == before.replace("CALM", "STILL")


def test_flags_in_a_container_keep_their_names_when_they_get_other_bits(start):
    game = start(MOODS.format(base="Flag", calm=1, annotation="list[Mood]", value="[~Mood(0)]"))
    game.edit("CALM = 1", "GLAD = 1\n    CALM = 4")
    assert game.all("Bag", "held") == [[game.Mood.CALM | game.Mood.ANGRY]]


def test_many_tweens_follow_a_field_that_changes_its_type(start, lazy_mode):
    game = start(
        """
        from covey.tween import Ease, Tween, TweenPlugin

        class Bar(Component):
            level: float = 0

        app = App().add_plugins(TweenPlugin())
        """
    )
    for _ in range(200):
        game.world.spawn(game.Bar(), game.Tween("Bar.level", 7, ease=game.Ease.LINEAR))
    game.app.update(0.25)
    assert {each.level for each in game.world.query(game.Bar)} == {1.75}
    game.edit("level: float = 0", "extra: bool = True\n    level: f32 = 0")
    game.app.update(0.1)
    assert {each.level for each in game.world.query(game.Bar)} == {2.450000047683716}

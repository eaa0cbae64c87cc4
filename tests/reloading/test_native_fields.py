"""Edits of the classes whose values are in native fields."""

import pytest

from covey.reloading.refusal import ReloadError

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

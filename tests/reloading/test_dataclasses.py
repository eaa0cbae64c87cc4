import pytest

from covey.reloading.refusal import ReloadError

OPTIONS = ["", "frozen=True", "slots=True", "frozen=True, slots=True"]
GAME = """
    import covey
    from collections import deque
    from dataclasses import field
    @dataclass({options})
    class Item:
        n: int
        # fields

    @dataclass
    class Chest:
        content: object = None

    class Bag(Component):
        item: Item = covey.field(native=False)
        others: list[Item]
    class Mark(Component, storage="sparse"):
        item: object
    class Shelf(Resource):
        things: object = None
    class Keeper(System):
        item = None
        def update(self):
            self.item = self.item or Item(7)
            log.append(self.item)

    held, last = [], None
    def setup(commands: Commands, shelf: ResMut[Shelf], chest: ResMut[Chest]):
        global last
        last = Item(1)
        held.append(last)
        commands.spawn(Bag(last, [Item(2)]), Mark(Item(3)))
        shelf.things = {{"a": [(0, (Item(4),))], "b": deque([Chest(Item(5))])}}
        chest.content = Item(6)

    def show(
        bags: Query[tuple[Bag, Mark]], shelf: Res[Shelf], chest: Res[Chest], own: Local[list]
    ):
        own[:] = own or [Item(8)]
        bag, mark = bags.single()
        assert bag.item is last is held[0]
        log.extend([bag.item, *bag.others, mark.item, shelf.things["a"][0][1][0]])
        log.extend([shelf.things["b"][0].content, chest.content, *own])

    app = App().insert_resource(Shelf()).insert_resource(Chest())
    app.add_systems(Startup, setup).add_systems(Update, show, Keeper)
"""
NEW_FIELDS = "size: int = 3\n    tags: list = field(default_factory=list)"


@pytest.mark.parametrize("options", OPTIONS)
def test_stored_objects_gain_the_new_fields_wherever_they_are(start, options):
    game = start(GAME.format(options=options))
    assert game.edit("# fields", NEW_FIELDS) == []
    items = sorted(game.step(), key=lambda item: item.n)
    assert items == [game.Item(n, 3, []) for n in range(1, 9)]
    assert len({id(item.tags) for item in items}) == 8
    game.edit("size: int = 3", "size: int = 4")
    assert {item.size for item in game.step()} == {3}


@pytest.mark.parametrize("options", OPTIONS)
def test_a_field_with_no_default_is_refused_and_nothing_changes(start, options):
    game = start(GAME.format(options=options))
    before = game.step()
    with pytest.raises(ReloadError, match=r"Item has gained the field weight.*Give it a default"):
        game.edit("# fields", "weight: int\n    " + NEW_FIELDS)
    assert list(map(id, game.step())) == list(map(id, before))
    assert all(item.__class__ is game.Item and not hasattr(item, "tags") for item in before)


@pytest.mark.parametrize("options", OPTIONS)
def test_a_field_with_no_default_is_fine_where_the_files_give_it(start, options):
    game = start(f"""
        @dataclass({options})
        class Size:
            w: int
        @dataclass
        class Rules:
            size: Size
            score: int = 0
        DEFAULT = Size(1)
        def play(rules: ResMut[Rules]): rules.score += 1
        app = App().insert_resource(Rules(DEFAULT)).insert_resource(Size(1))
        app.add_systems(Update, play)
    """)
    game.edit("w: int", "w: int\n    h: int", "Size(1)", "Size(1, 2)")
    assert game.world.resource(game.Rules) == game.Rules(game.Size(1, 2), 1)
    assert game.world.resource(game.Size) == game.Size(1, 2)


@pytest.mark.parametrize("options", ["", "slots=True"])
def test_a_resource_and_a_local_keep_their_values(start, options):
    game = start(f"""
        from dataclasses import field
        @dataclass({options})
        class Tally:
            n: int = 0
            # fields
        def setup(world: World): world.insert_resource(Tally(10))
        def count(own: Local[Tally], shared: ResMut[Tally]):
            own.n += 1
            shared.n += 1
            log.extend([own, shared])
        app = App().add_systems(Startup, setup).add_systems(Update, count)
    """)
    game.edit("+= 1", "+= 2")
    game.edit("# fields", NEW_FIELDS)
    assert game.step() == [game.Tally(3), game.Tally(13)]


@pytest.mark.parametrize("options", ["frozen=True", "frozen=True, slots=True"])
def test_objects_that_are_keys_are_still_found(start, options):
    game = start(f"""
        @dataclass({options})
        class Cell:
            x: int
        @dataclass(frozen=True)
        class Door:
            cell: Cell
        def places(): return [Cell(1), (Cell(2), 0), Door(Cell(3)), frozenset([Cell(4)])]
        found = []
        def setup(): found.extend([set(places()), dict.fromkeys(places()), frozenset(places())])
        app = App().add_systems(Startup, setup)
    """)
    game.edit("x: int", "x: int\n    y: int = 5")
    assert [key in each for each in game.found for key in game.places()] == [True] * 12


def test_a_subclass_gains_the_fields_of_its_base(start):
    game = start("""
        from dataclasses import field
        @dataclass
        class Base:
            n: int = 0
            # fields
        class Derived(Base): ...
        held = []
        app = App().add_systems(Startup, lambda: held.append(Derived(1)))
    """)
    game.edit("# fields", NEW_FIELDS)
    assert vars(game.held[0]) == {"n": 1, "size": 3, "tags": []}


def test_the_variables_of_a_running_coroutine_are_stored_objects_too(start):
    game = start("""
        @dataclass(slots=True)
        class Item:
            n: int
        async def carry():
            item = Item(1)
            await wait_frames(3)
            log.append(item)
        def setup(coroutines: Coroutines): coroutines.start(carry())
        app = App().add_systems(Startup, setup)
    """)
    with pytest.raises(ReloadError, match="Item has gained the field m"):
        game.edit("n: int", "n: int\n    m: int")
    game.edit("m: int", "m: int = 2")
    assert game.step(5) == [game.Item(1, 2)]


def test_slots_cannot_change_under_a_running_generator(start):
    game = start("""
        @dataclass(slots=True)
        class Item:
            n: int
        def twice(item):
            yield item.n
            yield item.n
        held = []
        app = App().add_systems(Startup, lambda: held.append(twice(Item(1))))
    """)
    with pytest.raises(ReloadError, match=r"slots.*Item.*running generator"):
        game.edit("n: int", "n: int\n    m: int = 0")
    assert list(game.held[0]) == [1, 1]
    assert game.reloader.reload() == []


def test_a_default_factory_that_fails_is_named(start):
    game = start(GAME.format(options=""))
    with pytest.raises(ReloadError, match=r"default_factory of Item\.m has failed"):
        game.edit("# fields", "m: int = field(default_factory=lambda: 1 // 0)")


def test_objects_of_a_plain_class_that_lack_a_new_attribute_get_a_note(start):
    game = start("""
        class Path:
            def __init__(self):
                self.steps = []
        held = []
        app = App().add_systems(Startup, lambda: held.append(Path()))
    """)
    [note] = game.edit("self.steps = []", "self.steps = []; self.cost = 0")
    assert "Path objects that the game keeps lack the new attribute cost" in note


@pytest.mark.parametrize("holder", ["class Player(Resource)", "@dataclass\n        class Player"])
@pytest.mark.parametrize("options", ["", "slots=True"])
def test_other_fields_of_a_class_are_no_edit_of_a_first_value_that_holds_it(start, holder, options):
    game = start(f"""
        @dataclass({options})
        class Bag:
            gold: int = 0
            size: int = 1
        {holder}:
            bags: object
        def setup(player: ResMut[Player]): player.bags[0].gold = 300
        app = App().insert_resource(Player([Bag()])).add_systems(Startup, setup)
    """)
    for edit in [("size: int = 1", "room: int = 2"), ("room: int = 2", "size: int = 1")]:
        game.edit(*edit)
        assert game.world.resource(game.Player).bags == [game.Bag(300)]
    game.edit("[Bag()]", "[Bag(5)]")
    assert game.world.resource(game.Player).bags == [game.Bag(5)]


@pytest.mark.parametrize("options", ["", "slots=True"])
def test_the_objects_of_an_earlier_snapshot_gain_the_new_fields(start, options):
    game = start(
        GAME.format(options=options)
        .replace("item: Item", "item: object")
        .replace("list[Item]", "list")
    )
    snapshot = game.world.snapshot()
    game.edit("# fields", NEW_FIELDS, "assert bag.item is last is held[0]", "")
    game.world.restore(snapshot)
    assert sorted(game.step(), key=lambda item: item.n) == [game.Item(n) for n in range(1, 9)]


TUPLES = """
    from typing import NamedTuple

    class Dot(NamedTuple):
        x: float
        pass

    class Line(NamedTuple):
        end: Dot
        pass

    class Path(Component):
        one: Dot
        lines: list[Line]
        loose: object

    app = App()
    app.world.spawn(Path(Dot(1), [Line(Dot(2))], {Dot(3): [Line(Dot(4))]}))
"""


def paths_in(game):
    return [game.all("Path", name)[0] for name in ("one", "lines", "loose")]


def test_stored_named_tuples_gain_a_field_and_lose_it_again(start):
    game = start(TUPLES)
    assert game.edit("pass", "y: float = 9.0") == []
    assert paths_in(game) == [(1, 9), [((2, 9), 9)], {(3, 9): [((4, 9), 9)]}]
    assert type(paths_in(game)[2][3, 9][0].end) is game.Dot
    assert game.edit("y: float = 9.0", "pass") == []
    assert paths_in(game) == [(1,), [((2,),)], {(3,): [((4,),)]}]


@pytest.mark.parametrize("line", ["z: float = 0.0", "x: float\n    z: float"])
def test_an_edit_is_refused_if_a_named_tuple_would_lose_or_lack_a_value(start, line):
    game = start(TUPLES)
    with pytest.raises(ReloadError):
        game.edit(
            "x: float",
            line,
            "Dot(1)",
            "Dot._make([1] * len(Dot._fields))",
            "[Line(Dot(2))]",
            "[]",
            "{Dot(3): [Line(Dot(4))]}",
            "0",
        )
    assert paths_in(game) == [(1,), [((2,),)], {(3,): [((4,),)]}]

"""A reload converts values as a save does, but keeps the objects themselves."""

import pytest

from covey.reflect.descriptor import descriptor_classes
from covey.reloading.refusal import ReloadError

VERSIONS = """
    import threading
    @dataclass
    class Item:
        n: int
    class Health(Component):
        points: int = 10
        place: Vec2 = Vec2()
        items: list = field(default_factory=list)
        lock: object = None
        friend: Entity | None = None
        cache: object = field(default=None, transient=True)
        # more
    class Score(Resource):
        points: int = 0
        # more
    def play(score: ResMut[Score], own: Local[Score]):
        score.points += 1
        own.points += 2
        log.append(own.points)
    app = App().insert_resource(Score(4)).add_systems(Update, play)
    first = app.world.spawn()
    app.world.spawn(Health(5, Vec2(1, 2), [Item(1)], threading.Lock(), first, threading.Lock()))
"""
TENFOLD = """@staticmethod
    def migrate(fields, version):
        log.append(dict(fields))
        return fields | {"points": fields["points"] * 10}"""


def raise_versions(game, migrate):
    return game.edit(
        *("(Component)", "(Component, version=2)", "(Resource)", "(Resource, version=2)"),
        *("# more", migrate),
    )


def objects_of(game):
    health = game.world.query(game.Health).single()
    return [health.items, health.items[0], health.lock, health.cache]


def test_objects_stay_the_very_objects(start):
    game = start(VERSIONS)
    before = objects_of(game)
    game.edit("# more", "more: int = 1")
    assert list(map(id, objects_of(game))) == list(map(id, before))


def test_migrate_gets_plain_data_once_and_what_it_passes_on_stays(start):
    game = start(VERSIONS)
    before, friends = objects_of(game), game.all("Health", "friend")
    game.log.clear()
    assert raise_versions(game, TENFOLD) == []
    [given] = [each for each in game.log if "place" in each]
    assert (given["place"], given["items"][0]["value"], "cache" in given) == (
        [1, 2],
        {"n": 1},
        False,
    )
    game.edit("version=2", "version=2, category='x'")
    assert (game.all("Health", "points"), game.all("Health", "friend")) == ([50], friends)
    assert list(map(id, objects_of(game))) == list(map(id, before))
    assert (game.world.resource(game.Score).points, game.step()) == (50, [22])


def test_migrate_may_change_a_list_and_add_real_values(start):
    game = start(VERSIONS)
    item = objects_of(game)[1]
    raise_versions(
        game,
        "@staticmethod\n    def migrate(fields, version):\n"
        "        fields.get('items', []).append(Item(2))\n        return fields",
    )
    [items] = game.all("Health", "items")
    assert items == [game.Item(1), game.Item(2)] and items[0] is item


def test_a_raised_version_can_be_undone(start):
    game = start(VERSIONS)
    raise_versions(game, TENFOLD)
    game.edit(", version=2", "", TENFOLD, "")
    assert game.all("Health", "points") == [5]
    assert (game.world.resource(game.Score).points, game.step()) == (5, [4])


def test_migrate_gets_a_field_that_an_earlier_edit_has_removed(start):
    game = start(VERSIONS)
    game.edit("points: int = 10", "share: float = 1.0")
    game.edit(
        *("(Component)", "(Component, version=2)", "transient=True)"),
        "transient=True)\n    @staticmethod\n    def migrate(fields, version):\n"
        "        return {'share': fields['points'] / 20}",
    )
    assert game.all("Health", "share") == [0.25]


def test_a_migrate_that_fails_refuses_the_reload(start):
    game = start(VERSIONS)
    with pytest.raises(ReloadError, match=r"Its migrate failed on version 1, with KeyError"):
        raise_versions(game, TENFOLD.replace('["points"]', '["nothing"]'))
    assert (game.all("Health", "points"), game.step()) == ([5], [4])


HEXES = """
    import numpy as np
    from covey.reflect import Descriptor
    @dataclass(frozen=True{options})
    class Hex:
        q: int = 0
        r: int = 0
    class HexDescriptor(Descriptor):
        cls = Hex
        {dtypes}
        def __init__(self, cls): super().__init__(cls)
        def split(self, value): return (value.q, value.r)
        def join(self, parts): return Hex(*parts)
    class Tile(Component):
        at: Hex = Hex()
    class Cursor(Resource):
        at: Hex = Hex()
    def setup(commands: Commands, cursor: ResMut[Cursor]):
        commands.spawn(Tile(Hex(1, 2)))
        cursor.at = Hex(3, 4)
    app = App().insert_resource(Cursor()).add_systems(Startup, setup)
"""
NATIVE = "dtypes = (np.int16, np.int16)"


@pytest.fixture(params=[(o, d) for o in ("", ", slots=True") for d in (NATIVE, "pass")], ids=str)
def hexes(request, start):
    return start(HEXES.format(options=request.param[0], dtypes=request.param[1]))


def hexes_of(game):
    game.world.restore(game.world.snapshot())
    return [*game.all("Tile", "at"), game.world.resource(game.Cursor).at]


def test_a_descriptor_splits_in_another_way(hexes):
    hexes.edit("(value.q, value.r)", "(value.r, value.q)", "Hex(*parts)", "Hex(*parts[::-1])")
    assert hexes_of(hexes) == [hexes.Hex(1, 2), hexes.Hex(3, 4)]


def test_a_described_class_gains_a_field(hexes):
    hexes.change("r: int = 0", "r: int = 0\n    s: int = 7", "value.r)", "value.r, value.s)")
    hexes.edit(*("np.int16)", "np.int16, np.int8)") * bool(hexes.HexDescriptor.dtypes))
    assert hexes_of(hexes) == [hexes.Hex(1, 2, 7), hexes.Hex(3, 4, 7)]


@pytest.mark.parametrize("options", ["", ", slots=True"])
def test_native_columns_stay_when_the_described_class_renames_a_field(start, options):
    game = start(HEXES.format(options=options, dtypes=NATIVE))
    game.edit("q: int", "column: int", "value.q", "value.column")
    assert hexes_of(game) == [game.Hex(1, 2), game.Hex(3, 4)]


def test_a_descriptor_becomes_native_and_is_then_removed(start):
    game = start(HEXES.format(options="", dtypes="# dtypes"))
    for old, new, leaves in (("# dtypes", NATIVE, 2), ("Descriptor(Descriptor)", "Gone", 0)):
        assert game.edit(old, new) == []
        assert hexes_of(game) == [game.Hex(1, 2), game.Hex(3, 4)]
        assert len(game.Tile.__schema__.leaves) == leaves


def test_reloads_leave_one_descriptor_and_a_failed_one_leaves_the_old(hexes):
    hexes.reloader.reload()
    count = len(descriptor_classes())
    hexes.reloader.reload()
    with pytest.raises(ZeroDivisionError):
        hexes.edit("Hex(*parts)", "None", "app =", "1 / 0\napp =")
    assert (len(descriptor_classes()), descriptor_classes()[0]) == (count, hexes.HexDescriptor)
    assert hexes_of(hexes) == [hexes.Hex(1, 2), hexes.Hex(3, 4)]


def test_a_scene_has_the_new_field_of_a_dataclass(start, tmp_path):
    from covey.scene import save

    game = start(VERSIONS.replace("threading.Lock(), first", "None, first"))
    save(game.world, tmp_path / "a.scene.json")
    game.edit("n: int", "n: int\n    weight: int = 3")
    save(game.world, tmp_path / "a.scene.json")
    text = (tmp_path / "a.scene.json").read_text()
    assert "weight" in text and "$attributes" not in text


LOOSE = """
    class Gem(Component):
        worth: int = 0
        # more
    class Ring(Component):
        gem: Gem
    class Chest(Component):
        things: object = None
    held = []
    def setup(commands: Commands, own: Local[list]):
        gem = Gem(1)
        held.append({"a": (gem,)})
        commands.spawn(Chest({"rings": [Ring(Gem(2))], "gem": Gem(3)}), Ring(Gem(4)))
    app = App().add_systems(Startup, setup)
"""


def gems_of(game):
    [things] = game.all("Chest", "things")
    assert type(things["rings"][0]) is game.Ring
    return [game.held[0]["a"][0], things["rings"][0].gem, things["gem"], *game.all("Ring", "gem")]


def test_records_inside_containers_and_other_records_move_to_their_new_class(start):
    game = start(LOOSE)
    assert game.edit("# more", "size: int = 9") == []
    assert gems_of(game) == [game.Gem(worth, 9) for worth in (1, 2, 3, 4)]


def test_records_inside_containers_get_a_removed_field_back(start):
    game = start(LOOSE)
    [note] = game.edit("worth: int", "price: int")
    assert 'field(was="worth")' in note
    game.edit("price: int = 0", 'price: int = field(default=0, was="worth")')
    assert [gem.price for gem in gems_of(game)] == [1, 2, 3, 4]


def test_a_record_inside_a_container_that_does_not_fit_refuses_the_reload(start):
    game = start(LOOSE.replace(", Ring(Gem(4))", ""))
    before = gems_of(game)
    with pytest.raises(ReloadError, match=r"Gem\.size is not given, and has no default"):
        game.edit("# more", "size: int")
    assert list(map(id, gems_of(game))) == list(map(id, before))


def test_records_that_hold_each_other_move_to_their_new_class(start):
    game = start("""
        class Link(Component):
            n: int = 0
            other: "Link | None" = None
        held = []
        def setup():
            held.append(Link(1, Link(2)))
            held[0].other.other = held[0]
        app = App().add_systems(Startup, setup)
    """)
    assert game.edit("n: int", "n: float") == []
    [link] = game.held
    assert (type(link.other), link.other.n) == (game.Link, 2) and link.other.other is link

"""Reloads beside coroutines, snapshots, saves, unknown data and compiled systems."""

import pytest

from covey.scene import load, save

GAME = """
    class Mood(enum.Enum):
        CALM = 1
        ANGRY = 2
    @dataclass({options})
    class Item:
        n: int = 0
        # item
    class Bag(Component):
        gold: int = 0
        mood: Mood = Mood.CALM
        item: Item = field(default_factory=Item)
        # bag
    @dataclass({options})
    class Tally:
        frames: int = 0
        # tally
    def setup(commands: Commands, coroutines: Coroutines):
        commands.spawn(Bag(300, Mood.ANGRY, Item(4)))
        coroutines.start(count())
    async def count():
        for n in range(100):
            log.append(n)
            await wait_frames(1)
    {decorator}
    def earn(bags: Query[Mut[Bag]]):
        for bag in bags:
            bag.gold += 1
    def tally(own: ResMut[Tally]):
        own.frames += 1
    app = App().insert_resource(Tally())
    app.add_systems(Startup, setup).add_systems(Update, earn, tally)
"""


@pytest.fixture(params=[("", "@compiled"), ("slots=True", "")], ids=["compiled", "slots"])
def game(request, start):
    return start(GAME.format(options=request.param[0], decorator=request.param[1]))


def play(game):
    return game.step(2), game.world.checksum()


def test_a_snapshot_outlasts_a_reload_that_leaves_the_fields_of_records(game):
    snapshot = game.world.snapshot()
    counted = game.step(2)
    game.edit("gold += 1", "gold += 10", "# tally", "best: int = 7")
    game.world.restore(snapshot)
    assert (game.step(2), game.all("Bag", "gold")) == (counted, [321])
    assert game.world.resource(game.Tally) == game.Tally(3, 7)
    assert game.all("Bag", "item") == [game.Item(4)]


def test_a_game_that_is_saved_after_a_reload_resumes(game, tmp_path, caplog):
    game.edit("# bag", "size: int = 2", "# item", "m: int = 1", "# tally", "best: int = 7")
    save(game.world, tmp_path / "a.covey")
    expected = play(game)
    load(game.world, tmp_path / "a.covey", replace=True)
    assert (play(game), caplog.text) == (expected, "")
    assert len(expected[0]) == 2


def test_a_save_from_before_a_reload_loads_after_it(game, tmp_path, caplog):
    save(game.world, tmp_path / "a.covey")
    counted = game.step(2)
    game.edit("# bag", "size: int = 2", "# item", "m: int = 1", "# tally", "best: int = 7")
    load(game.world, tmp_path / "a.covey", replace=True)
    assert (game.step(2), caplog.text) == (counted, "")
    assert game.world.query(game.Bag).single() == game.Bag(303, game.Mood.ANGRY, game.Item(4, 1), 2)
    assert game.world.resource(game.Tally) == game.Tally(3, 7)


def test_a_renamed_field_comes_back_while_systems_and_coroutines_go_on(game):
    [last] = game.step()
    game.edit("gold", "coins", "mood:", "temper:", "    CALM = 1", "    GLAD = 0\n    CALM = 1")
    assert (game.step(), game.all("Bag", "coins")) == ([last + 1], [1])
    game.edit("coins", "gold", "temper:", "mood:")
    assert (game.step(), game.all("Bag", "gold")) == ([last + 2], [303])
    assert game.all("Bag", "mood") == [game.Mood.ANGRY]


def test_a_coroutine_goes_on_with_what_it_holds_of_classes_whose_fields_change(start):
    game = start("""
        class Bag(Component):
            gold: int = 0
            timer: Timer = field(default_factory=lambda: Timer(100))
        class Bank(Resource):
            gold: int = 0
        class Purse(Resource):
            gold: int = 0
        class Paid(Event):
            gold: int = 0
        async def earn(bags, bank, purse, paid):
            bag = bags.single()
            timer = bag.timer
            while True:
                await wait_frames(1)
                for each in (bag, bags.single(), bank, purse): each.gold += 1
                timer.tick(1)
                paid.send(Paid(1))
        async def watch(world):
            bags, bank = world.query(Bag), world.resource(Bank)
            while True:
                await wait_frames(1)
                log.append((bags.single().gold, bags.single().timer.elapsed, bank.gold))
        def begin(
            bags: Query[Mut[Bag]], bank: ResMut[Bank], purse: Local[Purse],
            paid: EventWriter[Paid], coroutines: Coroutines, time: Res[Time],
        ):
            if time.frame == 1: coroutines.start(earn(bags, bank, purse, paid))
            log.append(purse.gold)
        def begin_watching(world: World, coroutines: Coroutines):
            if world.resource(Time).frame == 1: coroutines.start(watch(world))
        def hear(paid: EventReader[Paid]): log.append(len(list(paid)))
        app = App().insert_resource(Bank()).add_systems(Update, chain(begin, begin_watching, hear))
        app.world.spawn(Bag())
    """)
    assert game.step() == [0, (2, 1, 1), 1]
    for frame, edit in enumerate([("gold: int", "more: i8 = 0; gold: int"), ("i8", "int")], 2):
        game.edit(*edit)
        assert game.step() == [frame - 1, (2 * frame, frame, frame), 1]


def test_data_that_was_loaded_as_unknown_appears_with_its_class(start, tmp_path):
    from covey import Component, Resource, World

    class Relic(Component, name="LostRelic"):
        power: int = 0

    class Lore(Resource, name="LostLore"):
        pages: int = 0

    world = World()
    world.spawn(Relic(9))
    world.insert_resource(Lore(3))
    save(world, tmp_path / "a.covey")
    game = start("# classes\napp = App()")
    load(game.world, tmp_path / "a.covey")
    game.edit(
        "# classes",
        "class LostRelic(Component):\n    power: int = 0\n"
        "class LostLore(Resource):\n    pages: int = 0\n"
        "def show(relics: Query[LostRelic], lore: Res[LostLore]):\n"
        "    log.extend([relics.single().power, lore.pages])",
        "App()",
        "App().insert_resource(LostLore()).add_systems(Update, show)",
    )
    assert game.step() == [9, 3]


def test_a_snapshot_outlasts_a_reload_that_restarts_a_class_system(start):
    game = start("""
        class Counter(System):
            def __init__(self): self.count, self.step = 0, 1
            def update(self):
                self.count += self.step
                log.append(self.count)
        app = App().add_systems(Update, Counter)
    """)
    snapshot = game.world.snapshot()
    game.step(20)
    game.edit(
        "= 0, 1",
        "= 0, 1; self.more = 5",
        "log.append(self.count)",
        "log.append(self.count + self.more)",
    )
    game.world.restore(snapshot)
    assert game.step() == [7]


@pytest.mark.parametrize("count", [1, 200])
def test_a_tween_follows_a_renamed_field_and_a_renamed_component(start, count):
    game = start(f"""
        from covey.tween import *

        class Lamp(Component):
            v: float = 0

        app = App().add_plugins(TweenPlugin())
        app.world.spawn_batch({count}, Lamp(), Tween("Lamp.v", 60.0, 1, Ease.LINEAR))
    """)
    game.edit("v: float = 0", 'w: float = field(default=0, was="v")')
    game.step()
    assert game.all("Lamp", "w") == pytest.approx([2] * count)
    game.edit("Lamp(Component)", 'Torch(Component, name="Lamp")', "Lamp()", "Torch()")
    game.step()
    assert game.all("Torch", "w") == pytest.approx([3] * count)

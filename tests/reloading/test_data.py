"""Components, resources, enums and other classes that change while the game runs."""

import pytest

from covey import AccessError, Color, Vec2
from covey.reloading.refusal import ReloadError

ARMY = """
    class Unit(Component, storage="{storage}"):
        health: int = 10
        place: Vec2 = Vec2()
        tags: list = field(default_factory=lambda: [])

        def power(self):
            return self.health

    class Boss(Component, requires=(Unit,)): ...

    def spawn(commands: Commands):
        commands.spawn(Unit(1, Vec2(1, 2), ["a"]))
        commands.spawn(Boss(), Name("boss"))
        commands.spawn(Unit(3))

    {decorator}
    def heal(units: Query[Mut[Unit]]):
        for unit in units:
            unit.health += 1

    def greet(new: Query[Entity, Added[Unit]], lost: Removed[Unit]):
        log.extend([*new, *lost])

    app = App().add_systems(Startup, spawn).add_systems(Update, chain(heal, greet))
    app.world.observe(OnAdd[Unit], lambda event: log.append("added"))
    app.world.observe(OnRemove[Unit], lambda event: log.append("removed"))
"""


@pytest.fixture(params=["table", "sparse"])
def army(request, start):
    game = start(ARMY.format(storage=request.param, decorator=""))
    game.log.clear()
    return game


@pytest.mark.parametrize("decorator", ["", "@compiled"])
def test_a_field_is_added_and_another_removed_unnoticed(start, decorator):
    game = start(ARMY.format(storage="table", decorator=decorator))
    game.log.clear()
    game.edit(
        *("    place: Vec2 = Vec2()\n", "    mana: f32 = 0.5\n"),
        *("Vec2(1, 2)", "0", "unit.health += 1", "unit.mana += unit.health"),
    )
    assert game.log == game.step() == []
    assert game.all("Unit", "mana") == [2.5, 11.5, 4.5]
    assert game.all("Unit", "tags") == [["a"], [], []]
    assert game.world.query(game.Name, game.Boss, game.Unit).single()[2].health == 11
    game.world.spawn(game.Boss())
    assert game.log == ["added"]


def test_a_field_is_renamed_and_widened(army):
    army.edit(
        "health: int = 10", 'life: float = field(default=9.0, was="health")', ".health", ".life"
    )
    assert army.all("Unit", "life") == [2.0, 11.0, 4.0]
    assert army.all("Unit", "place") == [Vec2(1, 2), Vec2(), Vec2()]


def test_a_new_default_is_for_new_values(army):
    army.edit("int = 10", "int = 50")
    army.world.spawn(army.Boss())
    assert army.all("Unit", "health") == [2, 11, 4, 50]


def test_the_storage_changes(start):
    game = start(ARMY.format(storage="table", decorator=""))
    for old, new in (("table", "sparse"), ("sparse", "table")):
        game.edit(old, new)
        assert game.all("Unit", "health") == [2, 11, 4]


def test_a_new_requirement_is_added(army):
    army.edit(
        "requires=(Unit,)",
        "requires=(Unit, Name, Later)",
        "class Boss",
        "class Later(Component): ...\nclass Boss",
    )
    assert army.world.query(army.Name, where=army.With[army.Later]).single().value == "boss"


def test_a_method_changes_and_the_class_and_its_references_stay(army):
    kind, unit = army.Unit, army.world.query(army.Unit, where=army.With[army.Boss]).single()
    army.edit("return self.health", "return -self.health")
    assert (army.Unit, unit.power()) == (kind, -11)


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("health: str = ''", r"Unit.health of Entity\(\d\) does not fit .* str"),
        ("health: int = 10\n    size: int", "Unit.size is not given, and has no default"),
    ],
)
def test_values_that_would_be_lost_refuse_the_reload(army, new, message):
    before = army.world.checksum()
    with pytest.raises(ReloadError, match=message):
        army.edit("health: int = 10", new, ", requires=(Unit,)", "")
    assert army.world.checksum() == before
    army.step()
    assert army.all("Unit", "health") == [3, 12, 5]


def test_a_kept_value_of_a_former_class_still_spawns(army):
    template = army.Unit(77)
    army.edit("health: int = 10", "health: int = 10\n    mana: int = 1")
    army.edit("mana: int = 1", "mana: int = 1\n    luck: int = 2")
    unit = army.world.get(army.world.spawn(template), army.Unit)
    assert (unit.health, unit.mana, unit.luck) == (77, 1, 2)


def test_a_snapshot_of_other_fields_is_refused(army):
    saved = army.world.snapshot()
    army.edit("health: int", "health: i32")
    with pytest.raises(AccessError, match="before a reload"):
        army.world.restore(saved)


def test_an_edited_first_value_of_a_resource_is_taken_and_the_others_are_kept(start):
    game = start("""
        class Rules(Resource):
            gravity: float = 1.0
            sky: Color = Color(0, 0, 1)
            score: int = 0

        @dataclass(slots=True)
        class Bag:
            size: int = 1
            items: int = 0

        def play(rules: ResMut[Rules], bag: ResMut[Bag]):
            rules.score += 1
            bag.items += 1

        app = App().insert_resource(Rules(gravity=2.0)).insert_resource(Bag())
        app.add_systems(Update, play)
    """)
    game.edit("=2.0", "=3.0")
    assert game.world.resource(game.Rules) == game.Rules(3.0, score=1)
    game.edit(
        "0, 0, 1",
        "1, 0, 0",
        "score: int = 0",
        "score: int = 0\n    lives: int = 3",
        "size: int = 1",
        "size: int = 8",
    )
    game.edit("app.add_s", "app.insert_resource(Random(4)).add_s")
    game.step()
    assert game.world.resource(game.Rules) == game.Rules(3.0, Color(1, 0, 0), 2, 3)
    assert game.world.resource(game.Bag) == game.Bag(8, 2)
    assert game.world.resource(game.Random).seed == 4


STATES = """
    from covey.input import Actions, ActionsPlugin, Key

    class Game(enum.{base}):
        MENU = enum.auto()
        PLAY = enum.auto()

    class Act(enum.Enum):
        JUMP = enum.auto()

    class Perk(enum.Flag):
        FAST = enum.auto()
        TALL = enum.auto()

    class Sign(Component):
        shown_in: Game = Game.PLAY
        perks: Perk = Perk.FAST | Perk.TALL

    @compiled
    def look(game: State[Game], signs: Query[Sign], actions: Res[Actions[Act]], n: ResMut[Random]):
        n.seed = (signs.single().shown_in is game.current) + 2 * actions.held(Act.JUMP)

    app = App().init_state(Game.PLAY).insert_resource(Random())
    app.add_plugins(ActionsPlugin(Act, {{Act.JUMP: Key.SPACE}}))
    app.add_systems(Update, look, run_if=in_state(Game.PLAY))
    app.add_systems(OnEnter(Game.MENU), lambda: log.append("menu"))
    app.world.spawn(Sign(), DespawnOnExit(Game.PLAY))
"""


def test_a_member_of_an_int_enum_cannot_change_its_number(start):
    game = start(STATES.format(base="IntEnum"))
    with pytest.raises(ReloadError, match=r"The value of Game\.MENU has changed.* restart"):
        game.edit("    MENU =", "    NEW = enum.auto()\n    MENU =")
    assert [(each.name, each) for each in game.Game] == [("MENU", 1), ("PLAY", 2)]


def test_members_are_added_in_front_of_an_enums_others(start):
    from covey.input import InputQueue

    game = start(STATES.format(base="Enum"))
    play = game.Game.PLAY
    first = "    NEW = enum.auto()\n"
    game.edit(
        *(
            x
            for name in ("MENU =", "JUMP =", "FAST =")
            for x in (f"    {name}", f"{first}    {name}")
        )
    )
    assert (game.Game.PLAY, play.value, game.Game(1)) == (play, 3, game.Game.NEW)
    assert game.all("Sign", "perks") == [game.Perk.FAST | game.Perk.TALL]
    game.world.resource(InputQueue).press(game.Key.SPACE)
    game.step()
    assert game.world.resource(game.Random).seed == 3
    game.world.resource(game.State[game.Game]).set(game.Game.MENU)
    assert (game.step(), len(game.world)) == (["menu"], 0)


def test_a_member_that_is_in_use_cannot_go(start):
    game = start(STATES.format(base="Enum"))
    with pytest.raises(ReloadError, match="Game has no member 'PLAY'"):
        game.edit("PLAY", "RUN")
    assert (list(game.Game.__members__), game.Game(2).name) == (["MENU", "PLAY"], "PLAY")
    game.step()
    assert game.world.resource(game.Random).seed == 1


def test_a_new_type_of_state_is_entered(start):
    game = start("class Sky(enum.Enum):\n    DAY = 1\napp = App()")
    game.edit(
        "App()", "App().init_state(Sky.DAY).add_systems(OnEnter(Sky.DAY), lambda: log.append(1))"
    )
    assert game.step(2) == [1]


def test_a_named_tuple_that_a_call_has_made_stays_of_its_class(start):
    game = start("""
        from collections import namedtuple

        Move = namedtuple("Move", "x")
        SPEED = 1

        class Plan(Component):
            typed: Move
            loose: list

        app = App()
        app.world.spawn(Plan(Move(4), [Move(5)]))
    """)
    game.edit("SPEED = 1", "SPEED = 2")
    [typed], [[loose]] = game.all("Plan", "typed"), game.all("Plan", "loose")
    assert (type(typed), type(loose), typed.x, loose.x) == (game.Move, game.Move, 4, 5)


def test_objects_of_plain_classes_get_the_new_methods(start):
    game = start("""
        from typing import NamedTuple

        class Animal:
            def speak(self): return "..."

        @dataclass
        class Dog(Animal):
            name: str
            def speak(self): return super().speak() + "woof"

        class Spot(NamedTuple):
            x: int
            def twice(self): return 2 * self.x

        class Pet(Component):
            dog: Dog
            spot: Spot
            friend: "Pet | None" = None

        app = App()
        app.world.spawn(Pet(Dog("Rex"), Spot(4)))
    """)
    kind = game.Pet
    game.edit("woof", "WOOF", "2 *", "3 *")
    assert (game.Pet, game.all("Pet", "dog")[0].speak()) == (kind, "...WOOF")
    game.edit("name: str", "name: str\n    age: int = 3")
    [dog], [spot] = game.all("Pet", "dog"), game.all("Pet", "spot")
    assert (dog.speak(), dog, spot.twice()) == ("...WOOF", game.Dog("Rex", 3), 12)

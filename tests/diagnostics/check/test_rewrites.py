import pytest

HEALTH = """
    class Health(Component):
        value: int = 100
        label: str = "well"
    class Boss(Component): ...
    def show(changed: Query[Health, Changed[Health]]): ...
    app = App()
    app.world.spawn_batch(2, Health())
"""
HEAL = """
    def heal(all: Query[Mut[Health]]):
        for health in all:
            health.value = 100
"""
BOTH = "app.add_systems(Update, chain(heal, show))"


@pytest.mark.parametrize("decorator", ["", "@compiled"])
def test_an_equal_value_wakes_a_reader(check, decorator):
    outcome = check(HEALTH, f"    {decorator}{HEAL}", BOTH)
    assert outcome.found == ["warning[equal-write] health.value = 100"]
    assert outcome.only.numbers == {"writes": 38, "frames": 19}  # The reader's first run sees all.
    assert outcome.only.example == "if health.value != new:\n    health.value = new"


def test_an_insert_is_a_write(check):
    heal = """
        def heal(all: Query[Entity, With[Health]], commands: Commands):
            for entity in all:
                commands.insert(entity, Health())
    """
    found = check(HEALTH, heal, BOTH).found
    assert found == ["warning[equal-write] commands.insert(entity, Health())"]


def test_a_resource(check):
    source = """
        class Score(Resource):
            value: int = 0
        def count(score: ResMut[Score]):
            score.value = 0
        def show(): ...
        app = App().insert_resource(Score()).add_systems(Update, count)
        app.add_systems(Last, show, run_if=resource_changed(Score))
    """
    assert check(source).found == ["warning[equal-write] score.value = 0"]
    assert check(source.replace("value = 0", "value += 1")).found == []


@pytest.mark.parametrize(
    "write",
    ["health.value += 1", "health.label += '!'", "if health.value != 100: health.value = 100"],
)
def test_a_real_change_or_none(check, write):
    assert check(HEALTH, HEAL.replace("health.value = 100", write), BOTH).found == []


@pytest.mark.parametrize(
    "reader",
    [
        "def show(all: Query[Health]): ...",
        "def show(new: Query[Health, Added[Health]]): ...",
        "def show(bosses: Query[Health, Changed[Health], With[Boss]]): ...\nmake = Boss",
    ],
)
def test_nobody_is_woken(check, reader):
    assert check(HEALTH, HEAL, reader, BOTH).found == []


def test_a_list_that_is_assigned_again_may_have_changed(check):
    source = """
        class Bag(Component):
            items: list = field(default_factory=list)
        def pack(bags: Query[Mut[Bag]]):
            for bag in bags:
                bag.items.append(1)
                bag.items = bag.items
        def show(bags: Query[Bag, Changed[Bag]]): ...
        app = App().add_systems(Update, chain(pack, show))
        app.world.spawn(Bag())
    """
    assert check(source).found == []


@pytest.mark.parametrize(("count", "found"), [(1, []), (300, ["warning[equal-write] place.z = 0"])])
def test_the_engines_readers_mind_only_many_rows(check, count, found):
    source = f"""
        def flatten(places: Query[Mut[Transform]]):
            for place in places:
                place.z = 0
        app = App().add_plugins(TransformPlugin()).add_systems(Update, flatten)
        app.world.spawn_batch({count}, Transform())
    """
    assert check(source).found == found

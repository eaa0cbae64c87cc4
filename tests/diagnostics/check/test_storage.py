import pytest


def bullets(storage, each):
    return (
        *(f"class Mark{n}(Component, storage={storage!r}): ..." for n in range(7)),
        f"""
        class Bullet(Component): ...
        app = App()
        for mix in range(128):
            marks = [globals()[f"Mark{{n}}"]() for n in range(7) if mix >> n & 1]
            app.world.spawn_batch({each}, Bullet(), *marks)
        """,
    )


def test_many_small_tables(check):
    outcome = check(*bullets("table", 3))
    assert outcome.found == ["warning[small-tables] class Mark0(Component, storage='table'): ..."]
    assert outcome.only.numbers == {"entities": 384, "tables": 128, "tables_left": 1}
    assert outcome.only.example.count('storage="sparse"') == 7


@pytest.mark.parametrize(("storage", "each"), [("sparse", 3), ("table", 100)])
def test_few_tables_or_full_ones(check, storage, each):
    assert check(*bullets(storage, each)).found == []


def hovering(storage, count):
    return f"""
        class Lit(Component, storage="{storage}"): ...
        class Lamp(Component): ...
        def dim(lit: Query[Entity, With[Lit]], commands: Commands):
            for lamp in lit: commands.remove(lamp, Lit)
        def light(lamps: Query[Entity, With[Lamp]], commands: Commands):
            for lamp in lamps: commands.insert(lamp, Lit())
        app = App().add_systems(Update, light).add_systems(Last, dim)
        app.world.spawn_batch({count}, Lamp())
    """


@pytest.mark.parametrize(("count", "severity"), [(10, "warning"), (1, "note")])
def test_a_marker_that_comes_and_goes_within_each_frame(check, count, severity):
    outcome = check(hovering("table", count))
    line = 'class Lit(Component, storage="table"): ...'
    assert outcome.found == [f"{severity}[component-churn] {line}"]
    assert outcome.only.numbers == {"added": 20 * count, "removed": 20 * count}


def test_a_sparse_marker_may_come_and_go(check):
    assert check(hovering("sparse", 10)).found == []


def test_spawning_and_despawning_is_no_churn(check):
    source = """
        class Spark(Component): ...
        def renew(sparks: Query[Entity, With[Spark]], commands: Commands):
            for spark in sparks: commands.despawn(spark)
            commands.spawn_batch(20, Spark())
        app = App().add_systems(Update, renew)
    """
    assert check(source).found == []

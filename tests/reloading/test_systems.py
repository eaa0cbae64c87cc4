"""Systems, helpers and constants that change while the game runs."""

import pytest

from covey import CompileError, ScheduleError, Update
from covey.reloading.refusal import ReloadError

MOVER = """
    from tuning import SPEED, boosted

    class Position(Component):
        x: float = 0.0

    def spawn(commands: Commands):
        commands.spawn(Position())

    {decorator}
    def move(bodies: Query[Mut[Position]]):
        for body in bodies:
            body.x += boosted(SPEED)

    app = App().add_systems(Startup, spawn).add_systems(Update, move)
"""
TUNING = """
    SPEED = 1.0

    def boosted(speed):
        return speed * 1
"""


@pytest.mark.parametrize("decorator", ["", "@compiled"])
def test_a_system_a_helper_and_a_constant_change_and_the_world_stays(start, decorator):
    game = start(MOVER.format(decorator=decorator), tuning=TUNING)
    game.edit("SPEED = 1.0", "SPEED = 10.0", file="tuning")
    game.step()
    assert game.all("Position", "x") == [11]
    game.edit("speed * 1", "speed * 3", file="tuning")
    game.step()
    assert game.all("Position", "x") == [41]
    game.edit("+=", "-=")
    game.step()
    assert game.all("Position", "x") == [11]


def test_a_reload_reports_every_system_that_cannot_be_compiled(start):
    game = start(MOVER.format(decorator="@compiled"), tuning=TUNING)
    game.change("boosted(SPEED)", "eval('1')")
    with pytest.raises(CompileError, match=r"(?s)2 systems.*compile spawn.*compile move"):
        game.edit("def spawn(commands: Commands):", "@compiled\ndef spawn(commands: World):")


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("body.x +=", "body.x +=+", None),
        ("body.x +=", "body.x + + =", SyntaxError),
        ("app = App()", "1 / 0\napp = App()", ZeroDivisionError),
        ("import SPEED,", "import SPED,", ImportError),
        ("boosted(SPEED)", "id(SPEED)", CompileError),
        ("Query[Mut[Position]]", "int", ScheduleError),
        (
            "(Update, move)",
            "(Update, chain(move, spawn), chain(spawn), after=spawn)",
            ScheduleError,
        ),
        ("x: float = 0.0", "x: float = 0.0\n    y: float", ReloadError),
    ],
)
def test_a_bad_edit_leaves_the_old_code_running(start, old, new, error):
    game = start(MOVER.format(decorator="@compiled"), tuning=TUNING)
    game.change("SPEED = 1.0", "SPEED = 5.0", file="tuning")
    if error is not None:
        with pytest.raises(error):
            game.edit(old, new)
        assert (game.SPEED, game.app) == (1.0, game.module.app)
        game.step()
        assert game.all("Position", "x") == [2]
        game.edit(new, old)
    else:
        game.step()
        game.edit(old, new)
    game.step()
    assert game.all("Position", "x") == [7]


def test_old_code_still_compiles_while_its_file_is_broken(start):
    game = start(MOVER.format(decorator="@compiled"), tuning=TUNING)
    with pytest.raises(SyntaxError):
        game.edit("def move(", "def move((")
    changed = game.world.query(game.Position, where=game.Changed[game.Position])  # new stamps
    game.step()
    assert [each.x for each in changed] == [2]


def test_systems_come_and_go_and_take_their_stated_order(start):
    game = start("""
        def a(): log.append("a")
        def b(): log.append("b")
        def c(): log.append("c")
        app = App().add_systems(Update, chain(a, b))
    """)
    game.edit("chain(a, b)", "chain(c, b, a)")
    assert game.step() == ["c", "b", "a"]
    game.edit("chain(c, b, a))", "b).add_systems(First, a, run_if=on_timer(2 / 60))")
    assert game.step(2) == ["b", "a", "b"]


def test_a_system_keeps_its_locals_events_changes_timer_and_coroutines(start):
    game = start("""
        class Ping(Event):
            number: int
        class Mark(Component): ...

        async def slow():
            await wait_frames(3)
            say("woke")

        def say(word): log.append(word)

        def watch(seen: Local[list], pings: EventReader[Ping], new: Query[Entity, Added[Mark]],
                  coroutines: Coroutines):
            if not seen:
                coroutines.start(slow())
            seen.append(0)
            log.append((len(seen), [each.number for each in pings], len(new)))

        def rare(): say("rare")

        app = App().add_systems(Update, watch)
        app.add_systems(Last, rare, run_if=any_of(on_timer(3 / 60)))
        app.world.spawn(Mark())
        app.world.send(Ping(1))
    """)
    assert game.log == [(1, [1], 1)]
    game.world.send(game.Ping(2))
    game.edit("log.append(word)", "log.append(word.upper())", "seen", "runs")
    assert game.step(3) == [(2, [2], 0), (3, [], 0), "RARE", (4, [], 0), "WOKE"]


def test_a_removed_systems_coroutines_and_subscriptions_end(start):
    game = start("""
        class Ping(Event): ...

        async def forever():
            try:
                await wait_seconds(99)
            finally:
                log.append("cancelled")

        def begin(world: World, coroutines: Coroutines, done: Local[list]):
            if not done:
                done.append(world.observe(Ping, lambda ping: log.append("ping")))
                coroutines.start(forever())

        app = App().add_systems(Update, begin)
    """)
    game.edit(".add_systems(Update, begin)", "")
    game.world.trigger(game.Ping())
    assert game.log == ["cancelled"]


def test_a_system_that_failed_too_often_runs_again_once_it_is_mended(start):
    game = start("""
        def shaky(): log.append(1 // 0)
        app = App(on_error="isolate").add_systems(Update, shaky)
    """)
    game.step(5)
    game.edit("1 // 0", "1")
    assert game.step() == [1]


def test_switches_and_rules_know_every_version_of_a_system(start):
    game = start("""
        def a(): log.append("a")
        def b(): log.append("b")
        def late(): log.append("late")
        app = App().add_systems(Update, a, b)
    """)
    game.app.add_systems(Update, game.late, before=game.a).set_enabled(game.b, False)
    game.edit('"late"', '"LATE"')
    assert game.step() == ["LATE", "a"]
    game.app.set_enabled(game.b, True).set_enabled(game.late, False)
    assert sorted(game.step()) == ["a", "b"]


def test_observers_and_callbacks_get_the_new_code(start):
    game = start("""
        class Ping(Event): ...
        def declared(ping: Ping): log.append("one")
        def later(ping: Ping): log.append("two")
        def counted(runs: Local[list]):
            runs.append(0)
            return "one", len(runs)
        app = App()
        subscription = app.world.observe(Ping, declared)
    """)
    game.world.observe(game.Ping, game.later)
    assert game.world.run_system(game.counted) == ("one", 1)
    game.edit("one", "1", 'Ping): log.append("two")', "Ping, t: Res[Time]): log.append(t.frame)")
    game.world.trigger(game.Ping())
    assert game.log == ["1", 1]
    assert game.world.run_system(game.counted) == ("1", 2)
    game.subscription.close()
    game.edit("subscription =", "app.world.observe(Ping, lambda _: log.append('new'))\nsame =")
    game.log.clear()
    game.world.trigger(game.Ping())
    assert game.log == [1, "new"]


CLASS_SYSTEM = """
    class Greeter(System):
        def __init__(self, word="hello"):
            self.word, self.count = word, 0
        def start(self): log.append("start")
        def update(self):
            self.count += 1
            log.append((self.word, self.count))
        def stop(self): log.append("stop")

    app = App().add_systems(Update, {added})
"""


@pytest.mark.parametrize("added", ["Greeter", "Greeter()"])
def test_a_class_system_keeps_its_instance_until_its_init_changes(start, added):
    game = start(CLASS_SYSTEM.format(added=added))
    game.edit(
        "+= 1",
        "+= 10",
        'stop(self): log.append("stop")',
        "stop(self, t: Res[Time]): log.append(t.frame)",
    )
    assert game.step() == [("hello", 11)]
    game.edit('"hello"', '"hi"')
    assert game.log[1:] == [2, "start"]
    assert game.step() == [("hi", 21)]
    game.edit(f"Update, {added}", "Update")
    assert game.log[1:] == [3]


def test_an_edited_argument_reaches_the_running_instance(start):
    game = start(CLASS_SYSTEM.format(added='Greeter("yo")'))
    game.edit('"yo"', '"hey"')
    assert game.step() == [("hey", 2)]


@pytest.mark.parametrize("build", ["app = build()", "create_app = build"])
def test_globals_and_closures_get_the_running_app(start, build):
    game = start(f"""
        @dataclass
        class Purse:
            coins: int = 0

        def build():
            class Local(Component):
                n: int = 5
            app, purse = App(), Purse()
            def pay(locals_: Query[Local]):
                purse.coins += 1
                log.append((purse.coins, app.world.resource(Time).frame, len(locals_)))
            app.world.spawn(Local())
            return app.insert_resource(purse).add_systems(Update, pay)

        {build}
    """)
    game.edit("+= 1", "+= 2")
    assert game.step() == [(3, 2, 1)]


def test_modules_run_in_the_order_of_their_imports_and_new_ones_are_followed(start):
    game = start(
        """
        import first, second
        app = App().add_systems(Update, lambda: log.append(first.VALUE))
        """,
        first="VALUE = 1",
        second="BASE = 1",
    )
    game.write("parts/third", "FACTOR = 3")
    game.change("BASE = 1", "BASE = 7", file="second")
    imports = "from second import BASE\nfrom parts.third import FACTOR\n"
    game.edit("VALUE = 1", imports + "VALUE = BASE * FACTOR", file="first")
    assert game.step() == [21]
    game.edit("3", "2", file="parts/third")
    assert game.step() == [14]


def test_a_deleted_name_is_gone(start):
    game = start("LIMIT = 1\napp = App()")
    game.edit("LIMIT = 1", "")
    assert not hasattr(game.module, "LIMIT")


def test_a_new_startup_system_does_not_run_and_the_user_is_told(start):
    game = start("def hello(): log.append('hello')\napp = App()")
    notes = game.edit("App()", "App().add_systems(Startup, hello)")
    assert (game.step(), notes) == ([], ["hello is in Startup, and so has not run."])


def test_another_plugin_needs_a_restart(start):
    game = start("from covey.input import InputPlugin\napp = App()")
    with pytest.raises(ReloadError, match=r"plugin InputPlugin has been added .* restart"):
        game.edit("App()", "App().add_plugins(InputPlugin())")


def test_schedules_sets_the_fixed_rate_and_sub_apps_follow(start):
    game = start("""
        def step(): log.append("step")
        def inner(): log.append("inner")
        slow, Mine = SystemSet("slow"), Schedule("Mine")
        app = App(fixed_hz=60).add_systems(FixedUpdate, step, in_set=slow)
        app.add_sub_app("other", App().add_systems(Update, inner))
    """)
    game.edit("=60", "=120", '"inner"', '"INNER"')
    assert game.step() == ["step", "step", "INNER"]
    added = "app.configure_set(FixedUpdate, slow, run_if=lambda: False)\n"
    added += "app.add_schedule(Mine, after=Last).add_systems(Mine, step)\n"
    game.edit("app.add_sub_app", added + "app.add_sub_app")
    assert game.step() == ["step", "INNER"]


def test_a_snapshot_outlasts_a_reload_that_changes_no_fields(start):
    game = start(MOVER.format(decorator=""), tuning=TUNING)
    saved = game.world.snapshot()
    game.step(5)
    game.edit("+=", "-=")
    game.world.restore(saved)
    game.step()
    assert game.all("Position", "x") == [0]

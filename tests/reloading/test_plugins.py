"""What a game's own plugins add beside systems: hooks, extensions and lazy kernels."""

import pytest

from covey import CompileError

HOOKS = """
    from functools import partial

    @dataclass(frozen=True)
    class Slow:
        k: int
        def build(self, app):
            app.wrap_frame(self.wrap)
            app.on_close(lambda: log.append(f"close {self.k}"))
            pass
        def wrap(self, run, delta, time):
            log.append(f"wrap {self.k}")
            run(delta, time)

    def tell(world): log.append(world.resource(Time).frame)

    plugin = Slow(2)
    app = App().add_plugins(plugin)
"""


def test_edited_added_and_removed_hooks_are_taken_up(start):
    game = start(HOOKS)
    game.app.wrap_frame(lambda run, *times: (game.log.append("late"), run(*times)))
    assert game.edit("Slow(2)", "Slow(4)") == []
    assert game.step() == ["late", "wrap 4"]
    game.edit("pass", "app.on_frame_start(partial(tell, app.world))")
    assert game.step() == ["late", "wrap 4", game.world.resource(game.Time).frame]
    game.edit("app.wrap_frame(self.wrap)", "", "app.on_frame_start(partial(tell, app.world))", "")
    assert game.step() == ["late"]


def test_only_the_latest_close_hook_is_called_and_only_at_the_end(start):
    game = start(HOOKS)
    game.log.clear()
    game.edit("Slow(2)", "Slow(4)")
    assert game.log == []
    game.app.close()
    assert game.log == ["close 4"]


def test_a_wrapper_that_the_game_has_taken_away_stays_away(start):
    game = start(HOOKS)
    game.edit("Slow(2)", "Slow(3)")
    game.app.unwrap_frame(game.plugin.wrap)
    for old, new in ("Slow(3)", "Slow(4)"), ("Slow(4)", "Slow(5)"):
        game.edit(old, new)
        assert game.step() == []


def test_a_new_hook_of_another_package_needs_a_restart(start):
    notes = start(HOOKS).edit("pass", "app.on_frame_start(print)")
    assert notes == ["The on_frame_start hook print is added or removed only when you restart."]


EXTENSION = """
    from covey.plugin import Rewindable, WorldExtension

    class Cache(WorldExtension):
        def __init__(self, world=None, size=1):
            self.world, self.size, self.hits = world, size, 0
        def after_reload(self, replaced): log.append("told")

    def speak(): log.append("old")

    app = App().add_systems(Update, speak)
    pass
"""
ADD = "app.world.add_extension(Cache(app.world, 5))"


def test_an_extension_is_added_and_takes_edited_first_values(start):
    game = start(EXTENSION)
    assert game.edit("pass", ADD) == []
    cache = game.world.find_extension(game.Cache)
    cache.hits = 7
    assert game.edit("5))", "6))", "size, 0", "size, 0; self.more = 3") == []
    assert vars(cache) == {"world": game.world, "size": 6, "hits": 7, "more": 3}
    game.edit("(WorldExtension)", "(Rewindable)")
    assert game.world.find_extension(game.Cache) is cache
    assert game.edit("app.world.add_", "#") == ["The extension Cache stays until you restart."]


def test_an_extension_that_cannot_follow_asks_for_a_restart(start):
    game = start(EXTENSION)
    notes = game.edit("pass", "app.world.add_extension(Cache(app.world.query(Entity)))")
    assert notes == ["The extension Cache is added when you restart."]
    game.edit("app.world.add_", "#")
    game.world.extension(game.Cache)
    [note] = game.edit("size, 0", "size, 0; self.more = 3")
    assert "lack the new attribute more" in note


def test_a_failing_after_reload_is_logged_and_the_reload_is_finished(start, caplog):
    game = start(EXTENSION.replace("pass", ADD))
    second = type("Second", (game.WorldExtension,), {"after_reload": game.Cache.after_reload})
    second.after_reload = lambda *_: game.log.append("second")
    game.world.add_extension(second())
    assert game.edit('log.append("told")', "1 / 0", "old", "new") == []
    assert "Cache.after_reload has failed" in caplog.text
    assert (game.log[-1], game.step()) == ("second", ["new"])


def test_a_lazy_system_that_has_had_its_kernel_must_still_compile(start):
    game = start("""
        import time

        class Count(Component):
            n: float = 0

        @compiled(lazy=True)
        def count(counts: Query[Mut[Count]]):
            for each in counts:
                each.n += 1

        app = App().add_systems(Update, count)
        app.world.spawn_batch(20000, Count())
    """)
    game.edit("import time", "import time, os")  # No frame follows, so this one gets no kernel.
    with pytest.raises(CompileError):
        game.edit("+= 1", "+= time.time()")
    game.step()
    assert set(game.all("Count", "n")) == {2}


def test_an_extension_keeps_its_handles_to_other_libraries(start):
    handles = "import io, threading; self.own = threading.Lock(), io.StringIO(), object()"
    game = start(EXTENSION.replace("pass", ADD).replace("size, 0", f"size, 0; {handles}"))
    own = game.world.extension(game.Cache).own
    game.edit("old", "new")
    assert game.world.extension(game.Cache).own is own


def test_render_startup_runs_again_with_the_new_code(start, gpu):
    game = start("""
        from covey.render import RenderStartup, screenshot
        from covey.window import WindowPlugin

        def make(): return "old"
        def build(): log.append(make())

        app = App().add_plugins(DefaultPlugins(WindowPlugin(width=16, height=16)))
        app.sub_app("render").add_systems(RenderStartup, build)
    """)
    game.screenshot(game.app)
    game.edit("old", "new")
    for _ in range(2):
        game.screenshot(game.app)
    assert game.log == ["old", "new"]

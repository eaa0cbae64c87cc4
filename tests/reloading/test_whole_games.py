"""Reloading with scripts, scenes, assets and the default plugins."""

import pytest

from covey.assets import Assets
from covey.reloading.refusal import ReloadError
from covey.render import Image

SCRIPTED = """
    from covey.scripting import Script

    class Ping(Event): ...

    class Walker(Script):
        steps: int = 0

        def start(self):
            log.append("start")
            self.observe(Ping, self.hear)

        def hear(self, ping):
            log.append(("heard", self.steps))

        def update(self):
            self.steps += 1

    app = App().add_plugins(DefaultPlugins()).insert_resource(Headless())
    app.world.spawn(Walker())
"""


def test_a_script_gets_new_hooks_and_fields_and_does_not_start_again(start):
    game = start(SCRIPTED)
    game.edit("update(self):", "update(self, time: Res[Time]):", "+= 1", "+= time.frame")
    assert (game.step(), game.all("Walker", "steps")) == ([], [3])
    game.edit("steps: int = 0", "steps: int = 0\n    pace: int = 10", "time.frame", "self.pace")
    assert (game.step(), game.all("Walker", "steps")) == ([], [13])
    game.world.trigger(game.Ping())
    assert game.log == [("heard", 13)]
    assert game.app.ambiguities() == []


def test_the_running_scene_follows_its_function(start):
    game = start("""
        from covey.scene import ScenePlugin, Scenes

        class Ping(Event): ...
        class Wind(Resource):
            speed: int = 0
            gusts: int = 0

        class Counter(System):
            count = 0
            def update(self, wind: ResMut[Wind]):
                self.count += 1
                wind.gusts += 1
                log.append((self.count, wind.speed, wind.gusts))
            def stop(self): log.append("stop")

        def level(scene):
            scene.insert_resource(Wind(1)).add_systems(Update, Counter)
            scene.observe(Ping, lambda ping: log.append("ping"))

        def menu(scene): ...

        app = App().add_plugins(ScenePlugin(level, menu))
    """)
    extra = "add_systems(Last, lambda: log.append('extra'))"
    game.edit(
        "Wind(1))", f"Wind(5)).{extra}", '"ping"', '"PING"', "(scene): ...", f"(s): s.{extra}"
    )
    assert game.step() == [(2, 5, 2), "extra"]
    game.world.trigger(game.Ping())
    assert game.log[2:] == ["PING"]
    game.world.resource(game.Scenes).switch(game.menu)
    assert game.step() == ["stop", "extra"]
    game.world.trigger(game.Ping())
    assert game.log[2:] == []
    with pytest.raises(ReloadError, match="in the scene menu, and that is gone"):
        game.edit("menu", "lobby")


def test_assets_made_in_code_are_made_again(start):
    game = start("""
        import numpy as np
        from covey.assets import Assets
        from covey.render import Image

        app = App().add_plugins(DefaultPlugins()).insert_resource(Headless())
        images = app.world.resource(Assets[Image])
        named = images.add(Image(np.zeros((2, 2, 4))), name="named")
        bare = images.add(Image(np.zeros((2, 2, 4))))
    """)
    game.edit(
        "(2, 2, 4)",
        "(3, 3, 4)",
        "bare =",
        "new = images.add(Image(np.ones((5, 5, 4))), name='new')\nbare =",
    )
    assert game.images is game.world.resource(Assets[Image])
    assert [game.images.get(each).width for each in (game.named, game.bare, game.new)] == [3, 3, 5]
    with pytest.raises(ReloadError, match="assets that have no name"):
        game.edit(", name='new'", "")

from covey.render import screenshot

GAME = """
    import numpy as np
    from covey.render import *
    from covey.render.drawing import track_drawn
    from covey.sprite.drawing import *
    from covey.transform import GlobalTransform, Transform
    from covey.window import WindowPlugin

    class Dot(Component, requires=(Transform, InheritedVisibility)):
        pass

    def start(world: World):
        world.insert_resource(QuadGroups(world.resource(SpriteRenderer)))

    def extract(
        render: Res[RenderWorld], rows: Query[tuple[Dot, GlobalTransform, InheritedVisibility]]
    ):
        quads = np.zeros(1, QUAD)
        quads["half_size"], quads["color"] = 8, 1
        render.world.resource(QuadGroups).sync(rows, Dot, lambda entity: Quads(quads))

    def dots(app):
        track_drawn(app.world, Dot)
        app.sub_app("render").add_systems(RenderStartup, start, after=StartSprites)
        app.add_systems(Extract, extract, after=extract_sprites)

    app = App().add_plugins(DefaultPlugins(WindowPlugin(width=8, height=8)))  # more
    app.world.spawn(Dot())
"""


def test_a_drawing_plugin_that_a_reload_adds_draws(start):
    game = start(GAME)
    assert screenshot(game.app).pixels[4, 4, 0] < 255
    game.edit("  # more", ".add_plugins(dots)")
    game.step()
    assert screenshot(game.app).pixels[4, 4].tolist() == [255] * 4

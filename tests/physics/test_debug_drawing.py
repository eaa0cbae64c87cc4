from covey import Vec2
from covey.physics import BoxCollider, CircleCollider, PhysicsPlugin, PhysicsSettings


def test_outlines_show_only_while_asked_for(canvas):
    canvas.app.add_plugins(PhysicsPlugin())
    canvas.spawn(BoxCollider(Vec2(21, 11)), x=-16)
    canvas.spawn(CircleCollider(8.5), x=16)
    assert not canvas.shot()[..., :3].any()
    canvas.world.resource(PhysicsSettings).debug_draw = True
    green = canvas.shot()[..., 1] > 100
    assert green[:, 10].nonzero()[0].tolist() == [18, 29]
    assert green[22, :].nonzero()[0].tolist() == [5, 26, 39, 56]


def test_an_app_with_no_renderer_draws_nothing(lab):
    lab.world.resource(PhysicsSettings).debug_draw = True
    floor = lab.floor()
    lab.run()
    assert lab.physics.at_point(Vec2(0, -1)) == [floor]

from covey import Entity, Vec2, With
from covey.physics import BoxCollider, CircleCollider, Collider, HingeJoint, RigidBody
from covey.transform import Transform

from ..interrupting import spoiling_places


def test_ctrl_c_anywhere_in_a_frame_leaves_physics_right(space):
    def change(turn):
        for entity in list(space.world.query(Entity, where=With[Collider])):
            space.world.despawn(entity)
        held = space.spawn(BoxCollider(), RigidBody(velocity=Vec2(60, 0)), Transform(x=100 * turn))
        space.world.insert(held, HingeJoint(None, held, Vec2(100 * turn, 0)))
        space.spawn(CircleCollider(), Collider(sensor=True), Transform(x=100 * turn))

    def observe():
        found = [space.physics.at_point(Vec2(x + 14, 0), sensors=True) for x in (0, 100)]
        return [[len(space.physics.touching(entity)) for entity in each] for each in found], [
            round(body.velocity.x) for body in space.world.query(RigidBody)
        ]

    assert spoiling_places(space.app, change, observe) == []
    assert observe() == ([[], [1, 1]], [0])

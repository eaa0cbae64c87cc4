"""Rigid bodies, colliders, joints and characters in two dimensions, on pymunk."""

from covey.physics.bodies import BodyKind, CharacterController, RigidBody
from covey.physics.colliders import (
    BoxCollider,
    CapsuleCollider,
    CircleCollider,
    Collider,
    PolygonCollider,
)
from covey.physics.errors import PhysicsError
from covey.physics.events import ContactBegan, ContactEnded, JointBroke
from covey.physics.joints import DistanceJoint, HingeJoint, SliderJoint, SpringJoint, WeldJoint
from covey.physics.plugin import PhysicsPlugin, PhysicsSet
from covey.physics.queries import Hit, Physics
from covey.physics.resources import PhysicsMemory as PhysicsMemory  # Saves look for it here.
from covey.physics.resources import PhysicsSettings

__all__ = [
    "BodyKind",
    "BoxCollider",
    "CapsuleCollider",
    "CharacterController",
    "CircleCollider",
    "Collider",
    "ContactBegan",
    "ContactEnded",
    "DistanceJoint",
    "HingeJoint",
    "Hit",
    "JointBroke",
    "Physics",
    "PhysicsError",
    "PhysicsPlugin",
    "PhysicsSet",
    "PhysicsSettings",
    "PolygonCollider",
    "RigidBody",
    "SliderJoint",
    "SpringJoint",
    "WeldJoint",
]

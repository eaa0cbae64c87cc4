"""Rigid bodies, colliders, joints and characters in two dimensions, on pymunk."""

from covey.physics.bodies import BodyKind, CharacterController, RigidBody
from covey.physics.colliders import (
    BoxCollider,
    CapsuleCollider,
    CircleCollider,
    Collider,
    PolygonCollider,
)

__all__ = [
    "BodyKind",
    "BoxCollider",
    "CapsuleCollider",
    "CharacterController",
    "CircleCollider",
    "Collider",
    "PolygonCollider",
    "RigidBody",
]

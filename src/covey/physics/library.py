"""Munk2D, the C library in pymunk. Importing this module is what loads it."""

import importlib
from typing import Any

from covey.physics._simulation import Simulation

# pymunk's own classes would cost a Python object and several calls for each body in each step.
_binding = importlib.import_module("pymunk._chipmunk_cffi")
ffi: Any = _binding.ffi
lib: Any = _binding.lib

FUNCTIONS = (  # In the order of Library in core/chipmunk.pxd.
    "cpSpaceNew",
    "cpSpaceFree",
    "cpSpaceStep",
    "cpSpaceAddGlobalCollisionHandler",
    "cpSpaceAddBody",
    "cpBodyNewKinematic",
    "cpBodyFree",
    "cpCircleShapeNew",
    "cpSegmentShapeNew",
    "cpPolyShapeNewRaw",
    "cpShapeFree",
    "cpShapeCacheBB",
    "cpShapeSetHashID",
    "cpShapeSetUserData",
    "cpShapeGetUserData",
    "cpBodyGetUserData",
    "cpSpaceGetUserData",
    "cpSpaceGetShapeIDCounter",
)

# A joint's struct has 104 bytes that all kinds share, and then doubles. These are the first of
# those that hold its accumulated impulse, and their number.
_SHARED_DOUBLES = 13
_IMPULSE = {
    "PinJoint": (12, 1),
    "SlideJoint": (13, 1),
    "PivotJoint": (12, 2),
    "GrooveJoint": (19, 2),
    "RotaryLimitJoint": (4, 1),
    "GearJoint": (5, 1),
    "SimpleMotor": (2, 1),
    "DampedSpring": (17, 1),
}


def new_simulation() -> Simulation:
    return Simulation([int(ffi.cast("uintptr_t", ffi.addressof(lib, each))) for each in FUNCTIONS])


def new_constraint(kind: str, first: int, second: int, *arguments: Any) -> tuple[Any, Any]:
    """A constraint between the bodies at two addresses, and an array that is its impulse."""
    make = getattr(lib, "cpPivotJointNew2" if kind == "PivotJoint" else f"cp{kind}New")
    made = make(ffi.cast("cpBody *", first), ffi.cast("cpBody *", second), *arguments)
    start, count = _IMPULSE[kind]
    start += _SHARED_DOUBLES
    return ffi.gc(made, lib.cpConstraintFree), ffi.cast("double *", made)[start : start + count]

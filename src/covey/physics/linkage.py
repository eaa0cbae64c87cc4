"""Keeps the simulation's constraints like the joint components."""

import copy
import math
import zlib
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from covey.physics._simulation import Simulation
from covey.physics.constraints import ConstraintSpec, recipes_for
from covey.physics.errors import BadValueError
from covey.physics.joints import HingeJoint, Joint
from covey.physics.library import ffi, lib, new_constraint

Key: TypeAlias = tuple[int, int]
"""A joint's entity, and the place of its class in JOINTS."""

_AT_REST = [0.0] * 4


@dataclass
class _JointState:
    joint: Joint
    recipes: list[ConstraintSpec]
    ends: tuple[int, int]
    built_for: tuple[int, int, bool] | None = None
    """The addresses of its bodies, and whether either can turn. None while it cannot act."""
    parts: list[tuple[ConstraintSpec, Any, Any]] = field(default_factory=list)
    fault: str = ""
    lacks_body: bool = False
    dormant: list[float] | None = None
    """While its bodies sleep, the impulses that it will start from."""
    ties: list[tuple[int, ...]] = field(default_factory=list)


class JointSync:
    """The solver's result depends on the order of constraints, so any change adds all anew."""

    def __init__(self, simulation: Simulation, faults: list[tuple[int, str]]) -> None:
        self._simulation, self._faults = simulation, faults
        self._space = ffi.cast("cpSpace *", simulation.space)
        self.joints: dict[Key, _JointState] = {}
        self._attached: list[Any] = []
        self._attached_bodies: set[int] = set()
        self._is_current = self._is_tied = True

    def follow(self, key: Key, joint: Joint | None) -> None:
        held = self.joints.get(key)
        if (held and held.joint) == joint:
            return
        self.detach()
        self._is_tied = False
        self.joints.pop(key, None)
        if joint is not None:
            joint = copy.copy(joint)
            new = self.joints[key] = _JointState(joint, [], (joint.first or 0, joint.second or 0))
            try:
                new.recipes, new.ties = recipes_for(joint), _ties_of(new)
            except BadValueError as error:
                new.fault = str(error)
                if not (held and held.fault == new.fault):
                    self._faults.append((key[0], new.fault))

    def standing_faults(self) -> Iterator[tuple[int, str]]:
        """The entity and the cause of each fault that has not been mended."""
        for (entity, _), held in self.joints.items():
            if held.fault:
                yield entity, held.fault
            if held.lacks_body:
                yield entity, _lack_of_body(held)

    def release(self, body: int) -> None:
        """The body is about to be freed, and its successor may get the same address."""
        if body in self._attached_bodies:
            self.detach()
            for held in self.joints.values():
                if body in held.ends:
                    held.built_for, held.parts = None, []

    def detach(self) -> None:
        while self._attached:
            lib.cpSpaceRemoveConstraint(self._space, self._attached.pop())
        self._is_current = False

    def tie(self) -> None:
        """Tell the core which bodies are joined."""
        if not self._is_tied:
            ties = sorted(each for held in self.joints.values() for each in held.ties)
            self._simulation.set_ties(np.array(ties, np.int64))
            self._is_tied = True

    def prepare(self, memory: np.ndarray, bodies: Container[int], living: Any) -> list[Key]:
        """Make the constraints ready for a step. Returns the joints that have lost a body."""
        if not self._is_current:
            self.joints = dict(sorted(self.joints.items()))
        impulses = {}
        if memory.shape[1:] == (6,):
            keys = map(tuple, memory[:, :2].tolist())
            impulses = dict(zip(keys, memory[:, 2:].view(np.float64).tolist(), strict=True))
        orphans = []
        for key, held in self.joints.items():
            lacking = [each for each in held.ends if each and each not in bodies]
            if any(each not in living for each in lacking):
                orphans.append(key)
            elif lacking and not held.lacks_body:
                self._faults.append((key[0], _lack_of_body(held)))
            held.lacks_body = bool(lacking)
            self._prepare_one(held, impulses.get(key, _AT_REST))
        if not self._is_current:
            self._attached = [part[1] for held in self.joints.values() for part in held.parts]
            self._attached_bodies = {each for held in self.joints.values() for each in held.ends}
            for constraint in self._attached:
                lib.cpSpaceAddConstraint(self._space, constraint)
            self._is_current = True
        return orphans

    def finish(self, delta: float) -> tuple[np.ndarray, list[Key]]:
        """What `prepare` takes in the next step, and the joints that were overloaded."""
        keys, rows, overloaded = [], [], []
        for key, held in self.joints.items():
            if held.parts:
                row = _AT_REST[:]
                for recipe, _, impulse in held.parts:
                    row[recipe.slot : recipe.slot + len(impulse)] = impulse
                if math.hypot(row[0], row[1]) > held.joint.break_force * delta:
                    overloaded.append(key)
                elif math.isfinite(sum(row)):
                    keys.append(key)
                    rows.append(row)
            elif held.dormant:
                keys.append(key)
                rows.append(held.dormant)
        if not keys:
            return np.empty((0, 6), np.int64), overloaded
        return np.hstack([np.array(keys, np.int64), np.array(rows).view(np.int64)]), overloaded

    def _prepare_one(self, held: _JointState, impulses: list[float]) -> None:
        first = None if held.lacks_body else self._simulation.for_joint(held.ends[0])
        second = None if held.lacks_body else self._simulation.for_joint(held.ends[1])
        wanted, angle = None, 0.0
        if first and second and (first[2] or second[2]):
            wanted, angle = (first[0], second[0], first[3] or second[3]), second[1] - first[1]
        held.dormant = impulses if first and second and (first[4] or second[4]) else None
        if wanted != held.built_for:
            self.detach()
            held.built_for, held.parts = wanted, _built(held, *wanted) if wanted else []
        for recipe, constraint, impulse in held.parts:
            impulse[0 : len(impulse)] = impulses[recipe.slot : recipe.slot + len(impulse)]
            # A rotation does not count whole turns, so the nearest of the equal angles is meant.
            if recipe.kind == "GearJoint":
                phase = recipe.arguments[0]
                lib.cpGearJointSetPhase(constraint, phase + _whole_turns(angle - phase))
            elif recipe.kind == "RotaryLimitJoint":
                low, high = recipe.arguments
                turns = _whole_turns(angle - (low + high) / 2)
                lib.cpRotaryLimitJointSetMin(constraint, low + turns)
                lib.cpRotaryLimitJointSetMax(constraint, high + turns)


def _ties_of(held: _JointState) -> list[tuple[int, ...]]:
    """Each is a Tie of core/layout.pxd."""
    joint, (first, second) = held.joint, held.ends
    is_driven = isinstance(joint, HingeJoint) and bool(joint.motor_speed and joint.motor_torque)
    rest = zlib.crc32(repr(joint).encode()), joint.collide, is_driven, 1
    return [(one, other, *rest) for one, other in ((first, second), (second, first)) if one]


def _lack_of_body(held: _JointState) -> str:
    cause = f"Its {type(held.joint).__name__} names an entity that is no body"
    return f"{cause}. Give both ends a RigidBody"


def _whole_turns(angle: float) -> float:
    return round(angle / math.tau) * math.tau


def _built(
    held: _JointState, first: int, second: int, can_turn: bool
) -> list[tuple[ConstraintSpec, Any, Any]]:
    parts = []
    for recipe in held.recipes if can_turn else held.recipes[:1]:
        is_rod = recipe.kind == "PinJoint"  # It is the one that takes its length afterwards.
        arguments = recipe.arguments[:2] if is_rod else recipe.arguments
        constraint, impulse = new_constraint(recipe.kind, first, second, *arguments)
        if is_rod:
            lib.cpPinJointSetDist(constraint, recipe.arguments[2])
        lib.cpConstraintSetMaxForce(constraint, recipe.most_force)
        lib.cpConstraintSetCollideBodies(constraint, held.joint.collide)
        parts.append((recipe, constraint, impulse))
    return parts

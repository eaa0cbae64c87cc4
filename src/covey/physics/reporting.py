"""Raising an error for each bad value once, also across a restore or a load."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from covey import Entity, Name, Query, ResMut
from covey.physics.queries import Physics
from covey.physics.reading import error_for
from covey.plugin import Cloner, Rewindable, raise_first

Fault: TypeAlias = tuple[int, str]
"""An entity, and what is wrong with it."""

_PROBLEMS = {  # By Problem in core/layout.pxd.
    1: "Its position is NaN, or past 1e9. Mend its Transform, or that of an ancestor",
    2: "Its rotation is NaN, or all zeros. Mend its Transform, or that of an ancestor",
    3: "Its velocity is NaN, or past 1e9. Set it anew, and look for a huge force or a stiff spring",
    4: "Its RigidBody.mass is not from 1e-9 to 1e9. For one that nothing moves, use KINEMATIC",
    5: "Its RigidBody.force or torque is NaN or infinite. Set both anew",
    6: "Its RigidBody has a negative damping, or a NaN or infinite damping or gravity_scale",
    7: "Its CharacterController needs a max_slope from 0 to 1.55 radians, a step_height and a "
    "push_force of 0 or more, and a finite gravity_scale",
}


def report_physics_errors(physics: ResMut[Physics], names: Query[Name]) -> None:
    """Raise once for each new bad value. It is a system of its own, so that the others go on."""
    faults, problems = physics._mirror.faults, physics._mirror.simulation.problems
    causes = []
    if faults or problems:
        new = _standing(physics) - physics._reported
        physics._reported.difference_update(found := _unreported(physics))
        causes = [each for each in found if each in new]
        faults.clear()
        problems.clear()
    if physics._has_stepped:  # All that was still wrong has been found again.
        physics._reported.clear()
    if causes:
        errors: list[Exception] = [error_for(*each, names) for each in causes[:4]]
        if len(causes) > 4:
            more = ", ".join(repr(Entity(entity)) for entity, _ in causes[4:24])
            errors[0].add_note(f"It cannot use {len(causes) - 4} more either, such as {more}.")
        raise_first(errors)


class ReportedFaults(Rewindable):
    """After a restore or a load, only those bad values raise that had not raised by then."""

    def __init__(self, physics: Physics) -> None:
        self._physics = physics

    def __covey_clone__(self, cloner: Cloner) -> "ReportedFaults":
        """The clone's mirror is new, and finds all faults again."""
        twin = cloner.by_attributes(self)
        cloner.later(lambda _: twin.rewind(self.capture()))
        return twin

    def capture(self) -> set[Fault]:
        return _raised(self._physics)

    def rewind(self, captured: set[Fault] | None) -> None:
        physics = self._physics
        if _standing(physics):  # A mirror tells only of the faults that are new to it.
            physics._mirror = type(physics._mirror)()
        physics._reported, physics._has_stepped = set(captured or ()), False

    def to_save(self) -> Any:
        return sorted(self.capture()) or None

    def from_save(self, state: Any) -> None:
        import msgspec  # It is slow to import, and only loading needs it.

        self._physics._reported = msgspec.convert(state, set[Fault])


def renew_mirror(physics: Physics) -> None:
    """The new one is filled from the components, and raises no fault a second time."""
    physics._reported, physics._has_stepped, physics._epoch = _raised(physics), False, None
    physics._mirror = type(physics._mirror)()


def _raised(physics: Physics) -> set[Fault]:
    return physics._reported | _standing(physics).difference(_unreported(physics))


def _standing(physics: Physics) -> set[Fault]:
    mirror = physics._mirror
    return mirror.standing_faults().union(_described(mirror.simulation.standing_problems()))


def _unreported(physics: Physics) -> list[Fault]:
    return [*_described(physics._mirror.simulation.problems), *physics._mirror.faults]


def _described(problems: Iterable[tuple[int, int]]) -> list[Fault]:
    return [(entity, _PROBLEMS[code]) for entity, code in problems]

"""The plugin that adds the systems."""

from dataclasses import dataclass
from functools import partial
from typing import Final

from covey import App, ChildOf, FixedUpdate, PostUpdate, PreUpdate, SystemSet, chain
from covey.math import Vec2
from covey.physics.drawing import draw_physics
from covey.physics.following import follow_bodies
from covey.physics.queries import Physics
from covey.physics.reporting import ReportedFaults, report_physics_errors
from covey.physics.resources import GRAVITY, PhysicsMemory, PhysicsSettings
from covey.physics.stepping import follow_joints, note_frame, step_physics
from covey.plugin import EVERY_MODE
from covey.sprite import Gizmos
from covey.transform import Transform


class PhysicsSet:
    """The parts of a step in FixedUpdate, in their order."""

    PREPARE: Final = SystemSet("physics_prepare")
    """The simulation catches up with the components, so that queries see them."""
    MOVEMENT: Final = SystemSet("physics_movement")
    """For your systems that set velocities and forces."""
    STEP: Final = SystemSet("physics_step")
    """Everything moves."""
    CONTACTS: Final = SystemSet("physics_contacts")
    """For your systems that read this step's events and results."""


@dataclass(frozen=True)
class PhysicsPlugin:
    """Simulates bodies, joints and characters. Its arguments are the first PhysicsSettings."""

    gravity: Vec2 = GRAVITY
    iterations: int = 10
    debug_draw: bool = False

    is_unique = True

    def build(self, app: App) -> None:
        """Add the resources of physics, and the systems of each PhysicsSet."""
        from covey.physics.mirror import BodySync  # Only a game with physics needs pymunk.

        app.insert_resource(PhysicsSettings(self.gravity, self.iterations, self.debug_draw))
        physics = Physics(app.world, BodySync())
        app.insert_resource(PhysicsMemory()).insert_resource(physics)
        app.world.add_extension(ReportedFaults(physics))
        # Or early searches would see the middle of the last frame, which no snapshot or save has.
        app.on_frame_start(partial(app.world.run_system, follow_bodies))
        app.on_frame_start(partial(note_frame, physics))
        sets = PhysicsSet.PREPARE, PhysicsSet.MOVEMENT, PhysicsSet.STEP, PhysicsSet.CONTACTS
        app.configure_set(FixedUpdate, chain(*sets))
        app.add_systems(FixedUpdate, follow_bodies, in_set=PhysicsSet.PREPARE)
        app.add_systems(
            FixedUpdate,
            chain(follow_bodies, follow_joints, step_physics, report_physics_errors),
            in_set=PhysicsSet.STEP,
        )
        # Every frame and mode has this, so that queries work and no removal is missed.
        app.add_systems(
            PreUpdate,
            chain(follow_bodies, follow_joints, report_physics_errors),
            after_writers_of=(Transform, ChildOf),
            modes=EVERY_MODE,
        )
        app.add_systems(
            PostUpdate, draw_physics, any_order_with_writers_of=Gizmos, modes=EVERY_MODE
        )

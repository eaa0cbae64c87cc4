"""The system that keeps GlobalTransform up to date, and the plugin that adds it."""

from dataclasses import dataclass

from covey.app.app import App
from covey.ecs._core import Argument, Cursor, Query, Removed, Runner, symbols
from covey.ecs.entity import Entity
from covey.ecs.errors import ScheduleError
from covey.ecs.query_spec import Changed, Mut
from covey.ecs.records import ChildOf
from covey.ecs.system import SystemFunction
from covey.ecs.world import World
from covey.schedule.labels import PostUpdate
from covey.schedule.modes import EVERY_MODE
from covey.transform._propagation import link_kernel
from covey.transform.components import GlobalTransform, Transform

_KERNEL = link_kernel(symbols())


# The kernel knows these parameters by their positions, which core/sweep.pxd names.
def propagate_transforms(
    placed: Query[tuple[Transform, Mut[GlobalTransform]]],
    overwritten: Query[tuple[Transform, Mut[GlobalTransform]], Changed[GlobalTransform]],
    moved: Query[tuple[Transform, Mut[GlobalTransform]], Changed[Transform]],
    attached: Query[Entity, Changed[ChildOf]],
    detached: Removed[ChildOf],
    without_transform: Removed[Transform],
    without_global: Removed[GlobalTransform],
) -> None:
    """Compute the GlobalTransform of each entity that has moved, and of all below it.

    An ancestor that lacks either component is passed through, as if it were at its own parent.
    """
    raise ScheduleError(
        "propagate_transforms is native code, which can be neither called nor wrapped. "
        "Add TransformPlugin(), or write world.run_system(propagate_transforms)."
    )


def _bind(
    system: SystemFunction, world: World, cursor: Cursor, arguments: list[Argument]
) -> Runner:
    runner = system.interpreted(world, cursor, arguments)
    if system.function is propagate_transforms:
        runner.use_kernel(_KERNEL)
    return runner


vars(propagate_transforms)["__covey_backend__"] = _bind


@dataclass(frozen=True)
class TransformPlugin:
    """Runs `propagate_transforms` in PostUpdate, in every mode."""

    def build(self, app: App) -> None:
        app.add_systems(PostUpdate, propagate_transforms, modes=EVERY_MODE)

"""Systems whose signature is Python and whose body is a kernel that Cython built."""

from collections.abc import Callable
from typing import TypeVar

from covey.ecs._core import Argument, Cursor, Runner
from covey.ecs.errors import ScheduleError
from covey.ecs.system import SystemFunction
from covey.ecs.world import World

Function = TypeVar("Function", bound=Callable[..., None])


def native(kernel: int) -> Callable[[Function], Function]:
    """Run the C function at this address in place of the system's body."""

    def mark(function: Function) -> Function:
        def bind(
            system: SystemFunction, world: World, cursor: Cursor, arguments: list[Argument]
        ) -> Runner:
            runner = system.interpreted(world, cursor, arguments)
            if system.function is function:  # A wrapper has copied this mark, but is other code.
                runner.use_kernel(kernel)
            return runner

        vars(function)["__covey_backend__"] = bind
        return function

    return mark


def not_callable(name: str, plugin: str) -> ScheduleError:
    return ScheduleError(
        f"{name} is native code, which can be neither called nor wrapped. "
        f"Add {plugin}(), or write world.run_system({name})."
    )

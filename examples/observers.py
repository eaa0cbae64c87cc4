"""One mine sets off the next, all within a single call.

Output:
    first explodes
    second explodes
    mines left: 0
"""

from covey import Commands, Component, Entity, Name, OnRemove, Query, World


class Mine(Component):
    wired_to: Entity | None = None


def explode(event: OnRemove[Mine], mines: Query[tuple[Name, Mine]], commands: Commands) -> None:
    name, mine = mines[event.entity]
    print(name, "explodes")
    if mine.wired_to is not None:
        commands.despawn(mine.wired_to)


world = World()
world.observe(OnRemove[Mine], explode)
second = world.spawn(Name("second"), Mine())
first = world.spawn(Name("first"), Mine(wired_to=second))
world.despawn(first)
print("mines left:", len(world))

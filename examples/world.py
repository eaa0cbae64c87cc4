"""A World needs no App: spawn, change and despawn entities directly.

Output:
    Health(points=7)
    scout is poisoned
    False 1
"""

from covey import Component, Name, With, World


class Health(Component):
    points: int = 10


class Poisoned(Component, storage="sparse"): ...


world = World()
scout = world.spawn(Name("scout"), Health())
world.spawn(Name("guard"), Health(20))

world.get(scout, Health).points -= 3
print(world.get(scout, Health))

world.insert(scout, Poisoned())
for name in world.query(Name, where=With[Poisoned]):
    print(name, "is poisoned")

world.despawn(scout)
print(world.is_alive(scout), len(world))

"""A terrace at dusk, in 3D. Every mesh and image is made in code.

    covey demo scene3d

Drag to turn, use the wheel to zoom, and click on an exhibit. Read terrace.py and exhibits.py
first. Each file has a `plugin` that adds its entities and systems.
"""

from covey import App, DefaultPlugins, Name, World
from covey.demos.scene3d import exhibits, orrery, pool, reeds, spotlight, terrace
from covey.mesh import Mesh3D, MeshPlugin
from covey.window import WindowPlugin

__all__ = ["create_app", "summary"]


def create_app() -> App:
    app = App().add_plugins(DefaultPlugins(WindowPlugin("The terrace")), MeshPlugin())
    for part in (terrace, exhibits, pool, orrery, reeds, spotlight):
        app.add_plugins(part.plugin)
    return app


def summary(world: World) -> str:
    shown = [(each.mesh, each.material) for each in world.query(Mesh3D)]
    exhibit = world.resource(spotlight.Tour).exhibit
    return (
        f"shapes: {len(shown)}\nkinds: {len(set(shown))}\n"
        f"in the spotlight: {'nothing' if exhibit is None else world.get(exhibit, Name).value}"
    )

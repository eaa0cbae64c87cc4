"""A glTF model: it is spawned as named entities, animated, and given something to carry.

Output:
    the model has Post, Arm, Tip and can Raise, Lower
    Raise has ended, and the lantern is at a height of 3.0
    Lower has ended, and the lantern is at a height of 1.0
"""

import base64
import json
import math

import numpy as np

from covey import (
    App,
    ChildOf,
    Commands,
    DefaultPlugins,
    EventReader,
    Headless,
    Mut,
    Query,
    Res,
    Startup,
    Update,
    With,
)
from covey.assets import Assets, AssetServer, MemorySource
from covey.gltf import AnimationPlayer, ClipFinished, GltfPlugin, Model, ModelRoot, ModelSpawned
from covey.mesh import Camera3D, PointLight, cuboid
from covey.transform import GlobalTransform, Transform


def signal_gltf() -> str:
    """A railway signal. A game would export its models from Blender instead."""
    box, half = cuboid(), math.sqrt(0.5)
    level, up, down = [0, 0, 0, 1], [0, 0, half, half], [0, 0, -half, half]
    corners = box.positions[box.indices] + [0.5, 0, 0]
    arrays = [np.array(each, "<f4") for each in (corners, [0, 1], [level, up], [level, down])]
    uris = ["data:;base64," + base64.b64encode(each.tobytes()).decode() for each in arrays]
    turn = {"sampler": 0, "target": {"node": 1, "path": "rotation"}}
    document = {
        "asset": {"version": "2.0"},
        "nodes": [
            {"name": "Post", "translation": [0, 2, 0], "children": [1]},
            {"name": "Arm", "mesh": 0, "children": [2]},
            {"name": "Tip", "translation": [1, 0, 0]},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "animations": [
            {"name": name, "channels": [turn], "samplers": [{"input": 1, "output": output}]}
            for name, output in (("Raise", 2), ("Lower", 3))
        ],
        "accessors": [
            {"bufferView": at, "componentType": 5126, "count": len(arrays[at]), "type": shape}
            for at, shape in enumerate(["VEC3", "SCALAR", "VEC4", "VEC4"])
        ],
        "bufferViews": [{"buffer": at, "byteLength": arrays[at].nbytes} for at in range(4)],
        "buffers": [{"uri": uris[at], "byteLength": arrays[at].nbytes} for at in range(4)],
    }
    return json.dumps(document)


def set_up(commands: Commands) -> None:
    commands.spawn(Camera3D(), Transform(y=2, z=6))
    commands.spawn(ModelRoot(signal), AnimationPlayer("Raise", looping=False))


def hang_lantern(event: ModelSpawned, commands: Commands, models: Res[Assets[Model]]) -> None:
    commands.spawn(PointLight(), Transform(z=1), ChildOf(event.nodes["Tip"]))
    if (model := models.get(signal)) is not None:
        print("the model has", ", ".join(event.nodes.names), "and can", ", ".join(model.animations))


def lower(
    finished: EventReader[ClipFinished],
    players: Query[Mut[AnimationPlayer]],
    lanterns: Query[GlobalTransform, With[PointLight]],
) -> None:
    for event in finished:
        height = lanterns.single().y
        print(f"{event.animation} has ended, and the lantern is at a height of {height:.1f}")
        if event.animation == "Raise":
            players[event.entity].play("Lower", fade=0.5, looping=False)


app = App().add_plugins(DefaultPlugins(), GltfPlugin())
app.add_systems(Startup, set_up).add_systems(Update, lower)
app.insert_resource(Headless())  # Frames then wait for files.
app.world.observe(ModelSpawned, hang_lantern)
server = app.world.resource(AssetServer)  # A game would load "signal.glb" from its folder.
server.add_source("memory", MemorySource({"signal.gltf": signal_gltf()}))
signal = server.load("memory://signal.gltf", Model)

for _ in range(130):
    app.update(1 / 60)
app.close()

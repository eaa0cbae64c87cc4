"""Animating a crowd of skeletons, against NumPy sampling all of their channels at once."""

import base64
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.bodies import DELTA
from benchmarks.race import Contender, Scale, race
from benchmarks.table import Row, time_ratio
from covey import App, DefaultPlugins, Headless
from covey.assets import AssetServer, MemorySource
from covey.gltf import AnimationPlayer, GltfPlugin, ModelNodes, ModelRoot
from covey.transform import Transform

JOINTS = 24
TIMES = np.linspace(0, 2, 49, dtype=np.float32)


def against_numpy(scale: Scale) -> Iterator[Row]:
    count, frames = scale.entities(100, tiny=3), scale.repeats(50)
    random = np.random.default_rng(0)
    keys = np.cumsum(random.normal(0, 0.1, (JOINTS, len(TIMES), 4)), axis=1) + [0, 0, 0, 1]
    keys = (keys / np.linalg.norm(keys, axis=2, keepdims=True)).astype(np.float32)
    starts = random.uniform(0, 2, count)
    game, peer = _Game(keys, starts, frames), _Arrays(keys, starts, frames)
    contenders = [
        Contender("Covey", game.round, game.rotations),
        Contender("NumPy", peer.round, lambda: peer.rotations),
    ]
    ours, theirs = race(contenders, scale.repeats(12), drift=1e-6)
    work = f"A whole frame, undrawn, of {count} animated models of {JOINTS} joints"
    yield time_ratio(work, ours / frames, "NumPy, only sampling", theirs / frames, at_most=None)


class _Game:
    def __init__(self, keys: NDArray[Any], starts: NDArray[Any], frames: int) -> None:
        self._app = App(threads=1).add_plugins(DefaultPlugins(), GltfPlugin())
        world = self._app.insert_resource(Headless()).world
        server = world.resource(AssetServer)
        server.add_source("memory", MemorySource({"chain.gltf": _chain(keys)}))
        chain = ModelRoot(server.load("memory://chain.gltf"))
        self._roots = [world.spawn(chain, AnimationPlayer(time=each)) for each in starts]
        self._frames = frames
        self._app.update(DELTA)

    def round(self) -> None:
        for _ in range(self._frames):
            self._app.update(DELTA)

    def rotations(self) -> list[list[tuple[float, ...]]]:
        world = self._app.world
        models = [world.get(root, ModelNodes) for root in self._roots]
        return [
            [tuple(world.get(nodes[name], Transform).rotation) for name in nodes.names]
            for nodes in models
        ]


class _Arrays:
    def __init__(self, keys: NDArray[Any], starts: NDArray[Any], frames: int) -> None:
        self._keys = np.ascontiguousarray(keys.swapaxes(0, 1), np.float64)
        self._times, self._frames = starts, frames
        self.rotations = np.zeros(0)

    def round(self) -> None:
        for _ in range(self._frames):
            self._times = (self._times + DELTA) % 2
            key = np.searchsorted(TIMES, self._times, "right") - 1
            share = ((self._times - TIMES[key]) / (TIMES[key + 1] - TIMES[key]))[:, None]
            start, end = self._keys[key], self._keys[key + 1]
            cosine = np.einsum("mjq,mjq->mj", start, end)
            angle = np.arccos(np.minimum(np.abs(cosine), 1 - 1e-12))
            stays = np.sin((1 - share) * angle) / (sine := np.sin(angle))
            goes = np.copysign(np.sin(share * angle) / sine, cosine)
            self.rotations = start * stays[..., None] + end * goes[..., None]


def _chain(keys: NDArray[Any]) -> str:
    data = TIMES.tobytes() + keys.tobytes()
    common = {"bufferView": 0, "componentType": 5126, "count": len(TIMES)}
    offsets = range(TIMES.nbytes, len(data), keys[0].nbytes)
    joints = range(JOINTS)
    sway = {
        "channels": [{"sampler": at, "target": {"node": at, "path": "rotation"}} for at in joints],
        "samplers": [{"input": 0, "output": at + 1} for at in joints],
    }
    uri = "data:;base64," + base64.b64encode(data).decode()
    document = {
        "asset": {"version": "2.0"},
        "nodes": [{"translation": [0, 1, 0], "children": [*joints[at + 1 :][:1]]} for at in joints],
        "animations": [sway],
        "accessors": [
            {**common, "type": "SCALAR"},
            *({**common, "type": "VEC4", "byteOffset": each} for each in offsets),
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data), "uri": uri}],
    }
    return json.dumps(document)

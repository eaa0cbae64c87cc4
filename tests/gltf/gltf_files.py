"""Writing small glTF files, and a game that loads them."""

import base64
import copy
import io
import json
import math
import struct

import numpy as np
import PIL.Image

from covey import App, DefaultPlugins, Mode
from covey.assets import AssetPlugin, Assets, AssetServer, MemorySource
from covey.gltf import GltfPlugin, Model, ModelNodes, ModelRoot
from covey.mesh import Mesh
from covey.transform import Transform

CODES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
SHAPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
SQUARE = [[-1, -1, 0], [1, -1, 0], [-1, 1, 0], [1, 1, 0]]


def about_z(degrees):
    return [0, 0, math.sin(math.radians(degrees) / 2), math.cos(math.radians(degrees) / 2)]


def picture(pixels, kind="PNG", **options):
    file = io.BytesIO()
    PIL.Image.fromarray(np.asarray(pixels, np.uint8)).save(file, kind, **options)
    return file.getvalue()


class Gltf:
    def __init__(self):
        self.json, self.binary = {"asset": {"version": "2.0"}}, b""

    def add(self, kind, **element):
        self.json.setdefault(kind, []).append(element)
        return len(self.json[kind]) - 1

    def view(self, data, **more):
        start = len(self.binary)
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **more)

    def accessor(self, values, kind="f4", **more):
        array = np.array(values, kind).reshape(len(values), -1)
        described = {
            "componentType": CODES[kind],
            "count": len(array),
            "type": SHAPES[array.shape[1]],
        }
        return self.add("accessors", bufferView=self.view(array.tobytes()), **described, **more)

    def primitive(self, positions=TRIANGLE, **more):
        """Names in capitals are attributes."""
        attributes = {name: more.pop(name) for name in list(more) if name.isupper()}
        return {"attributes": {"POSITION": self.accessor(positions), **attributes}, **more}

    def mesh(self, *primitives, **more):
        return self.add("meshes", primitives=list(primitives) or [self.primitive()], **more)

    def node(self, name=None, **more):
        return self.add("nodes", **({"name": name} if name else {}), **more)

    def texture(self, data, **more):
        return self.add("textures", source=self.add("images", bufferView=self.view(data)), **more)

    def animation(self, name, *channels):
        """Each is a node, a path, the times, the values, and optionally the interpolation."""
        targets, samplers = [], []
        for node, path, times, values, *how in channels:
            targets.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
            curve = {"input": self.accessor(times), "output": self.accessor(values)}
            samplers.append(curve | ({"interpolation": how[0]} if how else {}))
        return self.add("animations", name=name, channels=targets, samplers=samplers)

    def document(self, **buffer):
        return {"buffers": [{"byteLength": len(self.binary), **buffer}], **copy.deepcopy(self.json)}

    def text(self, uri=None):
        embedded = "data:application/octet-stream;base64," + base64.b64encode(self.binary).decode()
        return json.dumps(self.document(uri=uri or embedded), ensure_ascii=False)

    def glb(self, document=None):
        text = json.dumps(self.document() if document is None else document).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def triangle():
    file = Gltf()
    file.node("Triangle", mesh=file.mesh())
    return file


def arm():
    """A strip from y = 0 to 2 whose top follows the elbow, which is at y = 1 and bends by 90°."""
    file = Gltf()
    points = [[x, y, 0] for y in (0, 1, 2) for x in (-0.25, 0.25)]
    strip = file.primitive(
        points,
        mode=5,
        JOINTS_0=file.accessor([[0, 0, 0, 0]] * 2 + [[1, 0, 0, 0]] * 4, "u1"),
        WEIGHTS_0=file.accessor([[1, 0, 0, 0]] * 6),
        targets=[{"POSITION": file.accessor([[0, 0, 1]] * 6)}],
        material=file.add("materials", extensions={"KHR_materials_unlit": {}}),
    )
    binds = np.array([np.identity(4)] * 2)
    binds[1, 3, 1] = -1  # The matrices are stored by columns.
    file.add("skins", joints=[1, 2], inverseBindMatrices=file.accessor(binds))
    file.node("Sleeve", mesh=file.mesh(strip), skin=0)
    file.node("Shoulder", children=[2])
    file.node("Elbow", translation=[0, 1, 0], children=[3])
    file.node("Hand", translation=[0, 1, 0])
    file.animation("Bend", (2, "rotation", [0, 1], [about_z(0), about_z(90)]))
    file.animation("Lift", (1, "translation", [0, 2], [[0, 0, 0], [0, 4, 0]]))
    file.animation("Swell", (0, "weights", [0, 1], [0, 1]))
    return file


class Game:
    """It draws nothing. Files in `files` have paths that start with `mem://`."""

    def __init__(self, folder=None, mode=Mode.PLAY):
        plugins = DefaultPlugins(AssetPlugin(folder, watch=False)), GltfPlugin()
        self.app = App(threads=1, mode=mode).add_plugins(*plugins)
        self.world, self.files = self.app.world, MemorySource()
        self.server = self.world.resource(AssetServer).add_source("mem", self.files)

    def step(self, frames=1, delta=0.25):
        for _ in range(frames):
            self.server.wait()
            self.app.update(delta)

    def load(self, file, name="model.glb"):
        self.files.write(name, file.glb() if isinstance(file, Gltf) else file)
        handle = self.server.load(f"mem://{name}", Model)
        self.step()
        return handle

    def error(self, file, name="model.glb"):
        return str(self.server.error(self.load(file, name)))

    def get(self, handle, kind=Model):
        assert self.server.error(handle) is None, self.server.error(handle)
        return self.world.resource(Assets[kind]).get(handle)

    def model(self, file, name="model.glb"):
        return self.get(self.load(file, name))

    def part(self, label, kind):
        return self.get(self.server.load(f"mem://model.glb#{label}"), kind)

    def mesh(self, file):
        self.model(file)
        return self.part("Mesh0", Mesh)

    def spawn(self, file, *components):
        self.get(handle := self.load(file))
        self.root = self.world.spawn(ModelRoot(handle), *components)
        self.step()
        return self.root

    def node(self, name, kind=Transform):
        return self.world.get(self.world.get(self.root, ModelNodes)[name], kind)

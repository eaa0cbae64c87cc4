"""A small 3D game whose frames tests read, and the geometry that says what those should hold."""

import math

import numpy as np

from covey import Color, Vec3
from covey.assets import Assets
from covey.mesh import (
    AmbientLight,
    Camera3D,
    Mesh,
    Mesh3D,
    MeshPlugin,
    StandardMaterial,
    ToneMapping,
)
from covey.mesh.drawing.renderer import MeshRenderer as Drawing
from covey.transform import Transform

from .canvas import WHITE, Canvas

CORNERS = np.array([(-1, 1, 0), (-1, -1, 0), (1, -1, 0), (1, 1, 0)]) / 2
UVS = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
TRIANGLES = [(0, 1, 2), (0, 2, 3)]


def quad(width=16, height=16, **arrays):
    """It faces +z."""
    return Mesh(CORNERS * (width, height, 1), TRIANGLES, **{"uvs": UVS, **arrays})


class Studio(Canvas):
    """There is no light. The camera looks down -z, and shows a unit as a pixel, with no curve."""

    def __init__(self, width=64, height=48):
        super().__init__(width, height)
        self.app.add_plugins(MeshPlugin())
        lens = Camera3D(orthographic=True, height=height, tone_mapping=ToneMapping.NONE)
        self.size, self.camera = (width, height), self.spawn(lens, z=100)
        self.ambient = self.world.spawn(AmbientLight(intensity=0, ground=WHITE))

    @property
    def lens(self):
        return self.world.get(self.camera, Camera3D)

    @property
    def stage(self):
        return self.drawing.world.resource(Drawing).view_states[self.camera]

    @property
    def instances(self):
        """How many the camera drew."""
        return sum(run[3] for run in self.stage.runs)

    def flood(self, intensity=1.0):
        """Light that is the same from all round."""
        self.world.get(self.ambient, AmbientLight).intensity = intensity

    def material(self, color=WHITE, **fields):
        return self.add(StandardMaterial(color, **fields))

    def value(self, material):
        return self.world.resource(Assets[StandardMaterial]).get(material)

    def show(self, mesh, material=None, *others, color=WHITE, **place):
        """By default it is unlit."""
        mesh = self.add(mesh) if isinstance(mesh, Mesh) else mesh
        material = material or self.material(unlit=True)
        return self.spawn(Mesh3D(mesh, material, color), *others, **place)

    def aim(self, entity, eye, at=(0, 0, 0)):
        self.world.insert(entity, Transform(Vec3(*eye)).looking_at(Vec3(*at)))

    def rays(self, eye, at, field_of_view=math.pi / 4):
        """Give the camera a perspective. Returns the direction through each pixel's middle."""
        self.aim(self.camera, eye, at)
        self.lens.orthographic, self.lens.field_of_view = False, field_of_view
        forward = unit(np.subtract(at, eye))
        right = unit(np.cross(forward, (0, 1, 0)))
        width, height = self.size
        rows, columns = np.indices((height, width))[..., np.newaxis] + 0.5
        step = 2 * math.tan(field_of_view / 2) / height
        up = np.cross(right, forward)
        return unit(forward + step * (right * (columns - width / 2) + up * (height / 2 - rows)))


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def grey(light):
    """The colour that is this much in linear light."""
    return Color(*[1.055 * light ** (1 / 2.4) - 0.055] * 3)


def reflected(normal, to_light, to_camera, albedo=1.0, metallic=0.0, roughness=0.5):
    """Appendix B of the glTF specification, times pi and the cosine."""
    normal, to_light, to_camera = map(unit, (normal, to_light, to_camera))
    half, alpha = unit(to_light + to_camera), roughness**2
    nl, nv, nh = (np.sum(normal * each, -1) for each in (to_light, to_camera, half))
    distribution = alpha**2 / (np.pi * (nh**2 * (alpha**2 - 1) + 1) ** 2)
    root_l, root_v = (np.sqrt(alpha**2 + (1 - alpha**2) * each**2) for each in (nl, nv))
    specular = distribution * 0.5 / (abs(nv) * root_l + abs(nl) * root_v)
    grazing = (1 - np.sum(to_camera * half, -1)) ** 5
    fresnel = 0.04 + 0.96 * grazing
    dielectric = (1 - fresnel) * albedo / np.pi + fresnel * specular
    metal = (albedo + (1 - albedo) * grazing) * specular
    return np.pi * np.maximum(nl, 0) * (dielectric * (1 - metallic) + metal * metallic)

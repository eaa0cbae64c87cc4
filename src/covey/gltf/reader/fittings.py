"""The cameras and the lights that nodes carry."""

import math

from covey import Component
from covey.gltf.reader import schema
from covey.gltf.reader.container import AGAIN
from covey.gltf.reader.file import File, pick
from covey.gltf.reader.materials import color_of
from covey.mesh import Camera3D, DirectionalLight, PointLight, SpotLight
from covey.render import Camera

WHITE_LUX = 683 * math.pi
"""What makes a matte white surface look white. Blender writes 683 lumens for each of its watts."""


def read_fittings(file: File, node: schema.Node, place: str) -> tuple[Component, ...]:
    document, found = file.document, list[Component]()
    if node.camera is not None:
        camera = pick(document.cameras, node.camera, "cameras", place)
        found += [_camera(camera, f"cameras[{node.camera}]"), Camera(active=False)]
    if (index := node.extensions.lighting.light) is not None:
        found.append(_light(pick(document.extensions.lighting.lights, index, "lights", place)))
    return tuple(found)


def _camera(given: schema.GltfCamera, place: str) -> Camera3D:
    if given.type == "perspective" and (lens := given.perspective):
        far = math.inf if lens.zfar is None else lens.zfar
        return Camera3D(field_of_view=lens.yfov, near=lens.znear, far=far)
    if given.type == "orthographic" and (box := given.orthographic):
        height = 2 * abs(box.ymag)
        return Camera3D(orthographic=True, height=height, near=box.znear, far=box.zfar)
    raise ValueError(f'{place} lacks its "{given.type}". {AGAIN}')


def _light(given: schema.Light) -> Component:
    color, intensity = color_of(given.color), given.intensity / WHITE_LUX
    if given.type == "directional":
        return DirectionalLight(color, intensity)
    if given.type == "point":
        return PointLight(color, intensity, given.range)
    outer = min(given.spot.outer_cone_angle, math.pi / 2)
    edge = max(0, 1 - given.spot.inner_cone_angle / outer) if outer else 0
    return SpotLight(color, intensity, given.range, spread=2 * outer, edge=edge)

"""Meshes and materials as values: what they work out, and what they refuse."""

import math

import numpy as np
import pytest

from covey import Color, Vec3
from covey.mesh import Mesh, MorphTarget, StandardMaterial, TextureMap, Topology

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def test_missing_normals_are_smooth_where_vertices_are_shared():
    roof = Mesh([(0, 1, 0), (0, 1, -1), (1, 0, 0), (-1, 0, 0)], [(0, 2, 1), (0, 1, 3)])
    slope = math.sqrt(0.5)
    expected = [(0, 1, 0), (0, 1, 0), (slope, slope, 0), (-slope, slope, 0)]
    np.testing.assert_allclose(roof.normals, expected, atol=1e-6)
    assert roof.bounds == (Vec3(-1, 0, -1), Vec3(1, 1, 0))
    assert Mesh(TRIANGLE, flat=True).normals is None


def test_a_mesh_keeps_a_copy_that_cannot_change():
    positions = np.array(TRIANGLE, np.float32)
    mesh = Mesh(positions)
    positions[:] = 9
    assert mesh.positions.tolist() == Mesh([Vec3(*row) for row in TRIANGLE]).positions.tolist()
    with pytest.raises(ValueError, match="read-only"):
        mesh.positions[0] = 1
    with pytest.raises(AttributeError, match="replace"):
        mesh.positions = positions


def test_the_four_heaviest_joints_count_and_add_up_to_one():
    mesh = Mesh(TRIANGLE, joints=[[5, 6, 7, 8, 9]] * 3, weights=[[1, 4, 2, 0.5, 3]] * 3)
    assert mesh.joints[0].tolist() == [6, 9, 7, 5]
    np.testing.assert_allclose(mesh.weights[0], [0.4, 0.3, 0.2, 0.1], 1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"positions": [(0, 0), (1, 0), (0, 1)]}, r"positions have the shape \(n, 3\).*\(3, 2\)"),
        ({"positions": [(0, 0, 0), (1, 0), (0, 1, 0)]}, "same length"),
        ({"positions": "cube.obj"}, "array of numbers"),
        ({"positions": TRIANGLE[:2]}, "take 3 vertices each, but it has 2"),
        ({"positions": [*TRIANGLE[:2], (0, math.nan, 0)]}, "finite, but row 2"),
        ({"indices": [0, 1, 3]}, "include 3, but it has 3 vertices"),
        ({"indices": [0, 1, -1]}, "include -1"),
        ({"indices": [0.0, 1.0, 2.0]}, "integers"),
        ({"indices": [(0, 1, 2, 0)] * 3}, r"shape \(3, 4\)"),
        ({"uvs": [(0, 0)]}, r"uvs have the shape \(3, 2\)"),
        ({"joints": [[0]] * 3}, "both joints and weights"),
        ({"morph_targets": [MorphTarget([(0, 0, 0)])]}, r"morph_targets\[0\].positions"),
        ({"morph_targets": [TRIANGLE]}, "MorphTarget"),
        ({"topology": Topology.LINES}, "lines take 2"),
        ({"topology": "lines"}, "Topology"),
    ],
)
def test_a_wrong_mesh_names_the_fault(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Mesh(**{"positions": TRIANGLE, **arguments})


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("color", (1, 0, 0), "Color"),
        ("color", Color(math.nan, 0, 0), "finite"),
        ("roughness", math.inf, "finite"),
        ("roughness", "high", "roughness"),
        ("color_map", "wood.png", "AssetServer.load"),
        ("alpha_mode", "BLEND", "AlphaMode"),
        ("metalness", 1.0, "has no 'metalness'. It has color, metallic"),
    ],
)
def test_a_wrong_value_leaves_a_material_as_it_was(name, value, message):
    material = StandardMaterial()
    with pytest.raises((ValueError, TypeError, AttributeError), match=message):
        setattr(material, name, value)
    assert repr(material) == repr(StandardMaterial())


def test_a_map_needs_a_handle():
    with pytest.raises(TypeError, match="handle of an image"):
        TextureMap(None)

"""Features are plugins on the public API, and tools have one way into the engine."""

import ast

import pytest

from . import boundaries


@pytest.mark.parametrize("package", boundaries.features())
def test_a_feature_uses_only_what_other_packages_export(package):
    assert boundaries.breaches(package) == []


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("from covey import World; from covey.plugin import Rewindable", []),
        ("from covey.ecs.world import World", ["covey.ecs.world.World"]),
        ("from covey.ecs import mistakes", ["covey.ecs.mistakes"]),
        ("def late(): import covey.ecs._core", ["covey.ecs._core"]),
        ("from covey.tween.plugin import anything", []),
        ("app._schedules; getattr(world, '_rewindables')", ["_schedules", "_rewindables"]),
        ("self._schedules = 1", []),
    ],
)
def test_the_check_finds_private_names(code, found):
    finders = boundaries.private_imports, boundaries.private_attributes
    assert [name for find in finders for _, name in find(ast.parse(code), "tween")] == found

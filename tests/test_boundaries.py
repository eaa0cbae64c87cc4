"""Features are plugins on the public API, and tools have one way into the engine."""

import ast

import pytest

from covey.tooling.attributes import USED_BY_TOOLS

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
        ("from covey.tooling.world import Table", ["covey.tooling.world.Table"]),
        ("app._schedules; getattr(world, '_rewindables')", ["_schedules", "_rewindables"]),
        ("self._schedules = 1", []),
    ],
)
def test_the_check_finds_private_names(code, found):
    finders = boundaries.private_imports, boundaries.private_attributes
    assert [name for find in finders for _, name in find(ast.parse(code), "tween")] == found


@pytest.mark.parametrize("package", sorted(boundaries.TOOLS))
def test_a_tool_goes_through_the_interface_and_declares_the_attributes_it_uses(package):
    assert boundaries.breaches(package) == []


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("from covey.tooling.world import Table; from covey.replay.reader import anything", []),
        ("from covey.ecs._core import Table", ["covey.ecs._core.Table"]),
        ("from covey.tooling.world import World", ["covey.tooling.world.World"]),
        ("app._schedules", []),
        ("class Mine(App):\n    def _wind_down(self): ...", ["_wind_down"]),
        ("app._exits; replace_until(end, app, '_wind_down', None)", ["_exits", "_wind_down"]),
    ],
)
def test_the_check_finds_a_tool_that_goes_around_the_interface(code, found):
    finders = boundaries.private_imports, boundaries.undeclared_attributes
    assert [name for find in finders for _, name in find(ast.parse(code), "editor")] == found


def test_each_declared_attribute_is_used_by_a_tool():
    used = {
        name
        for package in boundaries.TOOLS
        for tree in boundaries.trees_of(package).values()
        for _, name in (
            *boundaries.attributes_of_engine(tree, package),
            *boundaries.inherited_attributes(tree),
        )
    }
    assert boundaries.declared_attributes() - used == set()


def test_each_declared_attribute_is_defined_by_its_class():
    defined = {
        (cls, name)
        for cls in USED_BY_TOOLS
        for name in boundaries.defined_names(boundaries.engine_classes()[cls])
    }
    declared = {(cls, name) for cls, names in USED_BY_TOOLS.items() for name in names.split()}
    assert declared - defined == set()


def test_each_name_of_the_interface_is_imported_by_a_tool():
    imported = {
        (node.module, each.name)
        for tree in boundaries.trees_of(*boundaries.TOOLS).values()
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom)
        for each in node.names
    }
    offered = {
        (module, name)
        for module, names in boundaries.exports().items()
        if boundaries.package_of(module) == boundaries.INTERFACE_OF_TOOLS
        for name in names
    }
    assert offered - imported == {("covey.tooling.attributes", "USED_BY_TOOLS")}

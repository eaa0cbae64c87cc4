"""Notebooks and the REPL."""

import copy
import io
import linecache
import sys
import types
from xml.etree import ElementTree

import numpy as np
import PIL.Image
import pytest

from covey import (
    App,
    Changed,
    CompileError,
    Component,
    Entity,
    Name,
    Resource,
    ScheduleError,
    World,
    field,
)
from covey.render import Image


class Spot(Component):
    x: int = 0


class Load(Component, storage="sparse"):
    things: object = None


class Motto(Resource):
    text: str = field(default="<script>&")


def cells(shown):
    rows = ElementTree.fromstring(shown._repr_html_()).iter("tr")
    return [[cell.text for cell in row] for row in rows]


def test_a_big_world_prints_briefly():
    world = World()
    assert repr(world) == "<World of 0 entities>"
    world.spawn_batch(1_000_000, Spot())
    world.insert(Entity(1), *(type(Spot)(f"Tag{n}", (Component,), {})() for n in range(7)))
    assert repr(world) == (
        "<World of 1,000,000 entities: 1,000,000 Spot, 1 Tag0, 1 Tag1, 1 Tag2, 1 Tag3, 1 Tag4, "
        "and 2 more>"
    )
    lines = repr(world.query(Spot)).splitlines()
    assert (len(lines), lines[-1]) == (12, "  and 999,990 more")
    assert cells(world.query(Spot))[-1] == ["and 999,990 more"]
    assert repr(world.snapshot()).startswith("<Snapshot of 1,000,000 entities, ")


def test_tables_escape_their_values():
    world = World()
    world.spawn(Name("<b>"))
    world.insert_resource(Motto())
    assert cells(world) == [
        ["Component", "Entities", "Fields"],
        ["Name", "1", "value"],
        ["Resource", "Value"],
        ["Motto", "Motto(text='<script>&')"],
    ]
    assert cells(world.query(Entity, (Name, Spot | None))) == [
        ["Entity", "Name", "Spot"],
        ["Entity(1)", "Name(value='<b>')", "None"],
    ]


def test_printing_uses_up_no_change_and_makes_none():
    world = World()
    _, second = world.spawn(Spot()), world.spawn(Spot())
    changed = world.query(Spot, where=Changed[Spot])
    list(changed)
    world.get(second, Spot).x = 5
    repr(world.query(Spot))
    assert repr(changed).splitlines()[1:] == ["  Entity(2): Spot(x=5)"]
    assert cells(changed)[1:] == [["Entity(2)", "Spot(x=5)"]]
    assert [each.x for each in changed] == [5]
    world.despawn(second)


def test_a_reference_is_cut_short_and_its_copy_is_not():
    world = World()
    entity = world.spawn(Load({"z": list(range(100_000)), "a": "x" * 100_000}))
    reference = world.get(entity, Load)
    assert repr(reference).startswith("Load(things={'z': [0, 1, 2,")
    assert len(repr(reference)) < 600
    assert "99999" in repr(copy.copy(reference))


def test_an_app_says_where_it_is():
    with App() as app:
        assert repr(app) == "<App: not started, 0 entities, 0 systems>"
        app.update()
    assert repr(app) == "<App: frame 1, 0 entities, 0 systems, closed>"


def test_an_image_shows_as_a_png():
    pixels = np.arange(24, dtype=np.uint8).reshape(2, 3, 4)
    shown = PIL.Image.open(io.BytesIO(Image(pixels)._repr_png_()))
    assert (shown.format, np.asarray(shown).tolist()) == ("PNG", pixels.tolist())


@pytest.fixture
def cell(monkeypatch):
    """Runs code as IPython does: in a `__main__` with no file, and with its text in linecache."""
    main = types.ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", main)

    def run(*sources, keeps_source=True):
        for source in sources:
            name = f"<cell-{len(linecache.cache)}>" if keeps_source else "<stdin>"
            if keeps_source:
                entry = len(source), None, source.splitlines(keepends=True), name
                monkeypatch.setitem(linecache.cache, name, entry)
            exec(compile(source, name, "exec"), vars(main))
        return main

    run("from covey import *")
    return run


CLASS = "class Spot(Component):\n    x: int = 0\n"
SYSTEM = "def move(spots: Query[Mut[Spot]]):\n    for spot in spots:\n        spot.x += 1\n"
APP = "app = App(threads=1).add_systems(Update, move); e = app.world.spawn(Spot()); app.update()"


def test_running_all_cells_again_works(cell, caplog):
    cell(CLASS, SYSTEM, APP)
    main = cell(CLASS, "@compiled\n" + SYSTEM.replace("1", "2"), APP)
    assert main.app.world.get(main.e, main.Spot).x == 2
    assert not caplog.text


@pytest.mark.parametrize(
    "use", [APP, "app.world.query(Spot)", "app.world.spawn(Spot()); app.update(); app.update()"]
)
def test_mixing_two_versions_of_a_class_warns_once(cell, caplog, use):
    cell(CLASS, SYSTEM, APP, CLASS, use)
    assert caplog.text.count("Spot has been defined again") == 1


def test_an_edited_system_does_not_run_beside_the_old_one(cell):
    cell(CLASS, SYSTEM, APP, SYSTEM)
    with pytest.raises(ScheduleError, match="move has been defined again"):
        cell("app.add_systems(Update, move)")
    main = cell("app.update()")
    assert main.app.world.get(main.e, main.Spot).x == 2


def test_compiling_at_the_bare_prompt_says_why_not(cell):
    with pytest.raises(CompileError, match="bare Python prompt"):
        cell(CLASS, "@compiled\n" + SYSTEM, APP, keeps_source=False)

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from covey import ChildOf, Component, Entity, Name, Vec2, Vec3, World, field
from covey.scene import load, save
from covey.transform import Transform

from .scene_files import (
    TYPES,
    Aim,
    Enemy,
    Health,
    Patrol,
    Stunned,
    Waypoint,
    entries,
    label,
    loaded,
    named,
    outline,
    refusal,
    under,
    write,
)

SHIP = {"prefab": "parts/ship.json"}


@pytest.fixture
def file(tmp_path):
    write(
        tmp_path / "parts/gun.json",
        {**label("muzzle"), **under("gun"), "Aim": {"target": "gun"}},
        {**label("gun"), "Stunned": {}},
    )
    write(
        tmp_path / "parts/ship.json",
        {**label("hull"), "Enemy": {}, "Health": {"armour": 2}, "Transform": {"x": 1, "y": 2}},
        {"id": "gun", "prefab": "gun.json", **under("hull")},
        {
            **label("wing"),
            **under("hull"),
            "Patrol": {"route": [{"place": [0, 0], "guard": "gun/muzzle"}]},
        },
    )
    write(
        tmp_path / "parts/pair.json", label("left"), {**label("right"), "Aim": {"target": "left"}}
    )
    return tmp_path / "level.json"


def test_a_single_root_is_the_instance_and_takes_single_fields(file):
    world = loaded(write(file, {**SHIP, "Health": {"points": 7}, "Transform": {"y": 5}}))
    assert outline(world) == "hull(gun(muzzle) wing)"
    assert world.get(named(world, "hull"), Health) == Health(7, 2)
    assert world.get(named(world, "hull"), Transform).translation == Vec3(1, 5, 0)


def test_several_roots_become_children(file):
    world = loaded(write(file, {"prefab": "parts/pair.json", **label("both")}))
    assert outline(world) == "both(left right)"
    assert world.query(Aim).single().target == named(world, "left")
    assert entries(world, file) == [{"id": "both", "prefab": "parts/pair.json", **label("both")}]


def test_an_empty_prefab_gives_one_entity(file):
    write(file.with_name("nothing.json"))
    world = loaded(write(file, {"id": 1, "prefab": "nothing.json"}))
    assert len(world) == 1 and entries(world, file) == [{"id": 1, "prefab": "nothing.json"}]


def test_each_instance_has_its_own_references_and_objects(file):
    world = loaded(write(file, SHIP, SHIP))
    routes = []
    for patrol, link in world.query(Patrol, ChildOf):
        gun = world.children(link.parent)[0]
        assert [patrol.route[0].guard] == world.children(gun)
        assert world.get(patrol.route[0].guard, Aim).target == gun
        routes.append(patrol.route)
    assert routes[0] != routes[1]


def test_overrides_change_add_and_remove(file):
    overrides = {
        "gun/muzzle": {"Aim": {"target": "hero"}, "Health": {"points": 1}},
        "gun": {"Stunned": None},
        "wing": None,
    }
    hero = {**label("hero"), "Aim": {"target": "ship/gun/muzzle"}}
    world = loaded(write(file, {"id": "ship", **SHIP, "overrides": overrides}, hero))
    hero, muzzle = named(world, "hero"), named(world, "muzzle")
    assert outline(world) == "hull(gun(muzzle)) hero" and not world.query(Stunned)
    assert (world.get(hero, Aim).target, world.get(muzzle, Aim).target) == (muzzle, hero)
    assert world.get(muzzle, Health).points == 1


def test_a_removed_entity_takes_its_children_and_references_to_them_are_dead(file):
    world = loaded(write(file, {**SHIP, "overrides": {"gun": None}}))
    assert outline(world) == "hull(wing)"
    assert not world.is_alive(world.query(Patrol).single().route[0].guard)


def test_a_variant_has_the_ids_of_what_it_varies(file):
    write(file.with_name("boss.json"), {**SHIP, "Health": {"points": 99}})
    entry = {"id": 1, "prefab": "boss.json", "overrides": {"gun/muzzle": label("tip")}}
    world = loaded(write(file, entry))
    assert outline(world) == "hull(gun(tip) wing)"
    assert world.query(Health).single() == Health(99, 2)
    assert entries(world, file) == [entry]


def test_saving_writes_what_has_changed_in_an_instance(file):
    world = loaded(write(file, {"id": "ship", **SHIP}))
    assert entries(world, file) == [{"id": "ship", **SHIP}]
    hull, gun, muzzle = (named(world, name) for name in ("hull", "gun", "muzzle"))
    world.get(hull, Health).points = 3
    world.remove(gun, Stunned)
    world.despawn(named(world, "wing"))
    flag = world.spawn(Name("flag"), ChildOf(gun))
    world.insert(muzzle, Aim(flag), Health())
    overrides = {
        "gun/muzzle": {"Aim": {"target": "flag"}, "Health": {"points": 10, "armour": 0.0}},
        "gun": {"Stunned": None},
        "wing": None,
    }
    assert entries(world, file) == [
        {"id": "ship", **SHIP, "Health": {"points": 3}, "overrides": overrides},
        {"id": "flag", **label("flag"), **under("ship/gun")},
    ]


def test_a_later_change_to_the_prefab_is_not_undone_by_saving(file):
    world = loaded(write(file, {"prefab": "parts/gun.json"}))
    write(file.parent / "parts/gun.json", {**label("gun"), "Stunned": {"seconds": 5}})
    save(world, file)
    assert loaded(file).query(Stunned).single().seconds == 5


def test_the_prefabs_path_follows_the_file(file):
    world = loaded(write(file, SHIP))
    assert entries(world, file.parent / "a/b.json")[0]["prefab"] == "../parts/ship.json"
    assert loaded(file.parent / "a/b.json").checksum() == world.checksum()


def test_saving_over_a_prefab_of_an_instance_makes_no_cycle(file):
    world, gun = loaded(write(file, SHIP)), file.parent / "parts/gun.json"
    assert not any("prefab" in entry for entry in entries(world, gun))
    assert loaded(gun).checksum() == world.checksum()


def test_instances_outlast_a_restore(file):
    world = loaded(write(file, {"id": 1, **SHIP}))
    snapshot = world.snapshot()
    world.despawn(named(world, "hull"))
    world.restore(snapshot)
    assert entries(world, file) == [{"id": 1, **SHIP}]


def test_a_default_that_varies_is_pinned(file):
    class Seed(Component):
        value: int = field(default_factory=lambda: 4)

    write(file.with_name("seed.json"), {"Seed": {}})
    world = loaded(write(file, {"prefab": "seed.json"}), Seed)
    assert entries(world, file)[0]["Seed"] == {"value": 4}


def meaning(world):
    """All about each entity, with names for ids."""

    def name(entity):
        return entity and (world.get(entity, Name).value if world.is_alive(entity) else "dead")

    found = {}
    for entity in world.query(Entity):
        aim, patrol = world.try_get(entity, Aim), world.try_get(entity, Patrol)
        found[name(entity)] = (
            [repr(world.try_get(entity, cls)) for cls in (Health, Enemy, Stunned, Transform)],
            aim and [name(aim.target)],
            patrol and [name(each.guard) for each in patrol.route],
            list(map(name, world.children(entity))),
        )
    return found


def adopt(world, child, parent):
    if not world._hooks.links.is_within(parent, child):
        world.remove(child, ChildOf)
        world.insert(child, ChildOf(parent))


EDITS = [
    adopt,
    adopt,
    lambda world, a, b: world.despawn(a),
    lambda world, a, b: world.remove(a, ChildOf),
    lambda world, a, b: world.remove(a, Enemy),
    lambda world, a, b: world.remove(a, Health),
    lambda world, a, b: world.insert(a, Enemy()),
    lambda world, a, b: world.insert(a, Health(_hits=b % 2)),
    lambda world, a, b: world.insert(a, Aim(b)),
    lambda world, a, b: world.insert(a, Patrol([Waypoint(Vec2(), b)])),
    lambda world, a, b: world.spawn(ChildOf(a)),
]
picks = st.integers(0, 30)


@settings(max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.sampled_from(EDITS), picks, picks), max_size=8))
def test_any_edits_to_instances_are_saved(file, edits):
    top = {"id": "top", "Enemy": {}, "child_order": [2]}
    write(file.with_name("grunt.json"), top, {"id": 1, **under("top")}, {"id": 2, **under("top")})
    world = loaded(write(file, SHIP, {"prefab": "parts/pair.json"}, {"prefab": "grunt.json"}))
    for edit, a, b in edits:
        if living := sorted(world.query(Entity)):
            edit(world, living[a % len(living)], living[b % len(living)])
    for entity in list(world.query(Entity)):
        world.insert(entity, Name(str(entity)))
    save(world, file)
    first, other = file.read_bytes(), loaded(file)
    assert meaning(other) == meaning(world)
    save(other, file)
    assert file.read_bytes() == first


@pytest.mark.parametrize(
    ("entity", "message"),
    [
        ({"prefab": "parts/shp.json"}, "Line 5: Cannot read 'parts/shp.json'. No such file"),
        ({"prefab": "/parts/ship.json"}, "a path that is relative to this file"),
        ({"prefab": 3}, "a path that is relative to this file, not 3."),
        (
            {**SHIP, "overrides": {"gn": {}}},
            "parts/ship.json has no entity 'gn'. Did you mean 'gun",
        ),
        ({**SHIP, "overrides": {"gun/muzle": {}}}, "gun.json has no entity 'muzle'. Did you mean"),
        ({**SHIP, "overrides": {"hull": None}}, "'hull' is the instance itself."),
        ({**SHIP, "overrides": {"gun": []}}, "an object of components, or null"),
        ({**SHIP, "overrides": {"gun": {"id": 1}}}, "An override cannot have 'id'."),
        (
            {**SHIP, "id": "s", "overrides": {"gun": {"Stunned": {"seconds": "x"}}}},
            "Line 10, in Stunned.seconds of the entity 's/gun': It must be a number",
        ),
    ],
)
def test_a_mistake_in_an_instance(file, entity, message):
    assert message in refusal(write(file, entity))


def test_a_mistake_in_a_prefab_is_placed_there_even_if_it_is_overridden(file):
    write(file.parent / "parts/gun.json", {"Stunned": {"seconds": []}})
    found = refusal(write(file, {"prefab": "parts/gun.json", "Stunned": {"seconds": 1}}))
    assert found.startswith("Cannot load parts/gun.json, a prefab of level.json. Line 6, in Stun")


def test_a_cycle_shows_its_chain(file):
    write(file.parent / "parts/gun.json", {"prefab": "../level.json"})
    chain = "level.json -> parts/ship.json -> parts/gun.json -> level.json"
    assert chain in refusal(write(file, SHIP))


def tower(folder, height, width, *bottom):
    write(folder / "0.json", *bottom)
    for level in range(1, height + 1):
        top = write(folder / f"{level}.json", *[{"prefab": f"{level - 1}.json"}] * width)
    return top


def test_bombs_are_refused_before_they_are_expanded(tmp_path, monkeypatch):
    monkeypatch.setattr("covey.scene.documents.reader.Expander", None)
    assert "more than 1,000,000 entities" in refusal(tower(tmp_path, 12, 10, {}))
    assert "larger than 1,024 MiB" in refusal(tower(tmp_path, 5, 10, label("x" * 20_000)))
    assert "nested more than 32 deep" in refusal(tower(tmp_path, 33, 1, {}))


def test_the_deepest_nesting_loads(tmp_path):
    world = World()
    load(world, tower(tmp_path, 32, 1, label("deep")), TYPES)
    assert outline(world) == "deep"
    assert entries(world, tmp_path / "32.json")[0]["prefab"] == "31.json"

import json

import pytest
from numpy.testing import assert_allclose

from covey import ChildOf, Commands, Entity, Mode, Name, OnAdd
from covey.assets import Assets
from covey.gltf import AnimationPlayer, Model, ModelNodes, ModelRoot, ModelSpawned
from covey.mesh import Mesh, Mesh3D, MorphWeights, Skin
from covey.render import Image, InheritedVisibility, Visibility
from covey.scene import SceneRoot, load, save
from covey.transform import GlobalTransform, Transform

from .gltf_files import Game, Gltf, arm, picture, triangle


def names(world):
    return sorted(str(name) for name in world.query(Name))


ARM = ["Elbow", "Hand", "Shoulder", "Sleeve"]


@pytest.mark.parametrize("mode", [Mode.EDIT, Mode.PREVIEW, Mode.PLAY])
def test_a_model_is_a_hierarchy_of_named_entities_in_every_mode(mode):
    game = Game(mode=mode)
    with game.app:
        root = game.spawn(arm(), Transform(x=5))
        nodes, world = game.world.get(root, ModelNodes), game.world
        assert nodes.names == ("Sleeve", "Shoulder", "Elbow", "Hand")
        assert world.children(root) == [nodes["Sleeve"], nodes["Shoulder"]]
        assert tuple(game.node("Hand", GlobalTransform).translation) == (5, 2, 0)
        assert game.node("Sleeve", Skin).joints == (nodes["Shoulder"], nodes["Elbow"])
        assert game.app.ambiguities() == []
        world.despawn(root)
        assert len(world) == 0


def test_a_missing_name_says_why(game):
    root = game.world.spawn(ModelRoot(game.load(arm())))
    nodes = game.world.get(root, ModelNodes)
    assert nodes.get("Hand") is None
    with pytest.raises(LookupError, match="has not been spawned yet"):
        nodes["Hand"]
    game.step()
    assert "Hand" in nodes
    with pytest.raises(LookupError, match=r"no node 'hand'\. Did you mean 'Hand'"):
        nodes["hand"]


def test_an_observer_can_attach_things_and_spawn_models(game):
    sword = game.load(triangle(), "sword.glb")

    def arm_it(event: ModelSpawned, commands: Commands) -> None:
        if "Hand" in event.nodes:
            commands.spawn(ModelRoot(sword), ChildOf(event.nodes["Hand"]))

    game.world.observe(ModelSpawned, arm_it)
    game.spawn(arm())
    places = {str(n): at.y for n, at in game.world.query(Name, GlobalTransform)}
    assert places["Triangle"] == 2


def test_an_observer_that_raises_or_despawns_leaves_the_rest_whole(game):
    def meddle(event: OnAdd[Name]) -> None:
        if (name := str(game.world.get(event.entity, Name))) == "Sleeve":
            raise ZeroDivisionError
        if name == "Elbow":
            game.world.despawn(event.entity)

    game.world.observe(OnAdd[Name], meddle)
    with pytest.raises(ZeroDivisionError):
        game.spawn(arm(), AnimationPlayer())
    game.step(2)
    assert names(game.world) == ["Shoulder", "Sleeve"]


def test_several_primitives_are_children_and_names_are_unique(game):
    file = Gltf()
    glass = file.primitive(material=file.add("materials", name="Glass"))
    file.node("Car", mesh=file.mesh(glass, file.primitive()))
    for name in ("Wheel", "Wheel", "Wheel.001", None):
        file.node(name)
    game.spawn(file)
    wheels = ["Wheel", "Wheel.001", "Wheel.002"]
    assert names(game.world) == ["Car", "Car/Glass", "Car/Primitive1", "Node4", *wheels]
    drawn = game.node("Car/Primitive1", Mesh3D)
    assert drawn.mesh.path == "mem://model.glb#Mesh0/Primitive1"
    assert drawn.material.path == "mem://model.glb#DefaultMaterial"


@pytest.mark.parametrize(
    "axes",
    [
        [[0, 2, 0], [-3, 0, 0], [0, 0, 4]],
        [[1, 0, 0], [0, -2, 0], [0, 0, 1]],
        [[0, 0, -1], [0, -1, 0], [-1, 0, 0]],
        [[0, 1, 0], [0, 0, 0], [1, 0, 0]],
    ],
    ids=["turned", "mirrored", "half a turn", "flat"],
)
def test_a_matrix_becomes_a_transform(game, axes):
    file = Gltf()
    file.node("Box", matrix=[*axes[0], 0, *axes[1], 0, *axes[2], 0, 7, 8, 9, 1])
    game.spawn(file)
    at = game.node("Box", GlobalTransform)
    found = [*map(tuple, (at.x_axis, at.y_axis, at.z_axis, at.translation))]
    assert_allclose(found, [*axes, [7, 8, 9]], atol=1e-6)


def test_a_long_chain_needs_no_recursion(game):
    file = Gltf()
    for index in range(3000):
        file.node(translation=[1, 0, 0], children=[index + 1])
    file.node("End", mesh=file.mesh())
    game.spawn(file)
    assert game.node("End", GlobalTransform).x == game.model(file).bounds[0].x == 3000


def test_scenes_are_parts_and_bring_their_joints(game):
    file = arm()
    file.add("scenes", name="Skin", nodes=[0])
    file.json["scene"] = file.add("scenes", nodes=[file.node("Other")])
    root = game.spawn(file)
    assert (names(game.world), game.model(file).scenes) == (["Other"], ("Skin", "Scene1"))
    game.world.get(root, ModelRoot).model = game.server.load("mem://model.glb#Scene0", Model)
    game.step()
    assert names(game.world) == ARM


def test_hiding_the_root_hides_the_meshes(game):
    game.spawn(arm(), Visibility(False))
    assert not game.node("Sleeve", InheritedVisibility).visible


def test_no_model_and_no_root_leave_no_entities(game):
    root = game.spawn(arm())
    handle = game.world.get(root, ModelRoot).model
    for change, expected in [
        (lambda: game.world.insert(root, ModelRoot()), []),
        (lambda: game.world.insert(root, ModelRoot(handle)), ARM),
        (lambda: game.world.remove(root, ModelRoot), []),
    ]:
        change()
        game.step()
        assert names(game.world) == expected


def test_a_reload_respawns_and_keeps_playing_and_a_bad_one_changes_nothing(game):
    file = arm()
    game.spawn(file, AnimationPlayer("Lift", time=1, paused=True))
    file.json["nodes"][3]["name"] = "Claw"
    file.json["animations"].reverse()
    del file.json["animations"][0]
    for data in (file.glb(), b"junk"):
        game.load(data)
        assert names(game.world) == ["Claw", "Elbow", "Shoulder", "Sleeve"]
        assert game.node("Claw", GlobalTransform).y == 4


def test_it_follows_its_buffer_and_its_texture(game):
    file = triangle()
    file.add("textures", source=file.add("images", uri="skin.png"))
    file.add("materials", emissiveTexture={"index": 0})
    game.files.write("a.bin", file.binary)
    game.files.write("skin.png", picture([[10]]))
    root = game.spawn(file.text("a.bin"))
    before = game.world.children(root)
    game.files.write("skin.png", picture([[20]]))
    game.step()
    assert (game.part("Image0", Image).pixels[0, 0, 0], game.world.children(root)) == (20, before)
    game.files.write("a.bin", bytes(len(file.binary)))
    game.step()
    assert not game.part("Mesh0", Mesh).positions.any()


def test_an_unused_model_is_freed(game):
    # Any app that still holds a handle of the same path would keep it.
    root = game.world.spawn(ModelRoot(game.load(arm(), "unused.glb")), AnimationPlayer())
    game.step()
    game.world.despawn(root)
    assert len(game.world.resource(Assets[Model])) == 1
    game.step(185, 0.001)
    assert len(game.world.resource(Assets[Model])) == 0


def test_a_json_scene_has_only_the_root(game, tmp_path):
    game.spawn(arm(), AnimationPlayer("Lift"))
    save(game.world, tmp_path / "a.json")
    (entity,) = json.loads((tmp_path / "a.json").read_text())["entities"]
    assert set(entity) - {"id"} == {"ModelRoot", "AnimationPlayer", "Transform", "Visibility"}
    game.world.despawn(game.root)
    game.world.spawn(SceneRoot(game.server.load("a.json")))
    game.step()
    assert names(game.world) == ARM


def fading(game):
    """In a fade that has interrupted another."""
    player = game.world.get(game.spawn(arm(), AnimationPlayer("Swell")), AnimationPlayer)
    for name in ("Bend", "Lift"):
        game.step()
        player.play(name, fade=2)
        game.step(2)


def checksums(game):
    return [game.step() or game.world.checksum() for _ in range(10)]


def test_a_snapshot_rewinds_a_fade(game):
    fading(game)
    saved = game.world.snapshot()
    first = checksums(game)
    game.world.restore(saved)
    assert checksums(game) == first


def test_a_save_resumes_in_another_app(game, tmp_path):
    fading(game)
    save(game.world, tmp_path / "a.covey")
    other = Game()
    with other.app:
        other.files.write("model.glb", arm().glb())
        load(other.world, tmp_path / "a.covey", replace=True)
        assert checksums(other) == checksums(game)


def test_a_save_of_an_older_model_gets_the_new_one(game, tmp_path):
    fading(game)
    save(game.world, tmp_path / "a.covey")
    game.load(triangle())
    load(game.world, tmp_path / "a.covey", replace=True)
    game.step()
    assert names(game.world) == ["Triangle"]


def test_a_save_that_is_added_animates_its_own_entities(game, tmp_path):
    game.spawn(arm(), AnimationPlayer("Swell"))
    save(game.world, tmp_path / "a.covey")
    load(game.world, tmp_path / "a.covey")
    game.world.get(game.root, AnimationPlayer).paused = True
    game.step()
    roots = [entity for entity, _ in game.world.query(Entity, ModelRoot)]
    sleeves = [game.world.get(root, ModelNodes)["Sleeve"] for root in roots]
    assert [game.world.get(each, MorphWeights).weights for each in sleeves] == [(0,), (0.25,)]

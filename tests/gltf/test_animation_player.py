"""A frame here lasts a quarter of a second."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from covey import Changed, ChildOf, EventReader, Last, LateUpdate, Mut, Name, Query
from covey.gltf import AnimationPlayer, ClipFinished, ModelNodes, ModelRoot
from covey.mesh import MorphWeights
from covey.transform import GlobalTransform, Transform

from .gltf_files import Gltf, about_z, arm


def start(game, file, *arguments, **options):
    root = game.spawn(file, AnimationPlayer(*arguments, **options))
    return game.world.get(root, AnimationPlayer)


def one_channel(path, *curve):
    file = Gltf()
    file.animation("Move", (file.node("Box"), path, *curve))
    return file


def slides():
    """`A` takes x from 0 to 4 in 4 seconds, `B` holds it at 10, `C` at -20; `Up` holds a scale."""
    file = one_channel("translation", [0, 4], [[0, 0, 0], [4, 0, 0]])
    file.json["animations"][0]["name"] = "A"
    file.json["nodes"][0]["translation"] = [100, 0, 0]
    file.animation("B", (0, "translation", [1], [[10, 0, 0]]))
    file.animation("C", (0, "translation", [1], [[-20, 0, 0]]))
    file.animation("Up", (0, "scale", [1], [[1, 3, 1]]))
    return file


def xs(game, frames):
    return [game.step() or game.node("Box").x for _ in range(frames)]


def seek(game, player, time, node="Box", kind=Transform):
    player.paused, player.time = True, time
    game.step()
    return game.node(node, kind)


def test_joints_are_where_geometry_puts_them_in_the_same_frame(game):
    start(game, arm(), "Bend")
    for degrees in (0, 22.5, 45, 67.5, 0, 22.5):
        angle = math.radians(degrees)
        hand = game.node("Hand", GlobalTransform).translation
        assert_allclose(tuple(hand), [-math.sin(angle), 1 + math.cos(angle), 0], atol=1e-6)
        game.step()


@pytest.mark.parametrize(
    ("how", "expected"), [("STEP", [2, 2, 2, 6, 6, 0]), ("LINEAR", [2, 2, 4, 6, 1.5, 0])]
)
def test_step_and_linear(game, how, expected):
    file = one_channel("translation", [0.5, 0.7, 2.7], [[2, 0, 0], [6, 0, 0], [0, 0, 0]], how)
    player = start(game, file, looping=False)
    found = [seek(game, player, time).x for time in (0, 0.5, 0.6, 0.7, 2.2, 9)]
    assert found == pytest.approx(expected, abs=1e-5)


def test_a_cubic_spline_gives_back_a_cubic(game):
    """x is t**3, whose slope is 3 * t**2. The two slopes at the ends are never used."""
    keys = [[99, 1, 3], [27, 27, 27], [48, 64, 99]]
    player = start(
        game,
        one_channel("scale", [1, 3, 4], [[x, 1, 1] for key in keys for x in key], "CUBICSPLINE"),
    )
    for time in (1, 1.3, 2.5, 3, 3.9, 4):
        assert seek(game, player, time).scale.x == pytest.approx(time**3)
    assert seek(game, player, 0.5).scale.x == 1


def test_a_cubic_rotation_is_normalised(game):
    still = [0, 0, 0, 0]
    keys = [still, about_z(0), still, still, about_z(90), still]
    player = start(game, one_channel("rotation", [0, 1], keys, "CUBICSPLINE"))
    assert_allclose(tuple(seek(game, player, 0.5).rotation), about_z(45), atol=1e-6)


def test_rotation_is_even_and_takes_the_short_way(game):
    player = start(game, one_channel("rotation", [0, 1], [about_z(0), about_z(200)]))
    assert_allclose(tuple(seek(game, player, 0.25).rotation), about_z(-40), atol=1e-6)


def test_weights_reach_every_primitive_and_fade_back_to_rest(lazy_mode, game):
    file = Gltf()
    targets = [{"POSITION": file.accessor([[0, 0, 1]] * 3)}] * 2
    mesh = file.mesh(*[file.primitive(targets=targets)] * 2, weights=[0.25, 0])
    file.animation("Smile", (file.node("Face", mesh=mesh), "weights", [0, 1], [0, 1, 1, 0]))
    player = start(game, file)
    for name in ("Face/Primitive0", "Face/Primitive1"):
        assert seek(game, player, 0.75, name, MorphWeights).weights == (0.75, 0.25)
    player.speed = 0
    game.step()
    player.play(None, fade=0.5)
    found = [game.step() or game.node(name, MorphWeights).weights for _ in range(2)]
    assert found == [(0.5, 0.125), (0.25, 0)]


@pytest.mark.parametrize(
    ("speed", "looping", "expected"),
    [
        (6, True, [0, 1.5, 3, 0.5, 2]),
        (-6, True, [4, 2.5, 1, 3.5, 2]),
        (6, False, [0, 1.5, 3, 4, 4]),
        (-6, False, [4, 2.5, 1, 0, 0]),
        (38, True, [0, 1.5, 3, 0.5, 2]),
        (math.nan, True, [0] * 5),
        (math.inf, True, [0] * 5),
    ],
)
def test_speed_and_looping(game, speed, looping, expected):
    start(game, slides(), speed=speed, looping=looping)
    assert [game.node("Box").x, *xs(game, 4)] == expected


def test_it_finishes_once_on_the_very_frame_and_can_play_again(game):
    heard = []

    def listen(events: EventReader[ClipFinished]) -> None:
        heard.extend((each.entity, each.animation) for each in events)

    game.app.add_systems(Last, listen)
    player = start(game, one_channel("scale", [0.1], [[1, 1, 1]]), looping=False)
    for times in (1, 2):
        game.step(5, 1 / 60)
        assert not player.done
        game.step(1, 1 / 60)
        assert player.done
        game.step(3)
        assert heard == [(game.root, "Move")] * times
        player.play(0, looping=False)
        game.step()


def test_playing_what_plays_changes_nothing_but_restart_does(game):
    player = start(game, slides(), "A")
    game.step()
    player.play("A")
    assert xs(game, 1) == [0.5]
    player.restart()
    assert xs(game, 2) == [0, 0.25]


def test_a_cross_fade_blends_two_clips_that_both_run(game):
    player = start(game, slides(), "A")
    player.play("B", fade=1)
    mixed = [0.75 * 0.25 + 2.5, 0.5 * 0.5 + 5, 0.25 * 0.75 + 7.5]
    assert xs(game, 5) == [*mixed, 10, 10]
    player.play("C")
    assert xs(game, 1) == [-20]


def test_an_interrupted_fade_goes_on_from_the_pose_that_it_had(lazy_mode, game):
    player = start(game, slides(), "B", fade=1)
    player.animation = "C"
    assert xs(game, 2) == [2.5, -5]
    player.animation = "B"
    assert xs(game, 2) == [-1.25, 2.5]
    player.paused = True
    assert xs(game, 1) == [2.5]
    player.play("C", fade=0.5)
    assert xs(game, 3) == [-8.75, -20, -20]


def test_rotations_fade_evenly(game):
    file = one_channel("rotation", [1], [about_z(0)])
    file.animation("Turned", (0, "rotation", [1], [about_z(160)]))
    start(game, file).play("Turned", fade=1)
    game.step()
    assert_allclose(tuple(game.node("Box").rotation), about_z(40), atol=1e-6)


def test_assigning_an_animation_starts_it_unless_a_time_comes_with_it(game):
    player = start(game, slides(), "B")
    game.step(2)
    player.animation = "A"
    assert xs(game, 1) == [0]
    player.play("B")
    game.step()
    player.animation, player.time = "A", 3
    assert xs(game, 1) == [3]


def test_what_a_clip_does_not_move_returns_to_rest_and_is_then_the_games(game):
    start(game, slides(), "B").play("Up", fade=0.5)
    assert (xs(game, 1), game.node("Box").scale.y) == ([55], 2)
    assert (xs(game, 1), game.node("Box").scale.y) == ([100], 3)
    game.node("Box").x = 7
    assert xs(game, 2) == [7, 7]


def test_a_paused_player_changes_no_transform(game):
    counts = []

    def count(moved: Query[Name, Changed[Transform]]) -> None:
        counts.append(len(moved))

    game.app.add_systems(Last, count)
    player = start(game, arm(), "Bend")
    game.step()
    player.paused = True
    game.step()
    assert counts[-2:] == [1, 0]


def test_late_update_can_adjust_the_pose(game):
    def nudge(nodes: Query[tuple[Name, Mut[Transform]]]) -> None:
        for _, transform in nodes:
            transform.x += 1

    game.app.add_systems(LateUpdate, nudge)
    start(game, slides(), "B")
    assert xs(game, 2) == [11, 11]
    assert game.app.ambiguities() == []


def test_an_unknown_animation_is_logged_once_and_rests(lazy_mode, game, caplog):
    start(game, slides(), "B").play("Upp")
    assert xs(game, 2) == [100, 100]
    assert caplog.messages == [
        "'mem://model.glb' has no animation 'Upp'. Did you mean 'Up'? It has 'A', 'B', 'C', 'Up'."
    ]


def test_each_player_moves_its_own_model(game):
    handle, world = game.load(slides()), game.world
    world.spawn(ModelRoot(game.load(arm(), "arm.glb")), AnimationPlayer("Bend"))
    extras = [(Name("odd"),) if speed % 2 else () for speed in range(6)]
    roots = [world.spawn(ModelRoot(handle), AnimationPlayer("A", n), extras[n]) for n in range(6)]
    game.step(2)
    boxes = [world.get(root, ModelNodes)["Box"] for root in roots]
    world.remove(boxes[1], ChildOf)
    world.despawn(roots[1])
    world.remove(roots[2], AnimationPlayer)
    game.step()
    assert [world.get(box, Transform).x for box in boxes] == [0, 0.25, 0.5, 1.5, 2, 2.5]


def test_simple_skin_has_the_poses_of_its_tutorial(game, samples):
    handle = game.server.load(samples / "gltf/SimpleSkin/SimpleSkin.gltf")
    game.root = game.world.spawn(ModelRoot(handle), AnimationPlayer())
    player = game.world.get(game.root, AnimationPlayer)
    for time, degrees in [(0, 0), (0.25, 22.5), (0.5, 45), (1.25, 90), (2.75, 0), (4, -90)]:
        axis = seek(game, player, time, "Node2", GlobalTransform).x_axis
        assert np.degrees(np.arctan2(axis.y, axis.x)) == pytest.approx(degrees, abs=0.1)

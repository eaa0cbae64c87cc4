import json

import numpy as np
import PIL.Image
import pytest

from covey import App
from covey.assets import AssetPlugin, Assets, AssetServer, FolderSource, LoadState
from covey.render.image import Image
from covey.render.image_loader import ImageLoader
from covey.sprite.animation import add_animation
from covey.sprite.sheet import Frame, SpriteSheet


class Game:
    def __init__(self, folder):
        self.folder = folder
        self.app = App().add_plugins(AssetPlugin(folder, watch=False))
        add_animation(self.app)
        self.server = self.app.world.resource(AssetServer).add_loader(ImageLoader())
        self.sheets = self.app.world.resource(Assets[SpriteSheet])
        self.images = self.app.world.resource(Assets[Image])
        self.write("hero.png", Image.blank(16, 16))

    def write(self, name, content):
        file = self.folder / name
        file.parent.mkdir(exist_ok=True)
        if isinstance(content, Image):
            content.save(file)
        else:
            file.write_bytes(
                content if isinstance(content, bytes) else json.dumps(content).encode()
            )

    def load(self, path, kind=None):
        handle = self.server.load(path, kind)
        self.server.wait()
        self.app.update(0)
        return handle

    def sheet(self, path="hero.json", content=None):
        if content is not None:
            self.write(path.partition("#")[0], content)
        handle = self.load(path)
        assert self.server.error(handle) is None
        return self.sheets.get(handle)

    def xs(self, path="hero.json", content=None):
        return [frame.x for frame in self.sheet(path, content).frames]

    def problem(self, content, path="hero.json"):
        self.write("hero.json", content)
        handle = self.load(path)
        assert self.server.state(handle) is LoadState.FAILED
        assert str(self.server.error(handle)).startswith(f"Cannot load '{path}'. ")
        return str(self.server.error(handle))

    def picture(self, frame):
        """Upright and untrimmed."""
        stored = self.images.get(frame.image).pixels[frame.y :, frame.x :]
        if frame.rotated:
            stored = np.rot90(stored[: frame.width, : frame.height])
        whole, (x, y) = np.zeros((*frame.size[::-1], 4), np.uint8), frame.offset
        whole[y : y + frame.height, x : x + frame.width] = stored[: frame.height, : frame.width]
        return whole


@pytest.fixture
def game(tmp_path):
    game = Game(tmp_path)
    yield game
    game.app.close()


def cell(x, **more):
    return {"frame": {"x": x, "y": 0, "w": 1, "h": 2}, **more}


def strip(count=4, **meta):
    """Each frame's x is its number."""
    frames = {f"hero {number}": cell(number) for number in range(count)}
    return {"frames": frames, "meta": {"image": "hero.png", **meta}}


def tag(name, first, last, **more):
    return {"name": name, "from": first, "to": last, **more}


@pytest.mark.parametrize("form", ["hash", "array", "textures"])
def test_every_field_of_a_frame_is_read(game, form):
    entry = {
        "frame": {"x": 1, "y": 2, "w": 3, "h": 15},
        "rotated": True,
        "trimmed": True,
        "spriteSourceSize": {"x": 5, "y": 6, "w": 3, "h": 15},
        "sourceSize": {"w": 20, "h": 30},
        "pivot": {"x": 0.25, "y": 1},
        "duration": 250,
    }
    meta = {"image": "hero.png", "size": {"w": 16, "h": 16}, "scale": "2"}
    listed = [{"filename": "a", **entry}]
    forms = {
        "hash": {"frames": {"a": entry}, "meta": meta},
        "array": {"frames": listed, "meta": meta},
        "textures": {"textures": [{"frames": listed, **meta}], "meta": {}},
    }
    sheet = game.sheet("atlas.json", forms[form])
    image, trim = game.server.load("hero.png"), {"offset": (5, 6), "size": (20, 30)}
    frame = Frame(image, 1, 2, 3, 15, rotated=True, **trim, pivot=(0.25, 1), seconds=0.25, name="a")
    assert (sheet.frames, sheet.scale) == ((frame,), 2)
    assert image in game.images
    assert (game.sheet("atlas.json#a").frames, game.sheet("atlas.json#a").scale) == ((frame,), 2)


def test_only_the_rectangles_are_needed(game):
    sheet = game.sheet("hero.json", {"frames": [cell(3, pivot=None, duration=None)]})
    assert (sheet.frames, sheet.scale) == ((Frame(game.server.load("hero.png"), 3, 0, 1, 2),), 1)


@pytest.mark.parametrize(
    ("direction", "last", "expected"),
    [
        (None, 4, [1, 2, 3, 4]),
        ("forward", 4, [1, 2, 3, 4]),
        ("reverse", 4, [4, 3, 2, 1]),
        ("pingpong", 4, [1, 2, 3, 4, 3, 2]),
        ("pingpong_reverse", 4, [4, 3, 2, 1, 2, 3]),
        ("pingpong", 2, [1, 2]),
        ("pingpong_reverse", 1, [1]),
    ],
)
def test_a_tag_lists_its_frames_as_they_play(game, direction, last, expected):
    tags = [tag("run fast", 1, last, direction=direction)]
    assert game.xs("hero.json#run fast", strip(6, frameTags=tags)) == expected
    assert game.xs("hero.json") == [0, 1, 2, 3, 4, 5]


def test_tags_of_one_name_are_numbered_and_a_tag_wins_over_a_frame(game):
    tags = [
        tag("hero 0", 1, 2),
        tag("é", 0, 0),
        tag("e\u0301", 1, 1),
        tag("é", 2, 2),
        tag("", 0, 1),
    ]
    game.write("hero.json", strip(frameTags=tags))
    labels = ["hero 0", "hero 3", "é", "é (2)", "é (3)"]
    assert [game.xs(f"hero.json#{label}") for label in labels] == [[1, 2], [3], [0], [1], [2]]


def test_an_animation_names_its_frames(game):
    content = strip() | {"animations": {"blink": ["hero 3", "hero 0", "hero 3"]}}
    assert game.xs("hero.json#blink", content) == [3, 0, 3]


@pytest.mark.parametrize("shuffle", [sorted, reversed])
def test_numbered_keys_that_a_tool_has_moved_are_put_back_in_order(game, shuffle):
    frames = dict(shuffle(strip(12)["frames"].items()))
    assert game.xs(content={"frames": frames}) == list(range(12))


@pytest.mark.parametrize("names", ["0101", "aaaa", "dcba", ["b 0", "b 1", "a 0", "a 1"]])
def test_other_keys_keep_the_order_of_the_file_even_if_they_repeat(game, names):
    frames = ",".join(f'"{name}": {json.dumps(cell(x))}' for x, name in enumerate(names))
    assert game.xs(content=f'{{"frames": {{{frames}}}}}'.encode()) == [0, 1, 2, 3]


def test_packs_that_name_each_other_make_one_sheet(game):
    for own, other in ("ab", "ba"):
        game.write(f"art/{own}.png", Image.blank(4, 4))
        meta = {"image": f"{own}.png", "related_multi_packs": [f"{other}.json"]}
        pack = {"frames": {own: cell(0)}, "animations": {"both": ["b", "a"]}, "meta": meta}
        game.write(f"art/{own}.json", pack)
    assert [each.name for each in game.sheet("art/a.json").frames] == ["a", "b"]
    played = game.sheet("art/a.json#both").frames
    assert [each.image.path for each in played] == ["art/b.png", "art/a.png"]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_any_unicode_encoding_loads(game, encoding):
    game.write("héros 1.PNG", Image.blank(4, 4))
    content = strip(image="héros 1.PNG", frameTags=[tag("été", 1, 2)])
    text = json.dumps(content, ensure_ascii=False, indent="\t").replace("\n", "\r\n")
    first, second = game.sheet("Mon Héros.JSON#été", text.encode(encoding)).frames
    assert (first.x, second.x) == (1, 2)
    assert first.image in game.images


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("../hero.png", "hero.png"),
        ("..\\\\hero.png", "hero.png"),
        ("own.png?v=2", "art/own.png"),
        ("export/own.png", "art/own.png"),
        ("../../../elsewhere/own.png", "art/own.png"),
        ("/art/work/own.png", "art/own.png"),
        ("C:\\\\Art\\\\own.png", "art/own.png"),
        ("C:\\Art\\new\\own.png", "art/own.png"),
    ],
)
def test_the_image_is_found_where_it_is_said_to_be_or_else_beside_the_sheet(
    game, written, expected
):
    game.write("art/own.png", Image.blank(4, 4))
    text = json.dumps(strip(image="PATH")).replace("PATH", written)
    assert game.sheet("art/a.json", text.encode()).frames[0].image.path == expected


def test_a_missing_image_fails_its_own_handle_and_can_arrive_later(game, caplog):
    image = game.sheet(content=strip(image="art/gone.png")).frames[0].image
    assert game.server.state(image) is LoadState.FAILED
    assert "Cannot load 'art/gone.png'" in caplog.text
    game.write("art/gone.png", Image.blank(4, 4))
    game.server.reload(image)
    assert game.load("art/gone.png") in game.images


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "The file is empty"),
        (b'{"frames": {"a": {"fra', "truncated, or is not JSON (Unterminated string"),
        (b"\x89PNG\r\n\x1a\n", "is not JSON"),
        (b"[" * 100_000, "nested far too deeply"),
        ([1], "no sprite sheet"),
        ({"level": 1}, "Other JSON needs a loader of its own"),
        ({"frames": []}, "has no frames"),
        ({"frames": 4}, "frames must be a list or an object, but it is 4"),
        ({"frames": [7]}, "Frame 0 must be an object, not 7"),
        (
            {"frames": {"a": {}}},
            "Frame 'a': frame.x must be a number, 0 or more, but it is missing",
        ),
        ({"frames": {"a": {"frame": [0, 0, 1, 1]}}}, "Frame 'a': frame must be an object"),
        ({"frames": [cell(0), cell("left")]}, "Frame 1: frame.x must be a number"),
        ({"frames": [cell(-1)]}, "0 or more, but it is -1"),
        ({"frames": [cell(0.5)]}, "frame.x must be a whole number, but it is 0.5"),
        ({"frames": [cell(True)]}, "but it is True"),
        ({"frames": [cell(9000)]}, "Frame 0: A frame's x lies from 0 to 8192"),
        ({"frames": [cell(0, duration=float("nan"))]}, "duration must be a number"),
        ({"frames": [cell(0, rotated="yes")]}, "rotated must be true or false"),
        ({"frames": [cell(0, pivot={"x": 1})]}, "pivot.y must be a number, but it is missing"),
        ({"frames": [cell(0)], "meta": 3}, "meta must be an object"),
        (strip(size={"w": 3, "h": 2}), "Frame 'hero 3': frame reaches to (4, 2)"),
        (strip(image=5), "meta.image must be the name of a file"),
        (strip(image="../../hero2.png"), "hero2.png"),
        (strip(scale=0), "meta.scale must be above 0"),
        (strip(frameTags={}), "meta.frameTags must be a list"),
        (strip(frameTags=[tag("run", 0, 4)]), "Tag 'run': to must be below 4"),
        (strip(frameTags=[tag("run", 2, 1)]), "Tag 'run': to must be a number, 2 or more"),
        (strip(frameTags=[tag("run", 0, 1, direction="up")]), "direction must be forward,"),
        (strip() | {"animations": {"run": ["x"]}}, "'run' plays the frame 'x', which the sheet"),
        (strip(related_multi_packs=["gone.json"]), "It needs 'gone.json'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_fails_with_the_place_and_the_cause(game, content, cause):
    assert cause in game.problem(content)


def test_a_mistake_in_another_pack_names_that_pack(game):
    game.write("more.json", {"frames": [cell("left")]})
    assert "more.json: Frame 0: frame.x" in game.problem(strip(related_multi_packs=["more.json"]))


def test_a_bad_byte_is_named_with_its_pack_and_line(game):
    game.write("more.json", bad := b'{"frames":\n"\xe9"}')
    cause = "is not JSON, or has the wrong encoding. Line 2: the byte 0xE9 is not valid UTF-8"
    assert f"more.json {cause}" in game.problem(strip(related_multi_packs=["more.json"]))
    game.write("bad.json", bad)
    assert f"'bad.json'. The file {cause}" in str(game.server.error(game.load("bad.json")))


def test_a_mistyped_tag_is_told_the_right_one(game):
    content = strip(frameTags=[tag("walk", 0, 1)])
    assert "no part 'wlak'. Did you mean 'walk'?" in game.problem(content, "hero.json#wlak")


def test_a_bad_reload_keeps_the_last_good_sheet_and_its_tags(game):
    game.write("hero.json", strip(frameTags=[tag("run", 0, 1)]))
    whole, run = game.load("hero.json"), game.load("hero.json#run")
    for content, is_bad, lengths in [
        (b'{"frames": {', True, [4, 2]),
        (strip(2, frameTags=[tag("run", 0, 2)]), True, [4, 2]),
        (strip(5, frameTags=[tag("run", 0, 2)]), False, [5, 3]),
        (strip(6), False, [6, 3]),
    ]:
        game.write("hero.json", content)
        game.server.reload(run)
        game.load("hero.json")
        assert (game.server.error(whole) is not None) == is_bad
        assert [len(game.sheets.get(each).frames) for each in (whole, run)] == lengths


@pytest.mark.parametrize("extension", ["level.json", "json"])
def test_a_game_can_have_json_of_its_own(game, extension):
    class LevelLoader:
        kind = dict
        extensions = (extension,)

        def load(self, data, context):
            return json.loads(data)

    game.server.add_loader(LevelLoader())
    game.write("one.level.json", {"bricks": 3})
    game.write("hero.json", strip())
    assert game.app.world.resource(Assets[dict]).get(game.load("one.level.json")) == {"bricks": 3}
    if extension == "json":
        game.server.load("hero.json", SpriteSheet)
    assert game.xs("hero.json#hero 2") == [2]


@pytest.fixture
def public(game, samples):
    game.server.add_source("public", FolderSource(samples / "images"))
    return game


def test_every_sample_has_the_frames_that_its_file_lists(public, samples):
    files = sorted((samples / "images").glob("*/*.json"))
    assert len(files) >= 7
    for file in files:
        content = json.loads(file.read_bytes())
        sheet = public.sheet(f"public://{file.parent.name}/{file.name}")
        assert sheet.scale == float(content["meta"]["scale"])
        with PIL.Image.open(file.with_suffix(".png")) as opened:
            expected = np.asarray(opened.convert("RGBA"))
        for number, (name, entry) in enumerate(content["frames"].items()):
            frame, area = sheet.frames[number], tuple(entry["frame"][key] for key in "xywh")
            assert (frame.name, frame.x, frame.y, frame.width, frame.height) == (name, *area)
            assert np.array_equal(public.images.get(frame.image).pixels, expected)


def test_the_aseprite_sample(public):
    idle = public.sheet("public://aseprite/16x16Deliveryman.json#idle")
    assert [(each.x, each.seconds) for each in idle.frames] == [(0, 1), (16, 0.05)]
    assert public.xs("public://aseprite/16x16Deliveryman.json#walk") == [32, 48, 64, 80]


def test_turned_and_trimmed_stars_match_those_that_were_packed_plainly(public):
    packed = public.sheet("public://texturepacker/building1@2x.json#star")
    plain = public.sheet("public://texturepacker/multi-pack-1.json#star")
    assert any(each.rotated for each in packed.frames)
    assert (packed.scale, packed.frames[0].pivot) == (2, (0.5, 0.5))
    for one, other in zip(packed.frames, plain.frames, strict=True):
        assert np.array_equal(public.picture(one)[..., 3], public.picture(other)[..., 3])


def named(*names, **meta):
    """Each frame's x is its position."""
    frames = [cell(x, filename=name) for x, name in enumerate(names)]
    return {"frames": frames, "meta": {"image": "hero.png", **meta}}


ASEPRITE = {"app": "https://www.aseprite.org/", "version": "1.3.7-x64"}
TWO_TAGS = [tag("idle", 0, 2), tag("run", 3, 5)]


def default_names(*numbers):
    return [f"hero {number}.aseprite" for number in numbers]


def shown(game, path, content=None):
    """The positions of the frames, with a dash for a blank one."""
    return "".join(str(each.x) if each.width else "-" for each in game.sheet(path, content).frames)


EXPORTS = {
    "gaps": (default_names(0, 2, 3, 5), "0-1", "2-3"),
    "empty start": (default_names(1, 2, 3, 4, 5), "-01", "234"),
    "gap and empty end": (default_names(0, 2, 3, 4), "0-1", "23-"),
    "empty tag": (default_names(0, 1, 2, 6), "012", "---"),
    "untagged end": (default_names(0, 2, 4, 5, 6, 7), "0-1", "-23"),
    "from 1": (default_names(*range(1, 7)), "012", "345"),
    "from 1, untagged end": (default_names(*range(1, 8), 9), "012", "345"),
    "other numbers": ([f"hero_{n}_{n + 1}0" for n in range(6)], "012", "345"),
    "tags and frames": (["idle:0", "idle:2", "run:5"], "0-1", "--2"),
    "frames of tags": (["idle_0", "idle_2", "run_0", "run_1"], "0-1", "23-"),
    "frames of tags from 1": ([f"{t}_{n}" for t in ("idle", "run") for n in "123"], "012", "345"),
    "tags in brackets": (
        [f"a ({t}) {n}.ase" for t in ("idle", "run") for n in "012"],
        "012",
        "345",
    ),
    "title like a tag": ([f"run {n}.ase" for n in (0, 1, 2, 5)], "012", "--3"),
    "split tags": (["a #idle 0.ase", "a #run 0.ase", "a #run 2.ase"], "0--", "1-2"),
    "split layers": (["a (b) 1.ase", "a (b) 4.ase", "a (c) 0.ase", "a (c) 5.ase"], "-0-", "-1-"),
    "no numbers": (list("abcdef"), "012", "345"),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_tags_find_their_frames_when_some_are_left_out(game, export):
    names, idle, run = EXPORTS[export]
    content = named(*names, frameTags=TWO_TAGS, **ASEPRITE)
    assert (shown(game, "hero.json#idle", content), shown(game, "hero.json#run")) == (idle, run)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (default_names(0, 1, 2, 3), "no --frame-range"),
        (default_names(0, 2), "no --frame-range"),
        (default_names(1, 3, 4, 6), "from 0 or from 1"),
        (["hero_1", "hero_2", "hero_3", "hero_4", "hero_5"], "from 0 or from 1"),
        (list("abcd"), "default Item Filename"),
    ],
)
def test_an_ambiguous_export_fails_and_names_the_option(game, names, cause):
    problem = game.problem(named(*names, frameTags=TWO_TAGS, **ASEPRITE))
    assert cause in problem
    assert "--ignore-empty" in problem


def test_a_tag_of_very_many_missing_frames_is_refused(game):
    content = named(*default_names(0, 2), frameTags=[tag("run", 0, 1e30)])
    assert "limit of 65,535" in game.problem(content)


def test_an_empty_frame_lasts_as_long_as_its_neighbour(game):
    content = named(*default_names(0, 2, 4), frameTags=[tag("blink", 1, 4)])
    for frame, duration in zip(content["frames"], (10, 20, 40), strict=True):
        frame["duration"] = duration
    frames = game.sheet("hero.json#blink", content).frames
    assert [each.seconds for each in frames] == [0.02, 0.02, 0.02, 0.04]
    assert {each.size for each in frames} == {(1, 2)}


def test_the_tags_of_another_tool_count_the_frames_of_the_file(game):
    content = named("a0", "a5", "a9", frameTags=[tag("run", 1, 2)])
    assert game.xs("hero.json#run", content) == [1, 2]


@pytest.mark.parametrize(
    ("frame", "first", "line"),
    [('{"x": 0,\n"y": []}', 0, 5), ("7", 0, 4), ('{"x": 0, "y": 0, "w": 1, "h": 1}', "null", 6)],
)
def test_a_mistake_is_given_its_line(game, frame, first, line):
    good, tags = json.dumps(cell(0)), f'[{{"name": "\t",\n"from": {first}, "to": 0}}]'
    frames = f'{{\n"a": {good},\n"a":\n{{"frame": {frame}}}}}'
    text = f'{{"frames": {frames},\n"meta": {{"frameTags": {tags}}}}}'
    assert f"See line {line}." in game.problem(text.encode())


def test_an_export_of_one_tag_lacks_the_others(game):
    tags = [tag("idle", 0, 2), tag("run", 3, 4)]
    content = named("a #run 0.ase", "a #run 1.ase", frameTags=tags)
    assert game.xs("hero.json#run", content) == [0, 1]
    assert "no part 'idle'" in game.problem(content, "hero.json#idle")


def test_an_outer_tag_keeps_the_frames_that_are_named_after_an_inner_one(game):
    content = named("all_0", "hit_0", "all_2", frameTags=[tag("all", 0, 2), tag("hit", 1, 1)])
    assert (game.xs("hero.json#all", content), game.xs("hero.json#hit")) == ([0, 1, 2], [1])


def test_an_outer_tag_needs_no_frame_of_its_own(game):
    content = named("idle_0", "idle_2", "run_0", frameTags=[tag("all", 0, 5), *TWO_TAGS])
    assert shown(game, "hero.json#all", content) == "0-12--"


def test_tags_that_aseprite_has_renumbered_stay_as_they_are(game):
    content = named("a 0.ase", "a 2.ase", "a 3.ase", frameTags=[tag("b", 1, 2)], version="1.2.17")
    assert game.xs("hero.json#b", content) == [1, 2]


def test_whole_numbers_may_have_a_point(game):
    content = json.dumps(strip(frameTags=[tag("run", 1, 2, repeat=2)]))
    assert game.xs("hero.json#run", json.loads(content, parse_int=float)) == [1, 2]

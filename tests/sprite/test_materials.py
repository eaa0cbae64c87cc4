"""Materials: their values and textures, and what a wrong one draws and says."""

import numpy as np
import pytest

from covey import Color, Quat, Vec2, Vec3
from covey.render import Camera, Camera2D, ClearColor, GpuError, Image, Visibility, screenshot
from covey.sprite import Blend, Frame, Material, Shader, Sprite, SpriteSheet

from ..canvas import RED, assert_close, assert_same, light, noise, pasted, placeholder, srgb

WHOLE = Vec2(64, 48)
ART = noise(4, 6)


def wgsl(expression, declarations=""):
    return f"{declarations}\nfn fragment(in: Fragment) -> vec4f {{\n    return {expression};\n}}\n"


def coat(canvas, source, sprite=None, **values):
    material = Material(canvas.add(Shader(source)), **values)
    sprite = sprite or Sprite(size=WHOLE)
    sprite.material = canvas.add(material)
    canvas.spawn(sprite)
    return material


def test_what_a_fragment_is_given(canvas):
    canvas.spawn(Camera2D(), x=100)
    expression = "vec4f(in.uv, (in.position.x - 68.0) / 128.0 + (in.position.y + 24.0) / 96.0, 1.0)"
    coat(canvas, wgsl(expression), Sprite(size=WHOLE, anchor=Vec2(-100 / 64, 0)))
    v, u = (np.indices((48, 64)) + 0.5) / np.reshape((48, 64), (2, 1, 1))
    assert_close(canvas.shot(), srgb(np.dstack([u, v, (u + 1 - v) / 2])))


def test_time_and_texels(canvas):
    sprite = Sprite(canvas.image(ART), size=WHOLE)
    coat(canvas, wgsl("vec4f(in.texels / 10.0, in.time, 1.0)"), sprite)
    for time in (0.25, 0.5):
        assert_close(canvas.shot(0.25), srgb([0.6, 0.4, time]))
    canvas.app.update(0, time=3600 * 1000 + 0.125)
    assert_close(screenshot(canvas.app).pixels[:, :, 2], srgb(0.125))


@pytest.mark.parametrize("blend", Blend)
def test_the_plainest_material_draws_what_none_does(make_canvas, blend):
    shots = []
    for is_coated in (False, True):
        canvas = make_canvas()
        canvas.world.insert_resource(ClearColor(Color(0.3, 0.3, 0.3)))
        frame = Frame(canvas.image(noise(9, 9, channels=4)), 1, 2, 6, 4, rotated=True)
        sheet, color = canvas.add(SpriteSheet([frame])), Color(1, 0.5, 0.7, 0.8)
        sprite = Sprite(sheet, 0, color, Vec2(50, 0), flip_x=True, blend=blend)
        if is_coated:
            coat(canvas, wgsl("sample_sprite(in.uv) * in.color"), sprite)
        else:
            canvas.spawn(sprite)
        shots.append(canvas.shot())
    assert shots[0].std() > 10
    assert_close(*shots)


@pytest.mark.parametrize(
    ("kind", "value", "expression", "expected"),
    [
        ("f32", np.float32(0.25), "vec3f(v)", [0.25] * 3),
        ("f32", 1, "vec3f(v / 2.0)", [0.5] * 3),
        ("i32", -3, "vec3f(f32(v) / -10.0)", [0.3] * 3),
        ("u32", 2**32 - 1, "vec3f(f32(v >> 31u) / 2.0)", [0.5] * 3),
        ("u32", True, "vec3f(f32(v) / 2.0)", [0.5] * 3),
        ("vec2f", Vec2(0.1, 0.2), "vec3f(v, 0.0)", [0.1, 0.2, 0]),
        ("vec3<f32>", Vec3(0.1, 0.2, 0.3), "v", [0.1, 0.2, 0.3]),
        ("vec4f", Quat(0.1, 0.2, 0.3, 0.4), "v.yzw", [0.2, 0.3, 0.4]),
        ("vec3f", Color(0.2, 0.4, 0.6), "v", light([51, 102, 153])),
        ("vec4f", Color(0.2, 0.4, 0.6, 0.5), "v.gba", [*light([102, 153]), 0.5]),
        ("vec3i", (1, -2, 3), "vec3f(abs(v)) / 10.0", [0.1, 0.2, 0.3]),
        ("vec2< u32 >", (1, 2), "vec3f(vec2f(v) / 10.0, 0.0)", [0.1, 0.2, 0]),
    ],
)
def test_values(canvas, kind, value, expression, expected):
    source = f"""
        struct Material {{ before: f32, v: {kind}, after: f32, unset: vec3f, }}
        fn fragment(in: Fragment) -> vec4f {{
            let v = material.v;
            return vec4f({expression} + material.unset, material.after - material.before);
        }}"""
    coat(canvas, source, before=2, v=value, after=3)
    assert_close(canvas.shot(), srgb(expected))


def test_materials_share_a_shader_and_change_apart(canvas):
    shader = canvas.add(Shader(wgsl("material.tint", "struct Material { tint: vec4f }")))
    materials = [Material(shader, tint=RED) for _ in range(2)]
    for material, x in zip(materials, (-32, 32), strict=True):
        canvas.spawn(Sprite(size=WHOLE, material=canvas.add(material)), x=x)
    assert_same(canvas.shot(), (255, 0, 0))
    materials[1]["tint"] = (0, 1, 0, 1)
    assert_same(canvas.shot()[0, 31:33], [(255, 0, 0), (0, 255, 0)])
    assert materials[1]["tint"] == (0, 1, 0, 1)


def test_textures_repeat_and_can_be_changed(canvas):
    expression = (
        "textureSample(art, nearest_sampler, in.uv * 2.0)"
        " * textureSample(dim, linear_sampler, vec2f(0.5))"
    )
    source = wgsl(expression, "var dim: texture_2d<f32>; var art : texture_2d< f32 >;")
    art, dim = canvas.image(ART), canvas.image([[0, 255]])
    material = coat(canvas, source, Sprite(size=Vec2(12, 8)), art=art, dim=dim)

    def check(pixels):
        assert_close(canvas.shot(), pasted(srgb(light(np.tile(pixels, (2, 2, 1))) / 2), 26, 20))

    check(ART)
    canvas.replace(art, Image(ART[::-1]))
    check(ART[::-1])
    material["art"] = canvas.image(ART[:, ::-1])
    check(ART[:, ::-1])


def test_a_texture_can_be_the_target_of_a_camera_that_sees_it(canvas):
    target = canvas.add(Image.blank(8, 8))
    expression = "textureSample(scene, nearest_sampler, in.uv).brga"
    coat(canvas, wgsl(expression, "var scene: texture_2d<f32>;"), scene=target)
    canvas.spawn(Camera2D())
    assert_same(canvas.shot(), 0)
    canvas.spawn(Camera(target=target, layers=3), Camera2D())
    canvas.spawn(Sprite(color=RED, size=WHOLE), Visibility(layers=2), z=-1)
    assert_same([canvas.shot(), canvas.shot()], (0, 255, 0))


def test_a_shader_file_is_followed_through_bad_and_good_versions(make_canvas, caplog):
    canvas = make_canvas(8, 8)
    shader = canvas.load("glow.WGSL", wgsl("vec4f(nope)"))
    canvas.spawn(Sprite(size=Vec2(8, 8), material=canvas.add(Material(shader, level=0.5))))
    assert_same([canvas.shot(), canvas.shot()], placeholder(8))
    [message] = caplog.messages
    assert "glow.WGSL" in message and "nope" in message and ":3:18" in message
    first = wgsl("vec4f(material.level, 0.0, 0.0, 1.0)", "struct Material { level: f32 }")
    second = wgsl(
        "vec4f(0.0, material.level, 0.0, 1.0)", "struct Material { a: vec4f, level: f32 }"
    )
    for source, shown in [(first, (0.5, 0, 0)), ("fn", (0.5, 0, 0)), (second, (0, 0.5, 0))]:
        canvas.files.write("glow.WGSL", source)
        assert_close(canvas.shot(), srgb(shown))


def test_nothing_is_drawn_until_the_shader_has_loaded(canvas):
    canvas.step()
    material = Material(canvas.load("a.wgsl", wgsl("in.color")))
    canvas.spawn(Sprite(size=WHOLE, material=canvas.add(material)))
    assert_same(screenshot(canvas.app).pixels[:, :, :3], 0)
    assert_same(canvas.shot(), 255)


COMMENTED = wgsl(
    "vec4f(material.größe, 0.0, 0.0, 1.0) // é }\n",
    "/* @group(0) { /* struct Material { a: bool } */ // */\n"
    "// var unused: texture_2d<f32>; /*\n"
    "struct Material {\n\tgröße: f32, // in metres, {\n}",
)


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")],
)
def test_files_however_they_were_saved(canvas, encoding, newline):
    shader = canvas.load("a é.wgsl", COMMENTED.replace("\n", newline).encode(encoding))
    canvas.spawn(Sprite(size=WHOLE, material=canvas.add(Material(shader, größe=1))))
    assert_same(canvas.shot(), (255, 0, 0))


def test_a_file_with_a_bad_byte_fails_with_its_line(canvas):
    shader = canvas.load("a.wgsl", wgsl("in.color", "\n// é").encode("cp1252"))
    canvas.step()
    assert "a.wgsl'. Line 2: the byte 0xE9 is not valid UTF-8" in str(canvas.server.error(shader))


def test_a_string_may_have_been_read_with_its_bom(canvas):
    coat(canvas, "\ufeff" + wgsl("in.color"))
    assert_same(canvas.shot(), 255)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "no function `fn fragment"),
        (wgsl("1.0"), "does not compile"),
        (wgsl("in.color")[:-2], "1 of its braces"),
        (wgsl("in.color") + "/* open", "Line 5 opens a comment"),
        (wgsl("in.color") + "\0 rubbish", "Line 5 has a NUL"),
        (wgsl("in.color") + "const a = ", "ends in the middle"),
        ("fn fragment() -> vec4f { return vec4f(1.0); }", "must begin `fn fragment"),
        ("fn fragment(in: Fragment) -> vec3f { return vec3f(1.0); }", "must begin `fn fragment"),
        (wgsl("in.color", "\n@group(0) @binding(0) var<uniform> a: f32;"), "Line 2 has @group"),
        (wgsl("in.color", "struct Material { a: mat2x2f }"), "`a: mat2x2f`"),
        (wgsl("in.color", "var a: texture_2d<f32>; var a: texture_2d<f32>;"), "edefinition of `a`"),
    ],
)
def test_bad_source_is_refused_with_the_cause(gpu, source, cause):
    with pytest.raises(ValueError, match=cause):
        Shader(source)


def test_without_a_device_a_shader_still_loads(monkeypatch):
    def refuse():
        raise GpuError("There is none.")

    monkeypatch.setattr("covey.sprite.shader.shared_gpu", refuse)
    assert Shader(wgsl("in.colour_that_no_device_has_checked"))
    with pytest.raises(ValueError, match="no function"):
        Shader("")


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (lambda art: {"art": art, "levle": 1}, "Did you mean"),
        (lambda art: {"art": art, "level": Vec2()}, "level is a f32"),
        (lambda art: {"art": art, "level": RED}, "level is a f32"),
        (lambda art: {"art": art, "level": art}, "level is a f32"),
        (lambda art: {"art": art, "count": -1}, "count is a u32"),
        (lambda art: {"art": art, "count": 0.5}, "count is a u32"),
        (lambda art: {}, "Give its material art="),
        (lambda art: {"art": 1}, "Give its material art="),
    ],
)
def test_a_wrong_value_is_a_placeholder_and_is_reported_once(make_canvas, caplog, values, cause):
    canvas = make_canvas(8, 8)
    source = wgsl(
        "in.color", "struct Material { level: f32, count: u32 } var art: texture_2d<f32>;"
    )
    coat(canvas, source, Sprite(size=Vec2(8, 8)), **values(canvas.image(ART)))
    assert_same([canvas.shot(), canvas.shot()], placeholder(8))
    [message] = caplog.messages
    assert cause in message


def test_a_material_recovers_when_its_value_is_put_right(make_canvas):
    canvas = make_canvas(8, 8)
    source = wgsl("in.color", "var art: texture_2d<f32>;")
    material = coat(canvas, source, Sprite(size=Vec2(8, 8)), art=canvas.server.load("mem://no.png"))
    assert_same(canvas.shot(), placeholder(8))
    material["art"] = canvas.image(ART)
    assert_same(canvas.shot(), 255)


def test_what_can_never_be_right_is_refused_at_once(canvas):
    with pytest.raises(TypeError, match="shader is a handle"):
        Material("glow.wgsl")
    with pytest.raises(TypeError, match="WGSL as a str"):
        Shader(b"")
    for value in ("red", [1, 2], Image(ART), None):
        with pytest.raises(TypeError, match="tint is a number"):
            Material(canvas.server.load("mem://a.wgsl"), tint=value)

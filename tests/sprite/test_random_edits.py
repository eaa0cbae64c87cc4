"""The picture that is kept up edit by edit is the one that a new app draws of the same world."""

import copy
import random

import pytest

from covey import ChildOf, Color, Component, Quat, Vec2, Vec3
from covey.render import Camera, Camera2D, Image, Parallax, ScreenAnchor, Visibility
from covey.sprite import (
    Blend,
    Circle,
    Filter,
    Line,
    Material,
    Rectangle,
    Shader,
    Sprite,
    SpriteSheet,
)
from covey.text import Text
from covey.transform import Transform

from ..canvas import assert_same, noise

TINTED = """
struct Material { tint: vec4f }
fn fragment(in: Fragment) -> vec4f { return sample_sprite(in.uv) * in.color * material.tint; }
"""


class Marked(Component): ...


class Tagged(Component, storage="sparse"): ...


DRAWN = (Sprite, Circle, Rectangle, Line, Text)
OPTIONAL = (*DRAWN, Visibility, Parallax, ScreenAnchor, Marked, Tagged)


class Editor:
    def __init__(self, canvas, seed):
        self.canvas, self.world, self.random = canvas, canvas.world, random.Random(seed)
        self.shader = Shader(TINTED)
        self.images = [self.new_image() for _ in range(4)]
        self.tints = [self.color(), self.color()]
        self.assets, self.materials = self.add_assets(canvas)
        self.entities, self.cameras = [], []  # in the order of spawning

    def add_assets(self, canvas):
        pictures = [canvas.add(image) for image in (*self.images, Image.blank(16, 16))]
        pictures += [canvas.add(SpriteSheet.from_grid(pictures[0], 2, 2, 2)), None]
        shader = canvas.add(self.shader)
        materials = [Material(shader, tint=tint) for tint in self.tints]
        return [*pictures, *map(canvas.add, materials)], materials

    def new_image(self):
        width = self.random.choice([4, 7, 12, 1030])
        return Image(noise(5, width, self.random.randrange(99), channels=4))

    def color(self):
        return Color(*(self.random.uniform(0.2, 1) for _ in range(4)))

    def place(self):
        pick, between = self.random.choice, self.random.uniform
        turn, scale = Quat.from_rotation_z(pick([0, 0, 1, 4])), pick([1, 1, -1, 1.5])
        at = Vec3(between(-60, 60), between(-45, 45), pick([0, 0, 0, 1, -1, between(-2, 2)]))
        return Transform(at, turn, Vec3(scale, 1, 1))

    def new(self, kind):
        pick, color = self.random.choice, self.color()
        size = Vec2(self.random.uniform(2, 9), self.random.uniform(2, 9))
        if kind is Sprite:
            image, material = pick(self.assets[:7]), pick([None] * 6 + self.assets[7:])
            styles = {"filter": pick(list(Filter)), "blend": pick(list(Blend))}
            return Sprite(image, pick(range(4)), color, size, material=material, **styles)
        return {
            Circle: lambda: Circle(size.x / 2, color),
            Rectangle: lambda: Rectangle(size, color, pick([0, 1])),
            Line: lambda: Line(Vec2(), size, color),
            Text: lambda: Text(pick(["", "a", "Hi", "x\ny"]), pick([0, 8, 12]), color),
            Visibility: lambda: Visibility(pick([True, True, False]), pick(range(4))),
            Parallax: lambda: Parallax(Vec2(0.5, pick([0, 2]))),
            ScreenAnchor: lambda: ScreenAnchor(Vec2(pick([-0.5, 0]), 0)),
        }.get(kind, kind)()

    def spawn(self, count=1, kind=None):
        for _ in range(count):
            drawn = self.new(kind or self.random.choice(DRAWN))
            self.entities.append(self.world.spawn(drawn, self.place()))

    def despawn(self, entities):
        for entity in filter(self.world.is_alive, entities):
            self.world.despawn(entity)
        self.entities = list(filter(self.world.is_alive, self.entities))

    def edit_cameras(self):
        pick = self.random.choice
        if len(self.cameras) > pick([0, 2, 3]):
            self.world.despawn(self.cameras.pop(self.random.randrange(len(self.cameras))))
        elif self.cameras and pick([True, False]):
            self.world.insert(pick(self.cameras), self.place(), Camera2D(pick([0.5, 1, 2])))
        else:
            corner, background = Vec2(pick([0, 0.4]), 0), self.color().with_alpha(pick([0, 0.3]))
            camera = Camera(pick([0, 0, 1]), corner, background=background, layers=pick([1, 3]))
            self.cameras.append(self.world.spawn(camera, Camera2D(), Transform()))

    def edit(self):
        world, pick = self.world, self.random.choice
        if len(self.entities) < 20:
            self.spawn(40)
        entity, kind = pick(self.entities), pick(OPTIONAL)
        match self.random.randrange(16):
            case 0:
                self.spawn(pick([1, 1, 1, 5, 270]), pick([None, Sprite]))
            case 1:
                self.despawn(self.random.sample(self.entities, len(self.entities) // pick([2, 20])))
            case 2:
                self.despawn([entity])
                self.spawn()
            case 3 | 4 | 5:
                world.insert(entity, self.new(kind))
            case 6:
                for kind in filter(lambda kind: world.has(entity, kind), OPTIONAL):
                    world.remove(entity, kind)
                    if pick([True, False]):
                        world.insert(entity, self.new(kind))
            case 7:
                world.insert(entity, self.place())
            case 8:
                setattr(world.get(entity, Transform), pick("xyz"), self.random.uniform(-20, 20))
            case 9:
                for kind in filter(lambda kind: world.has(entity, kind), DRAWN):
                    world.get(entity, kind).color = self.color()
            case 10:
                parent = pick(self.entities[: self.entities.index(entity) + 1])
                if parent != entity:
                    world.insert(entity, ChildOf(parent))
                elif world.has(entity, ChildOf):
                    world.remove(entity, ChildOf)
            case 11:
                number = pick(range(4))
                self.images[number] = self.new_image()
                self.canvas.replace(self.assets[number], self.images[number])
            case 12:
                number = pick(range(2))
                self.materials[number]["tint"] = self.tints[number] = self.color()
            case 13:
                self.edit_cameras()
            case 14:
                for sprite, place in world.query(Sprite, Transform).columns():
                    place.x += 1.5
                    sprite.frame[:] = (sprite.frame + 1) % 4
            case 15:
                world.insert(entity, Marked())
                world.remove(entity, Marked)

    def copy_into(self, canvas):
        handles, twins = dict(zip(self.assets, self.add_assets(canvas)[0], strict=True)), {}
        for entity in self.cameras + self.entities:
            parts = []
            for kind in (Transform, Camera, Camera2D, *OPTIONAL):
                if self.world.has(entity, kind):
                    parts.append(part := copy.copy(self.world.get(entity, kind)))
                    if kind is Sprite:
                        part.image, part.material = handles[part.image], handles[part.material]
            if self.world.has(entity, ChildOf):
                parts.append(ChildOf(twins[self.world.get(entity, ChildOf).parent]))
            twins[entity] = canvas.world.spawn(*parts)
        return handles


@pytest.mark.parametrize("seed", range(5))
def test_the_kept_picture_is_that_of_a_new_app(make_canvas, seed):
    editor = Editor(make_canvas(96, 72), seed)
    editor.spawn(300, Sprite)
    editor.spawn(100)
    if seed % 2:
        editor.world.spawn(Camera(target=editor.assets[4], layers=3), Camera2D(0.5))
        editor.edit_cameras()
    for _ in range(5):
        for _ in range(12):
            for _ in range(editor.random.choice([1, 1, 2, 8])):
                editor.edit()
            editor.random.choice([editor.canvas.shot] * 3 + [editor.canvas.step])()
        fresh = make_canvas(96, 72)
        handles = editor.copy_into(fresh)
        if seed % 2:
            fresh.spawn(Camera(target=handles[editor.assets[4]], layers=3), Camera2D(0.5))
        editor.canvas.shot()  # Text whose scale has just changed is exact a frame later.
        assert_same(editor.canvas.shot(), fresh.shot())
        fresh.app.close()

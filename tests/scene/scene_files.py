"""Components for the tests of JSON scenes, and ways to write and read their files."""

import enum
import json
import sys
from dataclasses import dataclass

import pytest

from covey import (
    ChildOf,
    Color,
    Component,
    Entity,
    Name,
    SceneError,
    Timer,
    Vec2,
    World,
    f32,
    field,
    u8,
)
from covey.assets import Handle
from covey.scene import load, save

TYPES = sys.modules[__name__]


class Mood(enum.Enum):
    CALM = "calm"
    ANGRY = "angry"


@dataclass
class Waypoint:
    place: Vec2
    guard: Entity | None = None


class Health(Component):
    """How much it can take."""

    points: int = field(default=10, range=(0, 1000), tooltip="At 0 it dies.", was="hp")
    armour: f32 = 0.0
    flash: float = field(default=0.0, transient=True)
    _hits: u8 = 0


class Aim(Component):
    target: Entity | None = None


class Look(Component):
    tint: Color = Color(1, 1, 1)
    mood: Mood = Mood.CALM
    icon: Handle[str] | None = None
    blink: Timer = Timer(1.0)


class Patrol(Component):
    route: list[Waypoint] = field(default_factory=list)


class Stunned(Component, storage="sparse"):
    seconds: float = 1.0


class Enemy(Component, requires=(Health,)): ...


def scene(*entities, **head):
    return json.dumps({"covey_scene": 1, **head, "entities": list(entities)}, indent=1)


def write(path, *entities, **head):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(scene(*entities, **head), encoding="utf-8")
    return path


def loaded(path, *types):
    world = World()
    load(world, path, [*types, TYPES])
    return world


def entries(world, path):
    """What saving writes."""
    save(world, path)
    return json.loads(path.read_bytes())["entities"]


def named(world, name):
    (found,) = [entity for entity, each in world.query(Entity, Name) if each.value == name]
    return found


def label(name):
    return {"Name": {"value": name}}


def under(parent):
    return {"ChildOf": {"parent": parent}}


def outline(world):
    """The hierarchy by names, as `ship(gun(muzzle) wing)`."""

    def family(entity):
        name, children = world.try_get(entity, Name), world.children(entity)
        below = f"({' '.join(map(family, children))})" if children else ""
        return f"{name.value if name else '?'}{below}"

    return " ".join(family(e) for e in sorted(world.query(Entity)) if not world.has(e, ChildOf))


def refusal(path, *types):
    """The message of loading it, which must leave the world as it was."""
    world = World()
    first = world.spawn(Health(3))
    before = world.checksum()
    with pytest.raises(SceneError) as caught:
        load(world, path, [*types, TYPES])
    assert (world.checksum(), world.spawn()) == (before, first + 1)
    return str(caught.value).replace(f"{path.parent}{path.root[-1]}", "")

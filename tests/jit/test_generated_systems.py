"""Random systems leave the same world, and raise the same exception, compiled and interpreted.

COVEY_TEST_SEEDS=100:500 tries other seeds.
"""

import pytest

from .writing import Writer, seeds

HEAD = """
import enum, math
import numpy as np
from covey import *

class Mood(enum.Enum):
    CALM = "calm"
    WILD = "wild"

class Body(Component):
    at: Vec2 = Vec2()
    mass: f32 = 1.0
    heat: float = 0.0
    count: i32 = 0
    mood: Mood = Mood.CALM
    friend: Entity | None = None
    clock: Timer = Timer(0.05, repeating=True)

class Shield(Component):
    heat: float = 1.0

class Spark(Component, storage="sparse"):
    heat: f32 = 2.0

class Tag(Component): ...

class Ping(Event):
    heat: float
    source: Entity

class Log(Resource):
    cells: Array[np.float32]
    heat: float = 0.0
    count: int = 0
    room: int = 3

def set_up(app):
    app.insert_resource(Log(np.arange(6.0))).insert_resource(Random(5))
    friend = None
    for n in range(7):
        extra = [each for bit, each in enumerate((Shield(n), Spark(-n), Tag())) if n >> bit & 1]
        body = Body(Vec2(n - 3, n * n / 7), n / 3, n * 1.7 - 4, n - 2, friend=friend)
        friend = app.world.spawn(body, *extra)
"""
FILTERS = ["", ", With[Tag]", ", Without[Spark]", ", Changed[Body]", ", Added[Shield]"]
FILTERS += [", Or[With[Spark], Without[Tag]]", ", With[Spark]"]


class NumericWriter(Writer):
    """Ints stay small, since compiled code raises where one needs more than 64 bits."""

    def __init__(self, seed):
        super().__init__(seed, KINDS, LEAVES, BRANCHES, STATEMENTS, HEADS)
        self.helpers = []

    def enter(self, head, scope):
        if "all_bodies" in head:
            scope["rows"] = []  # Another loop inside would only take long.
        return []

    def function(self, head, scope, tail):
        self.lines += [
            head,
            "    a, b, i, j, v, t, maybe = 0.5, log.heat, 1, -2, Vec2(1), True, None",
        ]
        self.lines.append("    scratch = np.ones(3)")
        scope |= {"real": ["a", "b"], "whole": ["i", "j"], "helper": list(self.helpers)}
        for _ in range(2):
            self.block(scope, "    ", 3 if "rows" in scope else 1)
        self.lines.append("    log.heat = math.fmod(math.atan(a) + math.atan(b) + log.heat, 9)")
        self.lines.append("    log.count += i + j + t + (maybe is None) + (v.x > v.y)")
        self.lines.append("    " + self.fill(scope, 2, [tail]))

    def module(self):
        for number in range(2):
            scope = {"body": ["body"], "gives": [""]}
            self.function(f"def helper{number}(body, log):", scope, "return [real]")
            self.helpers.append(f"helper{number}")
        head = f"""def system(
    all_bodies: Query[tuple[Entity, Mut[Body], Mut[Shield] | None, Spark | None]],
    some: Query[tuple[Entity, Mut[Body]]{self.pick(FILTERS)}],
    sparks: Query[Mut[Spark]],
    log: ResMut[Log], dice: ResMut[Random], commands: Commands,
    writer: EventWriter[Ping], reader: EventReader[Ping], lost: Removed[Spark],
):"""
        self.function(head, {"rows": [""], "system": [""]}, "log.cells[0] = scratch[0]")
        return "\n".join(self.lines)


KINDS = [
    "real",
    "whole",
    "body",
    "entity",
    "option",
    "spark",
    "helper",
    "loop",
    "rows",
    "system",
    "gives",
]
LEAVES = {
    "real": [
        *("<real>", "<real>", "0.1", "-2.5", "3.0", "log.heat", "v.x", "<body>.mass"),
        *("<body>.heat", "<body>.at.y", "<spark>.heat", "<system>dice.random()"),
        *("<option>.heat if <option> else 0.0", "maybe if maybe is not None else 0.25"),
    ],
    "whole": ["<whole>", "2", "-3", "7", "<body>.count", "<system>len(some)", "log.count % 50"],
    "truth": [
        *(
            "t",
            "<option> is None",
            "<body>.mood is Mood.WILD",
            "<system><entity> in some",
            "maybe == 0.5",
        ),
        *("<body>.friend is not None", "is_changed(<body>)", "<system><entity> in lost"),
    ],
    "vector": ["v", "<body>.at", "Vec2(1, -2)"],
}
BRANCHES = {
    "real": [
        *("[real] + [real]", "[real] - [whole]", "[real] * [real]", "-[real]", "abs([real])"),
        *("[real] / (abs([real]) + 0.5)", "[real] % 2.5", "[real] // -0.7", "[whole] / 3"),
        *("min([real], [real])", "max([real], [real], 0.0)", "math.tanh([real]) ** 2"),
        *("[real] if [truth] else [real]", "[real] and [real]", "[real] or [real]"),
        *("[vector].length()", "[vector].dot([vector])", "math.atan2([real], [real])"),
        *("<helper>(<body>, log)", "float(log.cells[[whole] % 6] * [real])", "(b := [real])"),
        *("([real], [real], [real])[[whole] % 3]", "float(scratch[[whole] % 3])"),
        *("<real> + (<real> := [real])", "<system>sum((s.heat * a for s in sparks), 0.0)"),
    ],
    "whole": [
        *("[whole] + [whole]", "[whole] * [whole] % 101", "[whole] // 3", "[whole] ^ [whole]"),
        *("[whole] >> 1", "~[whole]", "round(math.tanh([real]) * 9)", "[truth] + 1"),
        *("[whole] if [truth] else [whole]", "<body>.clock.tick(0.03)", "[whole] or [whole]"),
        "[whole] % ([whole] + 20)",
    ],
    "truth": [
        *("[real] < [real]", "[whole] <= [real] < [whole]", "[whole] != [whole]", "not [truth]"),
        *("[truth] and [truth]", "[truth] or [truth]", "[whole] in (1, 2, [whole])"),
        *("([whole], [real]) > ([whole], [real])", "[vector] == [vector]"),
    ],
    "vector": [
        *("[vector] + [vector]", "[vector] * [real]", "Vec2([real], [whole])", "-[vector]"),
        *("[vector].normalize()", "[vector] if [truth] else [vector]"),
    ],
}
STATEMENTS = [
    *("<real> = [real]", "<real> += [real]", "<whole> = [whole] % 1000", "t = [truth]"),
    *("v = [vector]", "a, b = b, a", "i, j = j, (i + j) % 99", "a, b = [vector]", "a = b = [real]"),
    *("maybe = [real] if [truth] else None", "log.cells[[whole] % 6] += [real]"),
    *("scratch[[whole] % 3] = [real]", "scratch = np.full(3, [real])", "<spark>.heat = [real]"),
    *("<body>.at += [vector]", "<body>.mass = [real]", "<body>.heat -= [real]"),
    *("<body>.count = [whole] % 99", "<body>.mood = Mood.WILD if [truth] else Mood.CALM"),
    *("<body>.friend = <entity> if [truth] else None", "<helper>(<body>, log)"),
    *("<loop>if [truth]: break", "<loop>if [truth]: continue", "<gives>if [truth]: return [real]"),
    *("<system>if len(reader) < 9: writer.send(Ping([real], <entity>))",),
    *(
        "<system>commands.insert(<entity>, Spark([real]))",
        "<system>commands.insert(<entity>, Tag())",
    ),
    *("<system>commands.remove(<entity>, Spark if [truth] else Shield)",),
    *("<system>if dice.random() < 0.1: commands.despawn(<entity>)",),
    *("<system>if log.room > 0: log.room -= 1; commands.spawn(Body([vector]), Shield([real]))",),
    *("<system>a += some[<entity>][1].heat if <entity> in some else 0.5",),
]
HEADS = [
    *("if [truth]", "if [real]", "for {whole} in range([whole] % 4)", "for {real} in [vector]"),
    *("for {whole}, {real} in enumerate(([real], [real]))", "<system>while dice.random() < 0.5"),
    *["<rows>for {entity}, {body}, {option}, {option} in all_bodies"] * 3,
    *["<system>for {entity}, {body} in some"] * 2,
    "<rows>for ({entity}, {body}), ({entity}, {body}) in some.pairs()",
    *(
        "<system>for {spark} in sparks",
        "<system>for ping in reader",
        "<system>for {entity} in lost",
    ),
    "<system>if ({spark} := sparks.get(<body>.friend)) is not None",
]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("seed", seeds(6))
def test_a_random_system_does_the_same_both_ways(load, both_ways, seed):
    module = load(HEAD, NumericWriter(seed).module())
    world = both_ways(module.system, module.set_up, frames=4, may_raise=True)
    assert world.has_resource(module.Log)

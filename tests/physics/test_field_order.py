"""The native core finds fields and query terms by name."""

import subprocess
import sys

REORDER = """
import ast
from importlib.machinery import SourceFileLoader

plain = SourceFileLoader.get_code
FILES = tuple(f"covey.physics.{each}" for each in ("bodies", "colliders", "stepping", "following"))


def reordered(loader, name):
    if name not in FILES:
        return plain(loader, name)
    tree = ast.parse(loader.get_source(name))
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef):
            node.body.sort(key=lambda each: -each.lineno * isinstance(each, ast.AnnAssign))
        elif isinstance(node, ast.Tuple) and ast.unparse(node).startswith("(Mut[Transform],"):
            node.elts.reverse()
        elif isinstance(node, ast.arg) and node.arg == "placed":
            text = "Query[tuple[Collider | None, Transform], IsPhysical]"
            node.annotation = ast.parse(text, mode="eval").body
    return compile(tree, loader.path, "exec")


SourceFileLoader.get_code = reordered
"""

GAME = """
from covey import App, Vec2
from covey.physics import *
from covey.transform import Transform

app = App().add_plugins(PhysicsPlugin())
world = app.world
world.spawn(BoxCollider(size=Vec2(900, 20), offset=Vec2(5, 0)), Collider(friction=0.3))
ball = world.spawn(
    CircleCollider(radius=8), RigidBody(velocity=Vec2(40, 0), mass=3), Transform(y=40)
)
hero = world.spawn(
    CapsuleCollider(), CharacterController(velocity=Vec2(-30, 0)), Transform(x=-60, y=40)
)
for _ in range(40):
    app.update(1 / 60)
print(repr(RigidBody()))
print(world.get(ball, Transform), world.get(ball, RigidBody).velocity)
print(world.get(hero, Transform), world.get(hero, CharacterController).on_ground)
"""


def lines_printed_by(source):
    return subprocess.check_output([sys.executable, "-c", source], text=True).splitlines()


def test_reordering_fields_and_query_terms_changes_no_result():
    usual, reordered = lines_printed_by(GAME), lines_printed_by(REORDER + GAME)
    assert usual[0].startswith("RigidBody(kind=")
    assert reordered[0].startswith("RigidBody(can_sleep=")
    assert reordered[1:] == usual[1:]
    assert usual[2].endswith("True")

"""What the parts of `Scenes.switch` compile to that cannot be compiled from their source."""

from covey import SceneError
from covey.jit.compiler.code import Code
from covey.jit.compiler.constants import Static
from covey.jit.compiler.kinds import Value
from covey.jit.compiler.registry import compiles
from covey.jit.compiler.text import TEXT
from covey.jit.refusal import Refusal
from covey.scene.switching.scenes import name_of_scene, refuse_scene, scene_error


@compiles(name_of_scene)
def _name_of_scene(c: Code, scene: Value) -> Value:
    if scene.kind == TEXT:
        return scene
    target = scene.kind.target if isinstance(scene.kind, Static) else None
    if not (callable(target) and getattr(target, "__name__", "").isidentifier()):
        raise Refusal(
            f"In compiled code, a scene is a function with a name, or a str. This is {scene.kind}."
        )
    return c.constant(name_of_scene(target))


@compiles(refuse_scene)
def _refuse_scene(c: Code, name: Value, names: Value) -> Value:
    return c.fail(scene_error, name, names, raises=SceneError)

"""A game that prints its input, and runs each line of its standard input within a frame."""

import json
import queue
import sys
import threading

from covey import App, AppExit, EventReader, Update, Vec2, World
from covey.assets import AssetServer
from covey.input import Clipboard, InputQueue, Key, Keyboard, Mouse, MouseButton
from covey.window import CloseRequested, Window, WindowPlugin, WindowResized
from covey.window.native import NativeWindow

lines = queue.SimpleQueue()
travel = [Vec2()]


def listen():
    for line in open(0, encoding="utf-8", closefd=False):  # noqa: SIM115
        lines.put(line)


def obey(world: World, resized: EventReader[WindowResized], closing: EventReader[CloseRequested]):
    keys, mouse = world.resource(Keyboard), world.resource(Mouse)
    for device, buttons in ((keys, Key), (mouse, MouseButton)):
        for button in buttons:
            if device.just_pressed(button):
                print("pressed", button)
            elif device is keys and keys.just_typed(button):
                print("repeated", button)
            if device.just_released(button):
                print("released", button)
    if keys.text:
        print("typed", *keys.text, sep="\ntyped ")
    if any(mouse.wheel):
        print("wheel", *mouse.wheel)
    if pasted := world.resource(Clipboard).pasted:
        print("pasted", ascii(pasted))
    travel[0] += mouse.motion
    for event in (*resized, *closing):
        print(event)
    names = {"window": world.resource(Window), "native": world.resource(NativeWindow)}
    names |= {"keys": keys, "mouse": mouse, "inputs": world.resource(InputQueue)}
    names |= {"clipboard": world.resource(Clipboard), "travel": travel, "AssetServer": AssetServer}
    while not lines.empty():
        exec(lines.get(), {"world": world, "AppExit": AppExit, "Key": Key, **names})


threading.Thread(target=listen, daemon=True).start()
options = {"width": 400, "height": 300} | json.loads(sys.argv[1])
app = App(on_error="raise").add_plugins(WindowPlugin("Puppet", **options))
if "icon" in options:
    from covey.render.image_loader import ImageLoader

    app.world.resource(AssetServer).add_loader(ImageLoader())
sys.exit(app.add_systems(Update, obey).run())

"""Playing the part of glfw, for the fixture `glfw`."""

from covey.window import Window
from covey.window.native import NativeWindow


def measure(glfw, units, pixels, scale):
    glfw.get_window_size.return_value = units
    glfw.get_framebuffer_size.return_value = pixels
    glfw.get_window_content_scale.return_value = (scale, scale)


def call_back(setter, *arguments):
    *handle, callback = setter.call_args.args
    callback(*handle, *arguments)


def frame(app):
    app.world.resource(NativeWindow)._poll(with_pads=True)
    app.update(1 / 60)
    app.world.resource(NativeWindow)._follow(app.world.resource(Window))

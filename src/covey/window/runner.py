"""Opening the window, running in it, and closing it."""

from contextlib import ExitStack

from covey import App, Headless
from covey.input import InputQueue
from covey.plugin.runners import DeferredCompiling, real_time
from covey.window.clipboard import serve_clipboard
from covey.window.interrupts import Interrupts
from covey.window.library import start_glfw
from covey.window.native import NativeWindow, WindowHooks
from covey.window.pacing import Pacer, frame_rate
from covey.window.window import Window, mistake_in


def open_window(app: App) -> None:
    """Open the window, unless it is open. After a WindowError the app is as it was before."""
    world = app.world
    if world.has_resource(NativeWindow):
        return
    window = world.resource(Window)
    if mistake := mistake_in(window):
        raise ValueError(mistake)
    before = (window.width, window.height, window.scale_factor)
    native = NativeWindow(start_glfw(), window, world.resource(InputQueue), world)
    world.insert_resource(native)
    try:
        hooks = world.extension(WindowHooks).on_open
        for hook in hooks:
            hook()
        # Only a full screen that is shown has its size, which Startup may want.
        native._show(window, awaits_picture=bool(hooks) and not window.fullscreen)
    except BaseException:
        window.width, window.height, window.scale_factor = before
        close_window(app)
        raise


def close_window(app: App) -> None:
    """Close the window, if it is open. It goes even if a hook raises."""
    world = app.world
    if world.has_resource(NativeWindow):
        with ExitStack() as steps:
            steps.callback(world.resource(NativeWindow)._destroy)
            steps.callback(world.remove_resource, NativeWindow)
            for hook in world.extension(WindowHooks).on_close:
                steps.callback(hook)


def run_in_window(app: App) -> None:
    """The runner that WindowPlugin sets. A Headless world gets no window."""
    if app.world.has_resource(Headless):
        real_time(app)
        return
    open_window(app)
    try:
        with DeferredCompiling(app) as compiling, Interrupts() as interrupts:
            _loop(app, interrupts, compiling)
    finally:
        close_window(app)


def _loop(app: App, interrupts: Interrupts, compiling: DeferredCompiling) -> None:
    world, pacer = app.world, Pacer()
    native = world.resource(NativeWindow)
    presents = bool(world.extension(WindowHooks).on_open)
    has_begun = False

    def frame_while_dragged() -> None:
        if app.exit_code is None:
            app.update()

    while app.exit_code is None:
        # The wait comes before the poll, so that a frame has the newest input.
        window = world.resource(Window)
        is_drawn = presents and native.size != (0, 0)
        pacer.wait(frame_rate(window.max_fps, window.vsync, native._refresh_rate, is_drawn))
        # Looking for gamepads can take long, and the first picture does not wait for it.
        interrupts.held_back(native._poll, has_begun, frame_while_dragged if has_begun else None)
        if app.exit_code is not None:
            break
        has_begun = True
        app.update()
        interrupts.held_back(native._follow, world.resource(Window))
        interrupts.held_back(serve_clipboard, native._glfw, world)
        if app.exit_code is None:
            compiling.step()

"""Drawing the layout onto the game's frame, from an app of its own."""

from covey import App, Res, System, external
from covey.assets import AssetPlugin
from covey.diagnostics.overlay.layout import OverlayLayout
from covey.diagnostics.overlay.meter import Meter
from covey.render import RenderFrame, RenderSubmit
from covey.text import TextPlugin
from covey.tooling.rendering import Renderer
from covey.tooling.systems import clock, name_of_system
from covey.tooling.world import tables_of
from covey.window import Window

# In nanoseconds. In between, the layout is drawn as it was, which costs far less.
_GRAPH_EVERY = 60_000_000
_FIGURES_EVERY = 400_000_000


@external
class Overlay(System):
    """A system of the game's render app. It only reads the game."""

    def __init__(self, game: App) -> None:
        self._game = game
        self._meter: Meter | None = None
        self._own_app: _OverlayApp | None = None
        self._graph_due = self._figures_due = 0
        game.sub_app("render").add_systems(RenderSubmit, self, order=1_000_000)

    def begin_update(self, is_shown: bool) -> None:
        if is_shown != (self._meter is not None):
            # Apart from its schedules, what Renderer.draw takes is the driver's and the display's.
            waiting = {name_of_system(Renderer.draw)}
            unlisted = {name_of_system(Renderer.extract), type(self).__name__}
            self._meter = Meter(waiting, unlisted) if is_shown else None
            self._graph_due = self._figures_due = 0
            self._game.profiler._listen(self._meter)
        if self._meter is not None:
            self._meter.begin_update(clock())

    def update(self, frame: Res[RenderFrame]) -> None:
        if (meter := self._meter) is None:
            return
        own_app = self._own_app = self._own_app or _OverlayApp()
        if (now := clock()) >= self._graph_due or not own_app.fits(frame):
            self._graph_due = now + _GRAPH_EVERY
            own_app.layout.show_graph(meter.frames)
            if now >= self._figures_due:
                self._figures_due = now + _FIGURES_EVERY if meter.frames else 0
                world = self._game.world
                tables = sum(len(table) > 0 for table in tables_of(world))
                own_app.layout.show_figures(meter, (len(world), tables, frame.draw_calls))
            own_app.refresh(frame)
        own_app.draw_over(frame)

    def stop(self) -> None:
        self._game.profiler._listen(None)
        if self._own_app is not None:
            self._own_app.app.close()


class _OverlayApp:
    """The overlay's app. It adds its passes to the game's, so a frame is still submitted once."""

    def __init__(self) -> None:
        self.app = App(threads=1).add_plugins(AssetPlugin(watch=False), TextPlugin())
        self.layout = OverlayLayout(self.app.world)
        self._renderer = self.app.world.resource(Renderer)

    def fits(self, frame: RenderFrame) -> bool:
        own, gpu = self._renderer.frame, self._renderer._gpu
        if gpu is None or gpu.is_lost():
            return False
        return (own._screen.size, own.scale_factor) == (frame._screen.size, frame.scale_factor)

    def refresh(self, frame: RenderFrame) -> None:
        world, screen, scale_factor = self.app.world, frame._screen, frame.scale_factor
        world.resource(Window).scale_factor = scale_factor
        self.layout.fit(screen.size[0] / scale_factor, screen.size[1] / scale_factor)
        self.app.update(0.0)
        self._renderer._extract(None, screen.size)

    def draw_over(self, frame: RenderFrame) -> None:
        own, screen = self._renderer.frame, frame._screen
        own._screen.view, own._screen.format = screen.view, screen.format
        own.encoder, own._screen.is_cleared = frame.encoder, True
        try:
            self._renderer.record_views()
        finally:
            del own.encoder
            own._screen.view = None

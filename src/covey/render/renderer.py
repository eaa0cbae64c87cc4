"""Taking a frame from the game's world, through the render schedules, to the window."""

from functools import partial

from covey.app.app import App
from covey.ecs.cloning.cloner import Cloner
from covey.ecs.epochs import Rewindable
from covey.ecs.external import external
from covey.ecs.world import World
from covey.render.frame import RenderFrame, View
from covey.render.gpu import GpuError, shared_gpu
from covey.render.image import MAX_SIDE
from covey.render.schedules import (
    Extract,
    Render,
    RenderBegin,
    RenderFinish,
    RenderStartup,
    RenderSubmit,
)
from covey.render.shortcuts import shortcuts
from covey.render.targets import Offscreen, Surface, Target
from covey.render.textures import Texture, Textures
from covey.render.views import pixels_of, scale_of
from covey.window import Window, WindowError
from covey.window.native import NativeWindow


@external
class Renderer(Rewindable):
    """A frame that nobody would see is not drawn, so a headless game needs no graphics device."""

    def __init__(self, game: App, drawing: App, *, always_draws: bool) -> None:
        self.game = game.world
        self.world = drawing.world
        self.frame = RenderFrame()
        # What each frame uses is looked up here, once.
        own = (RenderBegin, Render, RenderSubmit, RenderFinish)
        self._schedules = [drawing._schedules.to_change(each, "Renderer") for each in own]
        self._run = drawing._schedules.run
        self._extract_all = partial(
            game._schedules.run, game._schedules.to_change(Extract, "Renderer")
        )
        self._view = self.world._slot_for(View)
        self._window = self.game._slot_for(Window)
        self._has_started = False
        self._before_start: set[type] = set()  # the render world's resources that need no device
        self._always_draws = always_draws
        self._offscreen: Offscreen | None = None
        self._surface: Surface | None = None
        self._extracted_for: Surface | Offscreen | None = None
        self._drawn_on: Surface | Offscreen | None = None  # if nothing has been extracted since
        drawing.insert_resource(self.frame).configure_schedule(RenderStartup)
        self.game._rewindables.append(self)

    def __covey_clone__(self, cloner: Cloner) -> "Renderer":
        """The twin lacks what RenderStartup has made, and runs that when it first draws."""
        for kind, slot in self.world._slots.items() if self._has_started else ():
            if kind not in self._before_start:
                cloner.pair(slot.value, None)
        canvases = dict.fromkeys(("_offscreen", "_extracted_for", "_drawn_on"))
        return cloner.by_attributes(self, _has_started=False, **canvases)

    def rewind(self, captured: object) -> None:
        """The stamps have gone back too, so they do not tell that the views are out of date."""
        self.frame._basis = ()

    def open_surface(self) -> None:
        try:
            gpu = shared_gpu()
        except GpuError as error:
            raise WindowError(str(error)) from None
        self._surface = Surface(gpu, self.game.resource(NativeWindow))

    def close_surface(self) -> None:
        if self._surface is not None:
            self._surface.close()
            self._surface = self._extracted_for = None

    def extract(self, game: World, world: World) -> None:
        if self._surface is not None:
            width, height = self._surface.window.size
            if width and height:
                self._extract(self._surface, (min(width, MAX_SIDE), min(height, MAX_SIDE)))
        elif self._always_draws:
            self.extract_offscreen()

    def extract_offscreen(self) -> Offscreen:
        if self._offscreen is None:
            self._offscreen = Offscreen(shared_gpu())
        self._extract(self._offscreen, pixels_of(self._window.value))
        return self._offscreen

    def draw(self, world: World) -> None:
        canvas, self._extracted_for = self._extracted_for, None
        frame = self.frame
        if canvas is None or not canvas.acquire(frame._screen):
            return
        self._drawn_on = None
        submit, finish = self._schedules[2:]
        frame.encoder, frame.draw_calls = shortcuts().new_encoder(), 0
        try:
            self.record_views()
            for target in frame._targets or [frame._screen]:
                if not target.is_cleared:
                    target.begin_pass(frame.encoder).end()
            self._run(submit)
            shortcuts().submit(frame.encoder)
            self._run(finish)
            self._drawn_on = canvas
        finally:
            del frame.encoder
            frame._screen.view = None
            for target in (frame._screen, *frame._targets):
                target.is_cleared = False
            canvas.present()

    def last_picture(self) -> Texture | None:
        """The last frame of a game that draws. A window's cannot be read, so it is drawn again."""
        if self._drawn_on is None or not (self._surface or self._always_draws):
            return None
        if self._drawn_on is not self._offscreen:
            self._extracted_for = self._offscreen = self._offscreen or Offscreen(shared_gpu())
            self.draw(self.world)
        return None if self._offscreen is None else self._offscreen.texture

    def record_views(self) -> None:
        """Put the passes of each view into the frame's encoder."""
        begin, render = self._schedules[:2]
        self._run(begin)
        for view in self.frame.views:
            self._view.put(view)
            self._run(render)

    def _extract(self, canvas: Surface | Offscreen | None, size: tuple[int, int]) -> None:
        self._drawn_on = None
        if not self._has_started:
            self._before_start = set(filter(self.world.has_resource, self.world._slots))
            self.world.insert_resource(shared_gpu())
            self.world.insert_resource(Textures(shared_gpu()))
            self._has_started = True
            self.world.run_schedule(RenderStartup)
        if size != self.frame._screen.size:
            self.frame._screen = Target(size, (0.0, 0.0, 0.0, 1.0))
            self.frame.views, self.frame._targets = [], []
        self.frame._scale_factor = scale_of(self._window.value)
        self._extract_all()
        self._extracted_for = canvas

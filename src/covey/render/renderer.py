"""Taking a frame from the game's world, through the render schedules, to the window."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from covey import App, World, external
from covey.plugin import Cloner, Rewindable, RunFrame, resource_slot, resource_types
from covey.plugin.schedules import failure_filter, schedule_function, system_names
from covey.render.frame import RenderFrame, View
from covey.render.gpu import Gpu, GpuError, working_gpu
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
from covey.render.surface import Surface
from covey.render.targets import Offscreen, RenderTarget
from covey.render.textures import Texture, Textures
from covey.render.views import pixels_of, scale_of
from covey.window import Window
from covey.window.native import NativeWindow

_OF_ANOTHER_DEVICE = re.compile("doesn't match Device|device is lost")  # in wgpu's errors


@external
class Renderer(Rewindable):
    """A frame that nobody would see is not drawn, so a headless game needs no graphics device."""

    def __init__(self, game: App, drawing: App, *, always_draws: bool) -> None:
        self.game = game.world
        self.world = drawing.world
        self.frame = RenderFrame()
        # What each frame uses is looked up here, once.
        own = (RenderBegin, Render, RenderSubmit, RenderFinish)
        self._schedules = [schedule_function(drawing, each) for each in own]
        self._extract_all = schedule_function(game, Extract)
        self._view = resource_slot(self.world, View)
        self._window = resource_slot(self.game, Window)
        self._raising = failure_filter(game, drawing)
        self._gpu: Gpu | None = None  # the device that RenderStartup has run for
        self._drawing = drawing
        self._started: list[str] = []  # the systems that RenderStartup had then
        self._has_changed_device = False
        self._was_interrupted = False  # The render world may then be half updated.
        self._fatal = ""  # why nothing more can be drawn
        self._before_start: set[type] = set()  # the render world's resources that need no device
        self._always_draws = always_draws
        self._offscreen: Offscreen | None = None
        self._surface: Surface | None = None
        self._extracted_for: Surface | Offscreen | None = None
        self._drawn_on: Surface | Offscreen | None = None  # if nothing has been extracted since
        drawing.insert_resource(self.frame).configure_schedule(RenderStartup)
        self.game.add_extension(self)
        game.wrap_frame(self.around_frame, while_paused=True)

    def __covey_clone__(self, cloner: Cloner) -> "Renderer":
        """The twin lacks what RenderStartup has made, and runs that when it first draws."""
        for kind in resource_types(self.world) if self._gpu else ():
            if kind not in self._before_start:
                cloner.pair(resource_slot(self.world, kind).value, None)
        canvases = dict.fromkeys(("_offscreen", "_extracted_for", "_drawn_on"))
        return cloner.by_attributes(self, _gpu=None, **canvases)

    def rewind(self, captured: object) -> None:
        """The stamps have gone back too, so they do not tell that the views are out of date."""
        self.frame._basis = ()

    def open_surface(self) -> None:
        self._surface = Surface(self.game.resource(NativeWindow))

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
            self._offscreen = Offscreen()
        self._extract(self._offscreen, pixels_of(self._window.value))
        return self._offscreen

    def draw(self, world: World) -> None:
        canvas, self._extracted_for = self._extracted_for, None
        if canvas is None or self._gpu is None:
            return
        with self._surviving_loss(self._gpu):
            if canvas.acquire(self.frame._screen):
                self._draw_on(canvas)
            else:  # What Extract has uploaded takes up memory until something is submitted.
                self._gpu.queue.submit([])

    def last_picture(self) -> Texture | None:
        """The last frame of a game that draws. A window's cannot be read, so it is drawn again."""
        if self._drawn_on is None or not (self._surface or self._always_draws):
            return None
        if self._drawn_on is not self._offscreen:
            self._extracted_for = self._offscreen = self._offscreen or Offscreen()
            self.draw(self.world)
        return None if self._offscreen is None else self._offscreen.texture

    def record_views(self) -> None:
        """Put the passes of each view into the frame's encoder."""
        begin, render = self._schedules[:2]
        begin()
        for view in self.frame.views:
            self._view.put(view)
            render()

    def _draw_on(self, canvas: Surface | Offscreen) -> None:
        frame, self._drawn_on = self.frame, None
        submit, finish = self._schedules[2:]
        frame.encoder, frame.draw_calls = shortcuts().new_encoder(), 0
        try:
            self.record_views()
            for target in frame._targets or [frame._screen]:
                if not target.is_cleared:
                    target.begin_pass(frame.encoder).end()
            submit()
            shortcuts().submit(frame.encoder)
            finish()
            self._drawn_on = canvas
        finally:
            del frame.encoder
            frame._screen.view = None
            for target in (frame._screen, *frame._targets):
                target.is_cleared = False
            canvas.present()

    def _extract(self, canvas: Surface | Offscreen | None, size: tuple[int, int]) -> None:
        self._drawn_on = self._extracted_for = None
        gpu, frame = self._working_gpu(), self.frame
        with self._surviving_loss(gpu):
            startup = system_names(self._drawing, RenderStartup)
            starts_anew = gpu is not self._gpu or self._was_interrupted or startup != self._started
            if size != frame._screen.size or starts_anew:
                frame._screen = RenderTarget(size, (0.0, 0.0, 0.0, 1.0))
                frame.views, frame._targets = [], []
            if starts_anew:
                self._started = startup
                self._start(gpu)
                self._was_interrupted = False
            is_occluded = isinstance(canvas, Surface) and canvas.is_occluded
            if canvas is not None and is_occluded and not canvas.acquire(frame._screen):
                return
            frame.scale_factor = scale_of(self._window.value)
            self._extract_all()
            self._extracted_for = canvas

    def _start(self, gpu: Gpu) -> None:
        """RenderStartup replaces all that was on the last device, so Extract sends it again."""
        if self._gpu is None:
            self._before_start = set(resource_types(self.world))
        self._has_changed_device |= self._gpu not in (None, gpu)
        if gpu is not self._gpu or self._was_interrupted:  # Otherwise targets keep their contents.
            self.world.insert_resource(Textures(gpu))
        self._gpu = gpu
        self.world.insert_resource(gpu)
        self.world.run_schedule(RenderStartup)

    def _working_gpu(self) -> Gpu:
        if self._fatal:
            raise GpuError(self._fatal)
        return working_gpu() if self._surface is None else self._surface.working_gpu()

    def around_frame(self, run: RunFrame, delta: float, time: float | None) -> None:
        self._check_device()
        run(delta, time)

    def _check_device(self) -> None:
        """Between frames no policy for failures applies, so an error here ends `App.run`."""
        if self._gpu is not None and (self._surface or self._always_draws):
            self._working_gpu()

    @contextmanager
    def _surviving_loss(self, gpu: Gpu) -> Iterator[None]:
        """A loss ends the block. No system is blamed for it, nor disabled."""
        raising = self._raising(lambda error: gpu.is_lost() or self._is_stale(error))
        try:
            with raising:
                yield
        except KeyboardInterrupt:
            self._was_interrupted = True
            raise
        except Exception as error:
            if gpu.is_lost():
                return
            if not self._is_stale(error):
                raise
            self._fatal = (
                "The graphics device has been replaced, but a render pass still uses an object of "
                "the old one. Make what holds pipelines, buffers and textures in RenderStartup, "
                "which runs again for each device."
            )
            raise GpuError(self._fatal) from error

    def _is_stale(self, error: Exception) -> bool:
        return self._has_changed_device and bool(_OF_ANOTHER_DEVICE.search(str(error)))

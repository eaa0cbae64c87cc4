"""Taking a frame from the game's world, through the render schedules, to the window."""

from covey.ecs.world import World
from covey.render.frame import RenderFrame
from covey.render.gpu import Gpu, GpuError, shared_gpu
from covey.render.image import MAX_SIDE
from covey.render.schedules import (
    Extract,
    Render,
    RenderBegin,
    RenderFinish,
    RenderStartup,
    RenderSubmit,
)
from covey.render.targets import Offscreen, Surface, Target
from covey.render.textures import Textures
from covey.render.views import pixels_of, scale_of
from covey.window import Window, WindowError
from covey.window.native import NativeWindow


class Renderer:
    """A frame that nobody would see is not drawn, so a headless game needs no graphics device."""

    def __init__(self, game: World, world: World, *, always_draws: bool) -> None:
        self.game = game
        self.world = world
        self._always_draws = always_draws
        self._frame = RenderFrame()
        self._offscreen: Offscreen | None = None
        self._surface: Surface | None = None
        self._extracted_for: Surface | Offscreen | None = None
        world.insert_resource(self._frame)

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
        self._extract(self._offscreen, pixels_of(self.game.resource(Window)))
        return self._offscreen

    def draw(self, world: World) -> None:
        canvas, self._extracted_for = self._extracted_for, None
        frame = self._frame
        if canvas is None or not canvas.acquire(frame._screen):
            return
        gpu = world.resource(Gpu)
        frame.encoder, frame.draw_calls = gpu.device.create_command_encoder(), 0
        try:
            world.run_schedule(RenderBegin)
            for view in frame.views:
                world.insert_resource(view)
                world.run_schedule(Render)
            for target in {frame._screen, *(view._target for view in frame.views)}:
                if not target.is_cleared:
                    target.begin_pass(frame.encoder).end()
            world.run_schedule(RenderSubmit)
            gpu.queue.submit([frame.encoder.finish()])
            world.run_schedule(RenderFinish)
        finally:
            del frame.encoder
            frame._screen.view = None
            canvas.present()

    def _extract(self, canvas: Surface | Offscreen, size: tuple[int, int]) -> None:
        if not self.world.has_resource(Gpu):
            self.world.insert_resource(shared_gpu())
            self.world.insert_resource(Textures(shared_gpu()))
            self.world.run_schedule(RenderStartup)
        self._frame._screen = Target(size, (0.0, 0.0, 0.0, 1.0))
        self._frame._scale_factor = scale_of(self.game.resource(Window))
        self._frame.views = []
        self.game.run_schedule(Extract)
        self._extracted_for = canvas

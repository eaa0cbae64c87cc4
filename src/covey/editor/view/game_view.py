"""Drawing the game into a texture, through its own cameras or through the editor's."""

import math

from covey import App, Color, Vec2
from covey.editor.view.cameras import EditorCamera, EditorCamera2D, EditorCamera3D, Size
from covey.mesh import OrbitControls
from covey.plugin import EVERY_MODE
from covey.plugin.frames import frame_status
from covey.render import Camera2D, Extract, Scaling, View
from covey.render.drawing import Texture, extract_views
from covey.tooling.drawables import Projection3D
from covey.tooling.rendering import Offscreen, Renderer, of_screen, pixels_of
from covey.window import Window


class GameView:
    def __init__(self) -> None:
        self.camera: EditorCamera | None = None
        self.views: list[View] = []
        """Those of the last picture: the one that shows the world, and the screen's."""
        self.density = 1.0
        """The pixels of that picture to one logical pixel of the editor."""
        self._canvas = Offscreen()
        self._app: App | None = None
        self._uses_camera = False

    def draw(self, app: App, size: Size, scale: float, *, uses_camera: bool) -> Texture | None:
        """Without the editor's camera, the picture has the shape of the game's window."""
        if not (app.world.has_resource(Renderer) and frame_status(app).has_started):
            self.views = []
            return None
        renderer, window = app.world.resource(Renderer), app.world.resource(Window)
        if app is not self._app:
            self._attach(app, renderer)
        if uses_camera != self._uses_camera:
            renderer.frame._basis = ()
        self._uses_camera, self.density = uses_camera, scale
        if not uses_camera:
            fit = max(0.01, min(size[0] / window.width, size[1] / window.height))
            # Pixel art would shrink to a whole multiple, so it is drawn larger and scaled down.
            is_whole = any(each.scaling is Scaling.PIXELS for each in app.world.query(Camera2D))
            if window.scale_factor != (factor := math.ceil(fit) if is_whole else fit):
                window.scale_factor = factor
            size, self.density = pixels_of(window), scale * factor / fit
        renderer._extract(self._canvas, size)
        renderer.draw(renderer.world)
        return self._canvas.texture

    def _attach(self, app: App, renderer: Renderer) -> None:
        frame, shown = renderer.frame, list[View]()
        games: list[View] = []

        def look_through_camera() -> None:
            nonlocal games, shown
            if frame.views is not shown:
                games = frame.views
            on_screen = [each for each in games[:-1] if each._target is frame._screen]
            main = next((each for each in on_screen if each.custom_projection), None)
            main = main or next(iter(on_screen), games[-1])
            views = [main, games[-1]]
            if self._uses_camera:
                views = self._seen(main, games[-1])
                frame.views = shown = [v for v in games if v._target is not frame._screen] + views
            self.views = views

        self._app, renderer._always_draws = app, False
        app.add_systems(
            Extract, look_through_camera, after=extract_views, order=-999, modes=EVERY_MODE
        )

    def _seen(self, main: View, screen: View) -> list[View]:
        """A view that has not moved stays the same object, by which drawing knows to rest."""
        size, scale, lens = main._target.size, self.density, main.custom_projection
        if isinstance(lens, Projection3D) and not isinstance(self.camera, EditorCamera3D):
            assert self._app is not None and main.camera is not None
            controls = self._app.world.try_get(main.camera, OrbitControls)
            self.camera = EditorCamera3D(lens, controls.target if controls else None)
        elif lens is None and not isinstance(self.camera, EditorCamera2D):
            self.camera = EditorCamera2D(main.projection, Vec2(*size) / scale)
        assert self.camera is not None
        clear = Color(0, 0, 0, 0)
        flat = View(None, of_screen(size, scale), screen.layers, clear, main._target, main.frame)
        views = [self.camera.view(main, size, scale), flat]
        is_same = [vars(each) for each in views] == [vars(each) for each in self.views]
        return self.views if is_same else views

"""All of the engine's plugins in one."""

from covey.app.app import App, Plugin
from covey.plugin import wrong_type


class DefaultPlugins:
    """The plugins that most games need, as one plugin.

    It adds transforms, assets, input, a window, 2D drawing, sound, scenes, scripts, tweens and the
    F3 overlay.

    To give one of them options, pass it: `DefaultPlugins(WindowPlugin(title="Pong"))`.
    """

    def __init__(self, *configured: Plugin) -> None:
        self._configured = configured

    def build(self, app: App) -> None:
        """Add each of the default plugins that the app does not have yet."""
        # They are imported only now, so that a program which needs none of them does not pay.
        from covey.assets import AssetPlugin
        from covey.audio import AudioPlugin
        from covey.diagnostics import OverlayPlugin
        from covey.input import InputPlugin
        from covey.render import RenderPlugin
        from covey.scene import ScenePlugin
        from covey.scripting import ScriptPlugin
        from covey.sprite import SpritePlugin
        from covey.text import TextPlugin
        from covey.transform import TransformPlugin
        from covey.tween import TweenPlugin
        from covey.ui import ButtonPlugin
        from covey.window import WindowPlugin

        basic = (TransformPlugin, AssetPlugin, InputPlugin, WindowPlugin, AudioPlugin)
        drawing = (RenderPlugin, SpritePlugin, TextPlugin, ButtonPlugin)
        kinds = (*basic, *drawing, ScenePlugin, ScriptPlugin, TweenPlugin, OverlayPlugin)
        for plugin in self._configured:
            if type(plugin) not in kinds:
                example = "one of its own plugins, such as WindowPlugin(title=...)"
                advice = "Give other plugins to add_plugins."
                raise wrong_type("DefaultPlugins", example, plugin, advice)
        for kind in kinds:
            app.add_plugins(*[plugin for plugin in self._configured if type(plugin) is kind])
            app.require_plugin(kind)

"""The plugin that draws text."""

from dataclasses import dataclass

from covey import App, World
from covey.assets import AssetServer
from covey.render import Extract, RenderStartup
from covey.render.drawing import track_drawn
from covey.sprite import SpritePlugin
from covey.sprite.drawing import SpriteRenderer, StartSprites, extract_sprites
from covey.text.component import Text
from covey.text.extraction import TextRenderer, extract_text
from covey.text.font import FontLoader


@dataclass(frozen=True)
class TextPlugin:
    """Loads fonts, and draws each Text."""

    def build(self, app: App) -> None:
        """Add the loader of fonts, and the systems that draw text."""
        app.require_plugin(SpritePlugin)
        server = app.world.resource(AssetServer).add_loader(FontLoader())
        track_drawn(app.world, Text)
        app.add_systems(Extract, extract_text, after=extract_sprites)

        def start_text(world: World) -> None:
            world.insert_resource(TextRenderer(world.resource(SpriteRenderer), server))

        app.sub_app("render").add_systems(RenderStartup, start_text, after=StartSprites)

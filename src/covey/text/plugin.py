"""The plugin that draws text."""

from dataclasses import dataclass

from covey import App, SystemSet, World
from covey.assets import AssetServer
from covey.render import Extract, RenderStartup
from covey.sprite import SpritePlugin
from covey.sprite.extraction import extract_sprites, track_drawn
from covey.sprite.painter import Painter
from covey.sprite.plugin import START_PAINTER
from covey.text.component import Text
from covey.text.font import FontLoader
from covey.text.typesetter import Typesetter, extract_text

START_TYPESETTER = SystemSet("start_typesetter")


@dataclass(frozen=True)
class TextPlugin:
    """Loads fonts, and draws each Text."""

    def build(self, app: App) -> None:
        app.require_plugin(SpritePlugin)
        server = app.world.resource(AssetServer).add_loader(FontLoader())
        track_drawn(app.world, Text)
        app.add_systems(Extract, extract_text, after=extract_sprites)

        def start_typesetter(world: World) -> None:
            world.insert_resource(Typesetter(world.resource(Painter), server))

        app.sub_app("render").add_systems(
            RenderStartup, start_typesetter, after=START_PAINTER, in_set=START_TYPESETTER
        )

"""The plugin that lights what 2D cameras see."""

from dataclasses import dataclass

from covey import App, Mode, PostUpdate
from covey.lighting.drawing import Lighting, draw_light_maps, extract_lights
from covey.lighting.flicker import flicker_lights
from covey.render import Extract, RenderBegin
from covey.sprite import SpritePlugin
from covey.sprite.drawing import prepare_sprites


@dataclass(frozen=True)
class LightingPlugin:
    """Lights sprites, shapes, text, tiles and particles. With no light it changes nothing."""

    def build(self, app: App) -> None:
        """Add the systems that make lights flicker and draw the light maps."""
        app.require_plugin(SpritePlugin)
        lighting = Lighting()
        app.world.add_extension(lighting)
        app.add_systems(PostUpdate, flicker_lights, modes=Mode.PREVIEW | Mode.PLAY)
        app.add_systems(Extract, extract_lights)
        drawing = app.sub_app("render").insert_resource(lighting)
        drawing.add_systems(RenderBegin, draw_light_maps, before=prepare_sprites)

"""The plugin that simulates and draws particles."""

from dataclasses import dataclass

from covey import App, Mode, PostUpdate
from covey.particles.drawing import extract_particles, prepare_particles
from covey.particles.emitter import ParticleEmitter
from covey.particles.saving import Particles
from covey.particles.simulation import (
    ParticleLog,
    check_emitters,
    has_particles,
    simulate_particles,
)
from covey.render import Extract, RenderBegin
from covey.render.drawing import track_drawn
from covey.sprite import SpritePlugin
from covey.sprite.drawing import extract_sprites, prepare_sprites
from covey.transform import propagate_transforms


@dataclass(frozen=True)
class ParticlePlugin:
    """Plays each ParticleEmitter, in PREVIEW and PLAY."""

    def build(self, app: App) -> None:
        """Add the systems that check, simulate and draw particles."""
        app.require_plugin(SpritePlugin)
        track_drawn(app.world, ParticleEmitter)
        app.insert_resource(ParticleLog())
        app.world.add_extension(Particles(app.world))
        modes = Mode.PREVIEW | Mode.PLAY
        app.add_systems(PostUpdate, check_emitters, after=propagate_transforms, modes=modes)
        app.add_systems(
            PostUpdate, simulate_particles, after=check_emitters, run_if=has_particles, modes=modes
        )
        app.add_systems(Extract, extract_particles, after=extract_sprites)
        app.sub_app("render").add_systems(RenderBegin, prepare_particles, after=prepare_sprites)

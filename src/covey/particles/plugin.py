"""The plugin that simulates and draws particles."""

from dataclasses import dataclass

from covey import App, Mode, PostUpdate
from covey.particles.drawing import extract_particles, prepare_particles
from covey.particles.emitter import ParticleEmitter
from covey.particles.simulation import Particles, simulate_particles
from covey.render import Extract, RenderBegin
from covey.render.drawing import track_drawn
from covey.sprite import SpritePlugin
from covey.sprite.drawing import extract_sprites, prepare_sprites
from covey.transform import propagate_transforms


@dataclass(frozen=True)
class ParticlePlugin:
    """Plays each ParticleEmitter, in PREVIEW and PLAY."""

    def build(self, app: App) -> None:
        app.require_plugin(SpritePlugin)
        track_drawn(app.world, ParticleEmitter)
        particles = Particles(app.world)
        app.insert_resource(particles)
        app.world.add_extension(particles)
        modes = Mode.PREVIEW | Mode.PLAY
        app.add_systems(PostUpdate, simulate_particles, after=propagate_transforms, modes=modes)
        app.add_systems(Extract, extract_particles, after=extract_sprites)
        app.sub_app("render").add_systems(RenderBegin, prepare_particles, after=prepare_sprites)

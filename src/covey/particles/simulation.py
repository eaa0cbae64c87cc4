"""The system that moves particles, and the place where they are kept."""

from typing import Any

from covey.ecs._core import Query
from covey.ecs.commands import Commands
from covey.ecs.entity import Entity
from covey.ecs.epochs import Rewindable
from covey.ecs.external import external
from covey.ecs.parameters import Res, ResMut
from covey.ecs.query_spec import Mut
from covey.particles._swarm import Swarms
from covey.particles.checks import check
from covey.particles.emitter import MOST_PARTICLES, ParticleEmitter
from covey.render.complaints import Complaints
from covey.schedule.modes import Mode
from covey.schedule.time import Time
from covey.transform import GlobalTransform

_STATE_LEAF = ParticleEmitter.__schema__.by_name["_time"].first_leaf
_AS_THEY_ARE = (
    *("rate", "burst", "burst_interval", "duration", "prewarm", "emitting", "despawn"),
    *("life", "life_variation", "direction", "spread", "outward", "speed", "speed_variation"),
    *("drag", "local"),
)


@external
class Particles(Rewindable):
    """A resource. A snapshot copies the particles; after a load, emitters make theirs again."""

    def __init__(self) -> None:
        self.swarms = Swarms(_STATE_LEAF, MOST_PARTICLES)
        self.complaints = Complaints()

    def capture(self) -> Swarms:
        return self.swarms.copy()

    def rewind(self, captured: Swarms | None) -> None:
        self.swarms = Swarms(_STATE_LEAF, MOST_PARTICLES) if captured is None else captured.copy()

    def complain(self, entity: int, problem: str) -> None:
        rule = problem.partition(", but")[0]  # A wrong value may differ in every frame.
        self.complaints.say(f"The ParticleEmitter of {Entity(entity)} is stopped. {problem}", rule)


def simulate_particles(
    emitters: Query[tuple[Mut[ParticleEmitter], GlobalTransform]],
    particles: ResMut[Particles],
    time: Res[Time],
    mode: Res[Mode],
    commands: Commands,
) -> None:
    """In PostUpdate: move particles, give off new ones, and despawn the effects that are over."""

    def settings_of(entity: int) -> dict[str, Any] | None:
        emitter = emitters[Entity(entity)][0]
        try:
            check(emitter)
        except ValueError as error:
            particles.complain(entity, str(error))
            return None
        settings = {name: getattr(emitter, name) for name in _AS_THEY_ARE}
        settings["width"], settings["height"] = emitter.area
        settings["gravity_x"], settings["gravity_y"] = emitter.gravity
        return settings | {"shape": emitter.shape.value, "seed": emitter.seed or entity}

    matches, since, _, _ = emitters._native()
    is_playing = mode is Mode.PLAY
    for entity in particles.swarms.advance(
        matches, since, time.delta, is_playing, settings_of, particles.complain
    ):
        commands.despawn(Entity(entity))

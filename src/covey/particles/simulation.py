"""The system that moves particles, and the place where they are kept."""

from typing import Any, TypeAlias

from covey import Commands, Entity, Mode, Mut, Query, Res, ResMut, Time, World, external
from covey.ecs.cloning.cloner import RULES
from covey.particles._swarm import Swarm, Swarms
from covey.particles.checks import check
from covey.particles.emitter import MOST_PARTICLES, ParticleEmitter
from covey.plugin import Rewindable, native_query
from covey.render.drawing import ErrorReporter
from covey.transform import GlobalTransform

_STATE_LEAF = ParticleEmitter.__schema__.by_name["_time"].first_leaf
_AS_THEY_ARE = (
    *("rate", "burst", "burst_interval", "duration", "prewarm", "emitting", "despawn"),
    *("life", "life_variation", "direction", "spread", "outward", "speed", "speed_variation"),
    *("drag", "local"),
)
_Place: TypeAlias = tuple[float, float, float, float, float, float]
_SavedSwarm: TypeAlias = tuple[tuple[float, float, float, float], _Place, int, bool, bool, bytes]

RULES[Swarms] = lambda swarms, cloner: swarms.copy()


@external
class Particles(Rewindable):
    """The resource that has the particles. Snapshots and saves have them too."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.swarms = Swarms(_STATE_LEAF, MOST_PARTICLES)
        self.errors = ErrorReporter()

    def capture(self) -> Swarms:
        return self.swarms.copy()

    def rewind(self, captured: Swarms | None) -> None:
        self.swarms = Swarms(_STATE_LEAF, MOST_PARTICLES) if captured is None else captured.copy()

    def to_save(self) -> Any:
        swarms = self.swarms.by_entity.items()
        return [(entity, each.state()) for entity, each in swarms if each is not None] or None

    def from_save(self, state: Any) -> None:
        import msgspec  # It is slow to import, and only loading needs it.

        for entity, saved in msgspec.convert(state, list[tuple[int, _SavedSwarm]]):
            emitter = self._world.try_get(Entity(entity), ParticleEmitter)
            if emitter is not None and (settings := self.settings_of(entity, emitter)) is not None:
                self.swarms.by_entity[entity] = Swarm.of_state(saved, settings, MOST_PARTICLES)

    def settings_of(self, entity: int, emitter: ParticleEmitter) -> dict[str, Any] | None:
        """The emitter's values as a swarm takes them. It is None if one of them is wrong."""
        try:
            check(emitter)
        except ValueError as error:
            self.complain(entity, str(error))
            return None
        settings = {name: getattr(emitter, name) for name in _AS_THEY_ARE}
        settings["width"], settings["height"] = emitter.area
        settings["gravity_x"], settings["gravity_y"] = emitter.gravity
        return settings | {"shape": emitter.shape.value, "seed": emitter.seed or entity}

    def complain(self, entity: int, problem: str) -> None:
        rule = problem.partition(", but")[0]  # A wrong value may differ in every frame.
        self.errors.report(f"The ParticleEmitter of {Entity(entity)} is stopped. {problem}", rule)


def simulate_particles(
    emitters: Query[tuple[Mut[ParticleEmitter], GlobalTransform]],
    particles: ResMut[Particles],
    time: Res[Time],
    mode: Res[Mode],
    commands: Commands,
) -> None:
    """In PostUpdate: move particles, give off new ones, and despawn the effects that are over."""

    def settings_of(entity: int) -> dict[str, Any] | None:
        return particles.settings_of(entity, emitters[Entity(entity)][0])

    matches, since, _, _ = native_query(emitters)
    is_playing = mode is Mode.PLAY
    for entity in particles.swarms.advance(
        matches, since, time.delta, is_playing, settings_of, particles.complain
    ):
        commands.despawn(Entity(entity))

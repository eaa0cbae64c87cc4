"""A fountain in its steady state, in which a sixtieth of the particles is replaced each frame."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.bodies import DELTA
from benchmarks.race import Contender, Disagreement, Scale, race
from benchmarks.table import Row, speed_up, time_ratio
from covey import App, Vec2
from covey.particles import ParticleEmitter, ParticlePlugin
from covey.particles.pool import ParticlePool
from covey.render import RenderFrame, RenderPlugin
from covey.render.gpu import shared_gpu

FRAMES = 15  # a round. The dead are dropped about once in so many, so that is timed too.
_F = np.float32


def against_numpy(scale: Scale) -> Iterator[Row]:
    count = scale.entities(200_000, tiny=600)
    emitter = ParticleEmitter(rate=count, seed=1, gravity=Vec2(10, -200), drag=0.5, size=1)
    fountains: dict[str, _Fountain | _NumPyFountain] = {
        "Covey": _Fountain(emitter, is_drawn=False),
        "NumPy": _NumPyFountain(emitter, keeps_dead=False),
        "tuned": _NumPyFountain(emitter, keeps_dead=True),
    }
    contenders = [Contender(name, each.run, each.positions) for name, each in fountains.items()]
    for each in contenders * 6:  # until the first have died
        each.run()
    native, peer, tuned = (each / FRAMES for each in race(contenders, scale.repeats(60), 1e-6))
    work = f"A frame of {count:,} particles"
    yield speed_up(f"{work}, not drawn", native, "NumPy", peer, at_least=3)
    yield speed_up(f"{work}, not drawn", native, "NumPy, dropping the dead as rarely", tuned, None)

    drawn = _Fountain(emitter, is_drawn=True)
    drawn.app.world.get(drawn.entity, ParticleEmitter).prewarm = 2
    wait: Any = shared_gpu().device._poll_wait
    frame = Contender("Covey", drawn.frame, drawn.positions, prepare=wait)
    (whole,) = race([frame], scale.repeats(30))
    if (calls := drawn.app.sub_app("render").world.resource(RenderFrame).draw_calls) != 1:
        raise Disagreement(f"The particles took {calls} draw calls.")
    yield time_ratio(f"{work}, in one draw call", whole, "not drawn", native, None)


class _Fountain:
    def __init__(self, emitter: ParticleEmitter, is_drawn: bool) -> None:
        plugins = RenderPlugin(offscreen=is_drawn), ParticlePlugin()
        self.app = App(threads=1).add_plugins(*plugins)
        self.entity = self.app.world.spawn(emitter)

    def frame(self) -> None:
        self.app.update(DELTA)

    def run(self) -> None:
        for _ in range(FRAMES):
            self.app.update(DELTA)

    def positions(self) -> NDArray[np.float32]:
        return self.app.world.resource(ParticlePool).living(self.entity)[:, :2]


class _NumPyFountain:
    """It has f32 columns that change in place. With `keeps_dead` it copies Covey's method too."""

    def __init__(self, emitter: ParticleEmitter, keeps_dead: bool) -> None:
        self.emitter, self.keeps_dead = emitter, keeps_dead
        self.columns = np.zeros((7, int(2 * emitter.rate)), _F)  # x, y, velocity, born, dies, luck
        self.spare = np.zeros(self.columns.shape[1], _F)
        self.rows, self.now, self.owed = 0, 0.0, 0.0
        self.key = _mixed(_mixed(emitter.seed, np.array([1]))[0], np.array([0]))[0]

    def run(self) -> None:
        for _ in range(FRAMES):
            self.now += DELTA
            self._age()
            self._give_off()

    def positions(self) -> NDArray[np.float32]:
        return self.columns[:2, : self.rows].T[self.columns[5, : self.rows] > _F(self.now)]

    def _age(self) -> None:
        alive = self.columns[5, : self.rows] > _F(self.now)
        count = int(np.count_nonzero(alive))
        if self.rows - count > (count // 4 if self.keeps_dead else 0):
            kept = np.flatnonzero(alive)
            for column in self.columns:
                column[:count] = column.take(kept, out=self.spare[:count], mode="clip")
            self.rows = count
        kept, gained, fallen = _flight(self.emitter.drag, np.array(DELTA))
        spare = self.spare[: self.rows]
        for axis, gravity in enumerate(self.emitter.gravity):
            position, velocity = self.columns[axis : axis + 3 : 2, : self.rows]
            np.multiply(velocity, gained, out=spare)
            spare += fallen * gravity
            position += spare
            velocity *= kept
            velocity += gained * gravity

    def _give_off(self) -> None:
        own, owed = self.emitter, self.owed
        self.owed += DELTA * own.rate
        numbers = np.arange(math.ceil(owed - 1e-7), math.ceil(self.owed - 1e-7))
        age = DELTA - (numbers - owed) / own.rate
        parts = _mixed(self.key, 2 * numbers).view(np.uint16).reshape(-1, 4).T
        life, angle, speed = (parts[:3].astype(_F) * 2 - 0xFFFF) / 0x10000
        angle = own.direction + own.spread / 2 * angle
        speed = own.speed + own.speed * own.speed_variation * speed
        kept, gained, fallen = _flight(own.drag, age)
        new = self.columns[:, self.rows : self.rows + len(numbers)]
        for axis, (part, gravity) in enumerate(zip((np.cos, np.sin), own.gravity, strict=True)):
            velocity = speed * part(angle)
            new[axis] = velocity * gained + gravity * fallen
            new[axis + 2] = velocity * kept + gravity * gained
        new[4] = self.now - age
        new[5] = new[4] + own.life + own.life * own.life_variation * life
        new[6].view(np.uint32)[:] = _mixed(self.key, 2 * numbers + 1) >> np.uint64(32)
        self.rows += len(numbers)


def _flight(drag: float, seconds: NDArray[np.float64]) -> tuple[Any, Any, Any]:
    gained = np.expm1(-drag * seconds) / -drag
    return _F(1 - drag * gained), _F(gained), _F((seconds - gained) / drag)


def _mixed(key: int, numbers: NDArray[np.int64]) -> NDArray[np.uint64]:
    bits = np.uint64(key) + numbers.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(bits ^ bits >> np.uint64(31))

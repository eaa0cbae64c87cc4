"""JSON scenes: whether their time is linear in the entities, and what spawning a prefab costs."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.race import Contender, Scale, race
from benchmarks.table import Row, time_ratio
from covey import App, ChildOf, Component, Entity, Name, World, batch
from covey.assets import AssetPlugin
from covey.scene import ScenePlugin, load, save, spawn_prefab
from covey.transform import Transform


class Unit(Component):
    health: int = 100
    target: Entity | None = None


def linearity(scale: Scale) -> Iterator[Row]:
    """Each round of the small scene runs ten times, so that both handle as many entities."""
    count = scale.entities(100_000)
    with tempfile.TemporaryDirectory() as folder:
        large, small = _Scene(Path(folder), count, 1), _Scene(Path(folder), count // 10, 10)
        for verb, contenders in (
            ("Save", [large.saving(), small.saving()]),
            ("Load", [large.loading(), small.loading()]),
        ):
            ours, theirs = race(contenders, scale.repeats(3), expected=[count, 50 * count])
            work = f"{verb} a JSON scene of {count:,}, per entity"
            yield time_ratio(work, ours / count, f"{count // 10:,}", theirs / count, at_most=1.5)


class _Scene:
    """Families of five, in which each entity has a name, a transform and a reference."""

    def __init__(self, folder: Path, count: int, times: int) -> None:
        self._file, self._times = folder / f"{count}.json", times
        self._world, self._loaded = World(), list[World]()
        places = np.random.default_rng(0).uniform(-1000, 1000, (count, 3))
        ids = self._world.spawn_batch(count, batch(Transform, translation=places))
        for at, entity in enumerate(map(Entity, ids.tolist())):
            self._world.insert(entity, Name(f"unit {at}"), Unit(50, ids[at - 1]))
            if at % 5:
                self._world.insert(entity, ChildOf(ids[at - at % 5]))

    def saving(self) -> Contender:
        def run() -> None:
            for _ in range(self._times):
                save(self._world, self._file)

        def result() -> list[int]:
            entries = json.loads(self._file.read_bytes())["entities"] * self._times
            return [len(entries), sum(each["Unit"]["health"] for each in entries)]

        return Contender(self._file.name, run, result)

    def loading(self) -> Contender:
        def run() -> None:
            for _ in range(self._times):
                self._loaded.append(world := World())
                load(world, self._file, [Unit])

        def result() -> list[int]:
            health = [unit.health for world in self._loaded for unit in world.query(Unit)]
            return [len(health), sum(health)]

        return Contender(self._file.name, run, result, self._loaded.clear)


def prefabs(scale: Scale) -> Iterator[Row]:
    count = scale.entities(10_000)
    with tempfile.TemporaryDirectory() as folder:
        (prefab := World()).spawn(Name("bullet"), Unit(1))
        save(prefab, Path(folder) / "bullet.json")
        with App().add_plugins(AssetPlugin(folder, watch=False), ScenePlugin()) as app:
            by_hand = World()

            def contender(name: str, world: World, spawn: Any) -> Contender:
                def clear() -> None:
                    for entity in list(world.query(Entity)):
                        world.despawn(entity)

                return Contender(
                    name,
                    lambda: [spawn(Transform(x=at)) for at in range(count)],
                    lambda: sorted(t.x * unit.health for t, unit in world.query(Transform, Unit)),
                    clear,
                )

            app.world.query(Unit)  # Now it knows the class.
            contenders = [
                contender("Covey", app.world, lambda t: spawn_prefab(app.world, "bullet.json", t)),
                contender("spawn", by_hand, lambda t: by_hand.spawn(Name("bullet"), Unit(1), t)),
            ]
            ours, theirs = race(contenders, scale.repeats(10))
    yield time_ratio("`spawn_prefab`, one entity", ours / count, "`spawn`", theirs / count, None)

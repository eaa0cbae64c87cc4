"""Every workload, by the name that picks it."""

from collections.abc import Callable, Iterator

from benchmarks import (
    batches,
    flock,
    move,
    parallel,
    particles,
    physics,
    saves,
    scenes,
    scheduling,
    scripts,
    snapshots,
    sprites,
    start_up,
    structure,
    tile_maps,
    transforms,
)
from benchmarks.race import Scale
from benchmarks.table import Row

WORKLOADS: dict[str, Callable[[Scale], Iterator[Row]]] = {
    "move-c": move.against_c,
    "move-esper": move.against_esper,
    "move-tables": move.over_many_tables,
    "move-interpreted": move.interpreted,
    "move-spawning": move.interpreted_while_spawning,
    "spawn": structure.spawn,
    "insert-remove": structure.insert_then_remove,
    "spawn-batch": batches.speed,
    "memory": batches.memory,
    "boids": flock.against_esper,
    "two-systems": parallel.two_systems,
    "split-rows": parallel.split_by_rows,
    "beside-python": parallel.beside_python,
    "five-systems": parallel.five_systems,
    "empty-systems": scheduling.empty_systems,
    "build-schedule": scheduling.building,
    "transforms": transforms.at_rest,
    "sprites": sprites.against_wgpu,
    "sprites-arcade": sprites.against_arcade,
    "start-up": start_up.breakout,
    "snapshots": snapshots.speed,
    "save": saves.saving,
    "load": saves.loading,
    "json-scenes": scenes.linearity,
    "spawn-prefab": scenes.prefabs,
    "scripts": scripts.against_methods,
    "physics": physics.pile,
    "particles": particles.against_numpy,
    "tile-maps": tile_maps.by_size,
}

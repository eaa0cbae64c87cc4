"""One program with class systems, observers, coroutines, a sub-app and the profiler."""

import gc
import subprocess
import sys
import weakref

import pytest

PROGRAM = """
from typing import assert_type
from covey import *

class Health(Component):
    value: int = 100
class Hit(Event):
    damage: int
class Sounds: ...

class Waves(System):
    async def prepare(self) -> None: ...
    def update(self, spawner: "Attached[Spawner]") -> None:
        self.spawner = spawner

@system(Update, after=Waves)
class Spawner(System):
    def __init__(self, sounds: Sounds, rate: float = 2.0) -> None:
        self.rate = rate
    def start(self, world: World, coroutines: Coroutines) -> None:
        self.world = world
        self.handle: CoroutineHandle = coroutines.start(linger(world))
    def update(self, commands: Commands, waves: Attached[Waves]) -> None:
        assert_type(waves, Waves)
        self.waves = waves
        commands.trigger(Hit(1), commands.spawn(Health(), ChildOf(commands.spawn())))
    def stop(self, world: World) -> None: ...

async def linger(kept: object) -> int:
    current_coroutine().cancel_if(lambda: kept is None).cancel_if_superseded()
    await wait_frames(1)
    await wait_until(lambda: True)
    await wait_seconds(100)
    return 1

@system(order=1)
def intro(healths: Query[Health], coroutines: Coroutines, profiler: Res[Profiler]) -> None:
    with profiler.marker("intro"):
        coroutines.start(linger((healths, coroutines)))

def on_hit(hit: Hit, commands: Commands, coroutines: Coroutines) -> None:
    coroutines.start(linger(commands), scope=commands.spawn()).cancel_if_missing(Health)

def on_add(event: OnAdd[Health], world: World, waves: Attached[Waves]) -> None:
    assert_type(world.children(event.entity), list[Entity])

def create_app() -> App:
    app = App(threads=2).provide(Sounds()).add_systems(Update, Waves(), Spawner)
    app.add_systems(Last, intro, threaded=True).profiler.start()
    app.add_sub_app("render", App(), lambda main, own: own.insert_resource(app))
    assert_type(app.world.observe(Hit, on_hit, priority=1), Subscription)
    app.world.observe(OnAdd[Health], on_add)
    app.world.observe(OnRemove[Health], lambda event: app.world.has(event.entity, Health))
    return app

def mistaken(world: World) -> None:
    world.observe(Hit, on_add)  # type: ignore[arg-type]
"""


def test_it_passes_strict_type_checking(tmp_path):
    (tmp_path / "game.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", "--strict", "game.py"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.filterwarnings("ignore:coroutine .* never awaited")  # A recorded one would keep it.
@pytest.mark.parametrize("is_closed", [True, False])
def test_it_is_freed_after_use(is_closed):
    names = {"__name__": "game"}
    exec(PROGRAM, names)
    app = names["create_app"]()
    for _ in range(3):
        app.update(1 / 60)
    if is_closed:
        app.close()
    # The collector clears weak references even to a cycle that it then fails to break.
    references = [weakref.ref(app), weakref.ref(app.world)]
    del app
    gc.collect()
    gc.collect()
    assert [each() for each in references] == [None, None]
    assert not any(type(each) is names["Spawner"] for each in gc.get_objects())

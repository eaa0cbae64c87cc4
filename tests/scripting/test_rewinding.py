"""Scripts through restores, loads and reloads."""

import pytest

from covey import (
    App,
    Commands,
    Event,
    EventReader,
    Local,
    Name,
    Random,
    Removed,
    Res,
    ResMut,
    Time,
    wait_frames,
)
from covey.scene import load, save
from covey.scripting import Script, ScriptPlugin


class Hit(Event):
    damage: int = 1


class Amoeba(Script):
    energy: int = 0

    def start(self):
        self.observe(Hit, self.on_hit)

    def on_hit(self, hit):
        self.energy += hit.damage

    def update(self, random: ResMut[Random], commands: Commands):
        roll = random.random()
        if roll < 0.2:
            commands.spawn(Amoeba(self.energy))
        elif roll < 0.3:
            self.world.insert(self.entity, Name())
            self.world.trigger(Hit(int(self.entity) % 7))
        elif roll < 0.4:
            self.world.despawn(self.entity)


@pytest.fixture
def Guard(seen, storage):
    class Guard(Script, storage=storage):
        hits: int = 0

        def start(self):
            seen.append("start")
            self.observe(Hit, self.on_hit)
            self.observe(Hit, lambda hit: self.on_hit(hit))
            self.start_coroutine(self.watch())

        def on_hit(self, hit):
            self.hits += 1

        async def watch(self):
            try:
                await wait_frames(100)
            finally:
                seen.append("cancelled")

        def stop(self):
            seen.append("stop")

    return Guard


def test_a_restore_brings_back_subscriptions_and_starts_nothing(app, frames, seen, Guard):
    world = app.world
    entity = world.spawn(Guard())
    frames(app)
    snapshot = world.snapshot()
    world.despawn(entity)
    for _ in range(2):
        world.restore(snapshot)
        frames(app)
        world.trigger(Hit())
        assert world.get(entity, Guard).hits == 2
    assert seen == ["start", "cancelled", "stop"]
    world.remove(entity, Guard)
    world.trigger(Hit())
    assert seen[3:] == ["cancelled", "stop"]


def test_what_had_not_started_starts_again(app, frames, seen, Guard):
    entity = app.world.spawn(Guard())
    snapshot = app.world.snapshot()
    frames(app)
    app.world.restore(snapshot)
    frames(app)
    app.world.trigger(Hit())
    assert seen == ["start", "cancelled", "start"]
    assert app.world.get(entity, Guard).hits == 2


def test_being_disabled_is_rewound(app, frames, Guard):
    entity = app.world.spawn(Guard())
    on = app.world.snapshot()
    app.world.get(entity, Guard).enabled = False
    off = app.world.snapshot()
    for snapshot in (on, off, on):
        app.world.restore(snapshot)
        assert app.world.get(entity, Guard).enabled == (snapshot is on)


def test_the_game_goes_on_alike_after_a_restore_and_a_load(app, frames, tmp_path):
    def checksums(app):
        return [(frames(app), app.world.checksum()) for _ in range(15)]

    app.insert_resource(Random(1)).world.spawn_batch(20, Amoeba())
    frames(app, 5)
    snapshot = app.world.snapshot()
    save(app.world, tmp_path / "pond.covey")
    expected = checksums(app)
    assert len(set(expected)) == 15 and len(app.world) > 20
    app.world.restore(snapshot)
    assert checksums(app) == expected
    loaded = []
    with App().add_plugins(ScriptPlugin()).insert_resource(Random(2)) as other:
        for each in (app, other):
            load(each.world, tmp_path / "pond.covey", replace=True)
            loaded.append(checksums(each))
    assert loaded == [expected] * 2


def test_a_load_stops_scripts_and_resumes_those_of_the_file(app, frames, seen, Guard, tmp_path):
    entity = app.world.spawn(Guard())
    frames(app)
    save(app.world, tmp_path / "post.covey")
    load(app.world, tmp_path / "post.covey", replace=True)
    frames(app)
    app.world.trigger(Hit())
    assert seen == ["start", "cancelled", "stop"]
    assert app.world.get(entity, Guard).hits == 2
    app.world.despawn(entity)
    assert seen[3:] == ["cancelled", "stop"]


def test_a_hook_that_restores_ends_the_pass(app, frames, seen):
    class Undo(Script):
        def update(self, commands: Commands):
            seen.append(self.entity)
            commands.spawn(Name())
            if len(seen) == 2:
                self.world.restore(snapshot)

    class Witness(Script):
        def update(self):
            seen.append("witness")

    app.world.spawn_batch(3, Undo()), app.world.spawn(Witness())
    snapshot = app.world.snapshot()
    frames(app)
    assert seen == [1, 2] and len(app.world) == 4
    frames(app)
    assert seen[2:] == [1, 2, 3, "witness"] and len(app.world) == 7


def test_a_type_that_comes_later_reads_the_same_after_a_restore(app, seen):
    class Ear(Script):
        def fixed_update(self, hits: EventReader[Hit]):
            seen.append(len(hits))

        def update(self, gone: Removed[Name]):
            seen.append(len(gone))

    def play():
        app.world.send(Hit())
        for _ in range(3):
            app.update(1 / 240)
        app.world.despawn(app.world.spawn(Name()))
        app.world.spawn(Ear())
        app.update(1 / 240)

    snapshot = app.world.snapshot()
    play()
    app.world.restore(snapshot)
    play()
    assert seen[:2] == seen[2:] == [0, 0]


def reloaded(world, replaced=None):
    for extension in world._all_extensions():
        extension.after_reload(replaced or {})


def test_a_reload_changes_hooks_and_keeps_locals_and_readers(app, frames, seen):
    class Edited(Script):
        def update(self, hits: EventReader[Hit], log: Local[list]):
            log.extend(hit.damage for hit in hits)

    def update(self, time: Res[Time], log: Local[list], hits: EventReader[Hit]):
        seen.append((time.frame, log, len(hits)))

    app.world.spawn(Edited())
    app.world.send(Hit(4))
    frames(app)
    Edited.update, Edited.late_update = update, lambda self: seen.append("late")
    reloaded(app.world)
    frames(app)
    assert seen == [(2, [4], 0), "late"]


def test_a_reload_pardons_failures_but_not_those_disabled_by_hand(isolating, frames):
    class Broken(Script):
        def update(self):
            raise ValueError

    world = isolating.world
    failing, resting = (world.get(world.spawn(Broken()), Broken) for _ in range(2))
    resting.enabled = False
    frames(isolating, 3)
    assert not failing.enabled
    reloaded(world)
    assert failing.enabled and not resting.enabled


def test_a_replaced_class_takes_over(app, frames, seen, Guard):
    class Wider(Guard):
        shield: int = 0

        def on_hit(self, hit):
            self.shield += 1

    world = app.world
    entity = world.spawn(Guard())
    frames(app)
    world.insert(entity, Wider())
    world._take_plainly(entity, Guard)
    reloaded(world, {Guard: Wider})
    frames(app)
    world.trigger(Hit())
    assert world.get(entity, Wider).shield == 2
    world.despawn(entity)
    assert seen == ["start", "cancelled", "stop"]

import json
import threading

import pytest

from covey import (
    AccessError,
    App,
    ChildOf,
    Commands,
    CompileError,
    Component,
    DefaultPlugins,
    FixedUpdate,
    LateUpdate,
    Mode,
    Mut,
    Name,
    Query,
    Res,
    ScheduleError,
    Time,
    Update,
    World,
    compiled,
    f32,
)
from covey.render import Follow
from covey.scripting import Script, ScriptPlugin, update_scripts
from covey.transform import Transform


@pytest.fixture
def Teller(storage, seen):
    class Teller(Script, storage=storage):
        tag: int = 0

        def start(self):
            seen.append(f"start {self.tag}")

        def update(self):
            seen.append(f"update {self.tag}")

        def stop(self):
            seen.append(f"stop {self.tag}")

    return Teller


def test_hooks_run_in_the_order_of_the_frame(app, frames, seen):
    class All(Script):
        def start(self):
            seen.append("start")

        def fixed_update(self, time: Res[Time]):
            seen.append(time.delta)

        def update(self):
            seen.append("update")

        def late_update(self):
            seen.append("late")

        def stop(self):
            seen.append("stop")

    app.world.spawn(All())
    app.update(2 / 60)
    app.update(0)
    app.close()
    assert seen == ["start", 1 / 60, 1 / 60, "update", "late", "update", "late", "stop"]


def test_self_is_live_and_reaches_its_entity(app, frames, seen):
    class Walk(Script, requires=Transform):
        speed: f32 = 2.0

        def update(self):
            self.get(Transform).x += self.speed
            self.speed += 1
            seen.append((self.entity, self.world, self.try_get(Name)))

    entity = app.world.spawn(Walk())
    frames(app, 2)
    assert (app.world.get(entity, Transform).x, app.world.get(entity, Walk).speed) == (5, 4)
    assert seen == [(entity, app.world, None)] * 2


def test_types_go_by_name_and_entities_by_id_whatever_their_tables(app, frames, seen):
    class Zebra(Script):
        def update(self):
            seen.append((type(self).__name__, self.entity))

    class Ant(Zebra):
        pass

    first = app.world.spawn(Zebra(), Name())
    second, third = app.world.spawn(Zebra(), Ant()), app.world.spawn(Zebra(), Name())
    app.world.insert(first, Ant())
    frames(app)
    zebras = [("Zebra", each) for each in (first, second, third)]
    assert seen == [("Ant", first), ("Ant", second), *zebras]


@pytest.mark.parametrize("way", ["remove", "despawn", "parent", "close"])
def test_stop_runs_once_while_the_script_can_be_read(app, frames, seen, Teller, way):
    world = app.world
    parent = world.spawn()
    entity = world.spawn(Teller(7), ChildOf(parent))
    frames(app)
    {
        "remove": lambda: world.remove(entity, Teller),
        "despawn": lambda: world.despawn(entity),
        "parent": lambda: world.despawn(parent),
        "close": app.close,
    }[way]()
    assert seen == ["start 7", "update 7", "stop 7"]
    app.close()
    world.despawn(entity) if world.is_alive(entity) else None
    assert len(seen) == 3


def test_closing_stops_in_reverse_and_only_what_has_started(app, frames, seen, Teller):
    app.world.spawn(Teller(1)), app.world.spawn(Teller(2))
    frames(app)
    app.world.despawn(app.world.spawn(Teller(3)))
    app.world.spawn(Teller(4))
    app.close()
    assert seen[4:] == ["stop 2", "stop 1"]


def test_inserting_over_a_script_only_sets_its_fields(app, frames, seen, Teller):
    entity = app.world.spawn(Teller(1))
    frames(app)
    app.world.insert(entity, Teller(2))
    frames(app)
    app.world.remove(entity, Teller)
    app.world.insert(entity, Teller(3))
    frames(app)
    assert seen[2:] == ["update 2", "stop 2", "start 3", "update 3"]


def test_a_batch_starts(app, frames, seen, Teller):
    app.world.spawn_batch(2, Teller())
    frames(app)
    assert seen == ["start 0"] * 2 + ["update 0"] * 2


def test_a_pass_skips_the_dead_and_leaves_the_new_for_the_next(app, frames, seen, storage):
    class Eater(Script, storage=storage):
        def start(self):
            seen.append(("start", self.entity))

        def update(self):
            seen.append(("update", self.entity))
            if self.entity == first:
                self.world.despawn(first)
                self.world.remove(second, Eater)
                self.world.insert(second, Eater())
                self.world.despawn(third)
                self.world.insert(fourth, Name())

    first, second, third, fourth = (app.world.spawn(Eater()) for _ in range(4))
    frames(app)
    assert seen[4:] == [("update", first), ("update", fourth), ("start", second)]


def test_a_script_that_dies_in_another_start_never_starts(app, frames, seen):
    class Rival(Script):
        def start(self):
            seen.append(self.entity)
            self.world.despawn(second)

    first, second = app.world.spawn(Rival()), app.world.spawn(Rival())
    frames(app)
    assert seen == [first]


def test_commands_of_stop_apply_once_the_script_has_gone(app, frames):
    class Phoenix(Script):
        def stop(self, commands: Commands):
            commands.insert(self.entity, Phoenix())

    entity = app.world.spawn(Phoenix())
    frames(app)
    app.world.remove(entity, Phoenix)
    assert app.world.has(entity, Phoenix)


def test_one_stop_can_set_off_another(app, frames):
    class Link(Script):
        def stop(self, commands: Commands):
            commands.spawn(Name(f"after {int(self.entity)}"))
            if self.entity == first:
                self.world.despawn(second)
                assert [name.value for name in self.world.query(Name)] == ["after 2"]

    first, second = app.world.spawn(Link()), app.world.spawn(Link())
    frames(app)
    app.world.despawn(first)
    assert [name.value for name in app.world.query(Name)] == ["after 2", "after 1"]


def test_a_disabled_script_rests_and_still_stops(app, frames, seen, Teller):
    script = app.world.get(app.world.spawn(Teller()), Teller)
    script.enabled = False
    frames(app)
    assert not seen and not script.enabled
    for enabled in (True, False, True, False):
        script.enabled = enabled
        frames(app)
    app.close()
    assert seen == ["start 0", "update 0", "update 0", "stop 0"]


def test_a_system_can_disable_beside_a_threaded_one(frames, seen, Teller):
    def disable(tellers: Query[Mut[Teller]]):
        for teller in tellers:
            teller.enabled = teller.tag == 1

    with App(threads=2, fixed_hz=1).add_plugins(ScriptPlugin()) as app:
        app.add_systems(Update, disable).add_systems(Update, lambda: None, threaded=True)
        app.world.spawn(Teller(1)), app.world.spawn(Teller(2))
        frames(app)
        assert seen == ["start 1", "update 1"]


def test_disabling_needs_write_access(app, Teller):
    def disable(tellers: Query[Teller]):
        tellers.single().enabled = False

    app.world.spawn(Teller())
    with pytest.raises(AccessError, match="Mut"):
        app.world.run_system(disable)


def test_scripts_run_only_in_play(app, frames, seen, Teller):
    app.world.spawn(Teller())
    for mode in (Mode.EDIT, Mode.PREVIEW, Mode.PLAY, Mode.EDIT):
        app.mode = mode
        frames(app)
    assert seen == ["start 0", "update 0"]


def test_systems_come_first_unless_they_ask_to_come_after(app, frames, seen, Teller):
    app.add_systems(Update, lambda: seen.append("after"), after=update_scripts)
    app.add_systems(Update, lambda: seen.append("plain"))
    app.world.spawn(Teller())
    frames(app)
    assert seen == ["start 0", "plain", "update 0", "after"]
    assert app.ambiguities() == []


def test_the_plugin_adds_no_ambiguity(app):
    def move(bodies: Query[Mut[Transform]]):
        pass

    for schedule in (FixedUpdate, Update, LateUpdate):
        app.add_systems(schedule, move)
    assert app.ambiguities() == []


def test_the_plugin_parts_no_systems(frames):
    meeting = threading.Barrier(2, timeout=20)
    with App(threads=2).add_systems(Update, lambda: meeting.wait(), threaded=True) as app:
        app.add_plugins(ScriptPlugin()).add_systems(Update, lambda: meeting.wait(), threaded=True)
        frames(app)
    assert not meeting.broken


def test_a_camera_follows_where_late_update_has_put_its_target(gpu, frames):
    class Jump(Script):
        def late_update(self):
            self.get(Transform).x += 10

    with App().add_plugins(DefaultPlugins(), ScriptPlugin()) as app:
        camera = app.world.spawn(Follow(app.world.spawn(Jump(), Transform())))
        frames(app)
        assert app.world.get(camera, Transform).x == 10
        assert app.ambiguities() == []


def test_a_world_alone_can_run_scripts(seen, Teller):
    world = World()
    world.spawn(Teller())
    world.run_system(update_scripts)
    assert seen == ["start 0", "update 0"]


def test_the_profiler_has_a_marker_per_type_and_one_counter(app, frames, Teller, tmp_path):
    class Idle(Script):
        pass

    app.world.spawn(Teller(), Idle()), app.world.spawn(Teller())
    frames(app)
    app.profiler.start()
    frames(app)
    app.profiler.save(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    names = [event["name"] for event in events]
    assert (names.count("Teller"), names.count("Idle")) == (1, 0)
    assert [list(e["args"].values()) for e in events if e["name"] == "Scripts"] == [[3]]


def test_a_plain_value_has_no_entity(Teller):
    for use in (lambda s: s.entity, lambda s: s.get(Name), lambda s: s.enabled):
        with pytest.raises(AccessError, match=r"plain value.*world.get\(entity, Teller\)"):
            use(Teller())


def test_the_base_is_no_component_but_its_subclasses_are(Teller):
    assert issubclass(Teller, Component)
    with pytest.raises(TypeError):
        World().spawn(Script())


async def waits(self):
    pass


def yields(self):
    yield


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        ({"update": compiled(lambda self: None)}, CompileError, "Bad.update .* @compiled system"),
        ({"update": waits}, ScheduleError, "Bad.update .*start_coroutine"),
        ({"start": yields}, ScheduleError, "Bad.start is a generator"),
        ({"stop": 3}, TypeError, "Bad.stop is a hook"),
        ({"stop": lambda: None}, TypeError, "must be self"),
        ({"__annotations__": {"start": float}}, TypeError, "field called start"),
        ({"__annotations__": {"enabled": bool}}, TypeError, "field called enabled"),
    ],
)
def test_a_faulty_class_is_refused(body, kind, words):
    with pytest.raises(kind, match=words):
        type(Script)("Bad", (Script,), {"__module__": __name__, **body})


def test_a_new_script_starts_wherever_its_row_has_moved(app, frames, seen, Teller):
    first, _, _ = (app.world.spawn(Teller(tag)) for tag in range(3))
    frames(app)
    app.world.spawn(Teller(3))
    app.world.despawn(first)
    frames(app)
    assert seen[6:] == ["stop 0", "start 3", "update 1", "update 2", "update 3"]


def test_a_script_without_the_plugin_is_reported(caplog):
    class Idle(Script): ...

    with App() as app:
        app.world.spawn(Idle())
        app.update(0.25)
    assert "Idle does nothing" in caplog.text
    assert "add_plugins(ScriptPlugin())" in caplog.text

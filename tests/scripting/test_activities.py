"""The coroutines and observers of scripts."""

from functools import partial

import pytest

from covey import Commands, Event, Mode, Name, Res, Time, wait_frames, wait_seconds
from covey.scripting import Script


class Hit(Event):
    damage: int = 1


ENDS = {
    "remove": lambda script: script.world.remove(script.entity, type(script)),
    "despawn": lambda script: script.world.despawn(script.entity),
    "disable": lambda script: setattr(script, "enabled", False),
}


def test_an_async_start_begins_before_other_hooks_and_steps_once_a_frame(app, frames, seen):
    class Blink(Script):
        async def start(self, time: Res[Time], commands: Commands):
            for _ in range(2):
                seen.append(time.frame)
                commands.spawn(Name())
                await wait_seconds(0)

        def update(self):
            seen.append(f"{len(self.world.query(Name))} names")

    app.world.spawn(Blink())
    frames(app, 3)
    assert seen == [1, "1 names", "1 names", 2, "2 names"]


def test_a_coroutine_takes_its_first_step_after_the_updates(app, frames, seen):
    class Busy(Script):
        def start(self):
            self.start_coroutine(self.work())

        async def work(self):
            seen.append("work")

        def update(self):
            seen.append("update")

    app.world.spawn(Busy())
    frames(app)
    assert seen == ["update", "work"]


@pytest.mark.parametrize("end", ENDS)
def test_they_end_with_the_script(app, frames, seen, end, storage):
    class Busy(Script, storage=storage):
        tag: int = 0

        async def start(self):
            self.observe(Hit, lambda hit: seen.append(f"hit {self.tag}"))
            try:
                while True:
                    await wait_frames()
                    seen.append(f"step {self.tag}")
            finally:
                seen.append(f"finally {self.tag}")

    entity, _ = app.world.spawn(Busy(1)), app.world.spawn(Busy(2))
    frames(app)
    ENDS[end](app.world.get(entity, Busy))
    app.world.trigger(Hit())
    frames(app)
    assert seen == ["finally 1", "hit 2", "step 2"]


@pytest.mark.parametrize("end", ENDS)
def test_a_coroutine_can_end_its_own_script(app, frames, seen, end):
    class Fuse(Script):
        async def start(self):
            await wait_frames()
            ENDS[end](self)
            seen.append("burnt")
            await wait_frames()
            seen.append("too far")

    app.world.spawn(Fuse())
    frames(app, 4)
    assert seen == ["burnt"]


def test_what_stop_begins_ends_at_once(app, frames, seen):
    class Late(Script):
        def stop(self):
            self.observe(Hit, seen.append)
            seen.append(self.start_coroutine(wait_frames()).done)

    entity = app.world.spawn(Late())
    frames(app)
    app.world.remove(entity, Late)
    app.world.trigger(Hit())
    assert seen == [True]


def test_observers_hear_only_while_enabled_and_playing(app, frames, seen):
    class Ear(Script):
        def start(self):
            self.observe(Hit, seen.append)

    script = app.world.get(app.world.spawn(Ear()), Ear)
    frames(app)
    for damage, enabled in enumerate([False, True]):
        script.enabled = enabled
        app.world.trigger(Hit(damage))
    app.mode = Mode.EDIT
    app.world.trigger(Hit(2))
    assert seen == [Hit(1)]


def test_a_handler_takes_parameters_and_can_hear_one_entity(app, frames):
    class Ear(Script):
        def start(self):
            self.observe(Hit, partial(self.on_hit, word="ouch"), self.entity)

        def on_hit(self, hit: Hit, commands: Commands, word: str):
            commands.insert(self.entity, Name(word))

    first, second = app.world.spawn(Ear()), app.world.spawn(Ear())
    frames(app)
    app.world.trigger(Hit(), second)
    assert not app.world.has(first, Name)
    assert app.world.get(second, Name).value == "ouch"


def test_a_coroutine_is_superseded_only_within_its_script(app, frames, seen):
    class Fader(Script):
        def start(self):
            for _ in range(2):
                seen.append(self.start_coroutine(wait_seconds(9)).cancel_if_superseded())

    app.world.spawn_batch(2, Fader())
    frames(app)
    assert [handle.done for handle in seen] == [True, False, True, False]

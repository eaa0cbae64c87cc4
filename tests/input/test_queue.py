import enum
import json
import math
import random

import numpy as np
import pytest

from covey import App
from covey.input import (
    ActionsPlugin,
    InputQueue,
    Key,
    Keyboard,
    MouseButton,
    PadAxis,
    PadButton,
)

Act = enum.Enum("Act", "JUMP MOVE")


def test_input_waits_for_the_next_frame_and_is_listed_for_that_one(app, inputs):
    inputs.press(Key.A)
    inputs.move_cursor(np.float32(1), np.int64(2))
    assert not app.world.resource(Keyboard).held(Key.A)
    app.update(0)
    assert json.dumps(inputs.applied) == '[["press", "Key.A"], ["move_cursor", 1.0, 2.0, true]]'
    app.update(0)
    assert inputs.applied == ()


def test_a_recording_replays_to_the_same_checksums():
    plugin = ActionsPlugin(Act, {Act.JUMP: [Key.A, PadButton.EAST], Act.MOVE: PadAxis.LEFT_X})
    live, replayed = App().add_plugins(plugin), App().add_plugins(plugin)
    inputs, chance = live.world.resource(InputQueue), random.Random(1)
    buttons = [Key.A, Key.F12, MouseButton.LEFT, PadButton.EAST]
    moves = [
        lambda: inputs.press(chance.choice(buttons), chance.randrange(2)),
        lambda: inputs.release(chance.choice(buttons), chance.randrange(2)),
        lambda: inputs.repeat(Key.A),
        lambda: inputs.type_text("ß"),
        lambda: inputs.move_cursor(chance.random(), 3, chance.random() < 0.8),
        lambda: inputs.scroll(0, chance.random()),
        lambda: inputs.move_axis(PadAxis.LEFT_X, chance.uniform(-1, 1), chance.randrange(2)),
        lambda: inputs.connect(1, "Blue"),
        lambda: inputs.disconnect(1),
        lambda: inputs.focus(chance.random() < 0.5),
        lambda: inputs.resize(640, 480, 2),
        inputs.request_close,
    ]
    for _ in range(80):
        for move in chance.choices(moves, k=chance.randrange(5)):
            move()
        live.update(1 / 144)
        replayed.world.resource(InputQueue).replay(json.loads(json.dumps(inputs.applied)))
        replayed.update(1 / 144)
        assert replayed.world.checksum() == live.world.checksum()


@pytest.mark.parametrize(
    "entry", [[], "press", ["__init__"], ["press"], ["press", "Key.NONE"], ["scroll", "up", 1]]
)
def test_a_bad_recording_queues_nothing(app, inputs, entry):
    with pytest.raises(ValueError, match="entry"):
        inputs.replay([["press", "Key.A"], entry])
    app.update(0)
    assert inputs.applied == ()


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("press", ["a"], "takes a Key, a MouseButton or a PadButton"),
        ("press", [PadButton.SOUTH, -1], "from 0 to 15"),
        ("repeat", [MouseButton.LEFT], "takes a Key"),
        ("type_text", [b"a"], "takes a str"),
        ("move_cursor", [math.nan, 0], "finite"),
        ("move_axis", [PadAxis.LEFT_TRIGGER, -1], "from 0 to 1"),
        ("resize", [0, 100], "above 0"),
    ],
)
def test_a_mistake_is_refused_where_it_is_made(inputs, method, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        getattr(inputs, method)(*arguments)

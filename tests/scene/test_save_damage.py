"""A save whose logic or shared objects were altered is refused, or loads with warnings."""

import gc
import json
import random
import struct

import pytest

from covey import SceneError, Time
from covey.scene import load, save

from .test_save_files import put_together, taken_apart
from .test_save_logic import GAMES, make, play

WILD = [None, True, 0, 1, -1, 2, 7, 1 << 31, 1 << 62, 1 << 70, 0.5, "", "a", [], {}, [[]], [0, 0]]
WILD += [{"$type": name, "value": value} for name in ("$shared", "Entity") for value in (0, 1, 2)]
WILD += [{"$type": "$provided", "value": ["world"]}, {"$type": "Gone", "in": "gone:Gone"}]


def sections_of(header, columns):
    """Where the shared objects and the logic lie, each behind its size."""
    first = header["thumbnail"] + -header["thumbnail"] % 8
    return first, bytes(columns).rindex(b'[{"tick":') - 8


def altered(data, chance):
    header, columns = taken_apart(data)
    start = chance.choice(sections_of(header, columns))
    (size,) = struct.unpack_from("<Q", columns, start)
    places = [(root := [json.loads(columns[start + 8 : start + 8 + size])], 0)]
    for holder, key in places:
        if isinstance(inner := holder[key], list | dict):
            keys = inner if isinstance(inner, dict) else range(len(inner))
            places += [(inner, each) for each in keys]
    holder, key = chance.choice(places)
    other, its_key = chance.choice(places)
    holder[key] = json.loads(json.dumps(chance.choice([chance.choice(WILD), other[its_key]])))
    if holder is not root and chance.random() < 0.1:
        del holder[key]
    text = json.dumps(root[0]).encode()
    end = start + 8 + size + -size % 8
    columns[start:end] = struct.pack("<Q", len(text)) + text + bytes(-len(text) % 8)
    return put_together(header, bytes(columns))


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # altered variables
@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
def test_altered_logic_is_refused_whole_or_costs_only_its_part(name, tmp_path, rounds=25):
    path, chance = tmp_path / "slot.covey", random.Random(name)
    play(app := make(name), 5)
    save(app.world, path)
    good = path.read_bytes()
    for _ in range(rounds):
        play(app := make(name), 1)
        before = app.world.checksum(), app.world.epoch
        path.write_bytes(altered(good, chance))
        try:
            load(app.world, path, replace=True)
        except SceneError:
            assert (app.world.checksum(), app.world.epoch) == before
        else:
            assert app.world.resource(Time).frame == 5
    del app
    gc.collect()

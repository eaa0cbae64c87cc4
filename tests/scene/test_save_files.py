"""The file itself: writing it safely, and refusing a bad one."""

import copy
import json
import os
import random
import signal
import struct
import subprocess
import sys
import tracemalloc
import zlib

import numpy as np
import pytest

from covey import ChildOf, Component, Entity, Name, SceneError, Vec2, World
from covey.scene import load, save
from covey.spatial import Grid

from . import every_field as sample

needs_posix = pytest.mark.skipif(os.name != "posix", reason="It needs signals, links or limits.")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "game.covey"


@pytest.fixture
def good(file):
    world = sample.make_world()
    world.insert_resource(grid := Grid(2.0))
    grid.add(Entity(2), Vec2(1, 1), 0.5)
    save(world, file)
    return file.read_bytes()


# These two follow the manual, and use nothing of the engine's.


def taken_apart(data):
    magic, version, header_size, size = struct.unpack_from("<8sIIQ", data)
    assert (magic, version, len(data)) == (b"\x89COVEY\r\n", 2, 24 + header_size + size + 4)
    return json.loads(data[24 : 24 + header_size]), bytearray(data[24 + header_size : -4])


def put_together(header, columns, version=2):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    data = struct.pack("<8sIIQ", b"\x89COVEY\r\n", version, len(text), len(columns))
    return (data := data + text + columns) + struct.pack("<I", zlib.crc32(data))


def attempt(file, data, types=sample.TYPES, replace=False):
    """The loaded world; or the message of a SceneError, which has changed nothing."""
    file.write_bytes(data)
    world = World()
    world.spawn(ChildOf(world.spawn(Name("here before"))))
    before = world.checksum()
    try:
        load(world, file, types, replace=replace)
    except SceneError as error:
        assert (world.checksum(), world.epoch, world.spawn()) == (before, 0, 3)
        assert str(file) in str(error)
        return str(error)
    return world


WRITER = """
import os, resource, signal, sys
from covey import SceneError, World
from covey.scene import save

world = World()
world.spawn_batch(100_000)
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))
try:
    save(world, sys.argv[1])
except SceneError as error:
    print(error)
"""


def write_past_a_limit(file, handling):
    command = [sys.executable, "-B", "-c", WRITER, file, handling]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@needs_posix
def test_a_disk_that_fills_up_leaves_the_old_file_and_nothing_else(file, good):
    assert "The file is as it was." in write_past_a_limit(file, "SIG_IGN").stdout
    assert [each.read_bytes() for each in file.parent.iterdir()] == [good]


@needs_posix
def test_a_process_that_is_killed_while_it_writes_leaves_the_old_file(file, good):
    assert write_past_a_limit(file, "SIG_DFL").returncode == -signal.SIGXFSZ
    assert file.read_bytes() == good
    (draft,) = set(file.parent.iterdir()) - {file}
    save(World(), file)
    assert draft.stat().st_size == 300_000  # Another process might still be writing it.
    os.utime(draft, (0, 0))
    save(World(), file)
    assert list(file.parent.iterdir()) == [file]


def test_the_data_is_on_the_disk_before_it_takes_the_name(file, good, monkeypatch):
    seen = []
    monkeypatch.setattr(os, "fsync", lambda fd: seen.append((os.fstat(fd), file.read_bytes())))
    save(World(), file)
    assert (seen[0][0].st_size, seen[0][1]) == (file.stat().st_size, good)


@needs_posix
def test_a_link_stays_a_link_and_the_file_keeps_its_mode(file, good, tmp_path):
    file.chmod(0o600)
    (link := tmp_path / "link.covey").symlink_to(file)
    save(World(), link)
    assert (link.is_symlink(), file.stat().st_mode & 0o777) == (True, 0o600)
    assert file.read_bytes() != good


def test_folders_are_made_and_any_name_will_do(tmp_path):
    save(World(), path := tmp_path / "new" / "slots" / ("🐦" * 60 + ".COVEY"))
    assert len(load(World(), str(path))) == 0


@needs_posix
@pytest.mark.parametrize("make", [os.mkdir, getattr(os, "mkfifo", None)])
def test_what_is_no_file_is_neither_read_nor_replaced(file, make):
    make(file)
    for action in (save, load):
        with pytest.raises(SceneError, match="not a file"):
            action(World(), file)
        with pytest.raises(SceneError):
            action(World(), "a\0.covey")


def test_files_that_are_no_saves(file, good):
    with pytest.raises(SceneError, match=r"No such file|cannot find"):
        load(World(), file.with_name("none.covey"))
    assert "It is empty" in attempt(file, b"")
    assert "not a Covey save" in attempt(file, b"\x89PNG\r\n\x1a\n" * 9)
    assert "not a Covey save" in attempt(file, good.replace(b"\r\n", b"\n"))
    assert "looks like a scene" in attempt(file, b'\xef\xbb\xbf{"entities": []}')
    assert "altered" in attempt(file, good + b"\n")
    assert "version 3, and this Covey reads up to 2" in attempt(file, put_together({}, b"", 3))
    assert "damaged" in attempt(file, put_together(*taken_apart(good), version=0))


def test_every_truncation_and_every_changed_byte_is_noticed(file, good):
    for at in (*range(1, 40), *range(40, len(good), 23), len(good) - 1):
        assert "truncated" in attempt(file, good[:at])
        assert "Cannot load" in attempt(file, good[:at] + bytes([good[at] ^ 4]) + good[at + 1 :])


def with_parents(file, parents):
    world = World()
    root = world.spawn()
    for _ in parents:
        world.spawn(ChildOf(root))
    save(world, file)
    header, columns = taken_apart(file.read_bytes())
    np.frombuffer(columns, "<i8")[3 + len(parents) :][: len(parents)] = parents
    return attempt(file, put_together(header, columns))


def test_parents_must_be_in_the_file_and_form_no_cycle(file):
    assert isinstance(with_parents(file, [1, 2, 3]), World)
    assert "Entity(3" in with_parents(file, [1, 3, 3])
    assert "cycle" in with_parents(file, [4, 2, 3])
    assert "parent of Entity(3" in with_parents(file, [1, 9, 1])
    assert "is not in the file" in with_parents(file, [1, 1 << 32 | 1, 1])


def test_a_file_never_makes_anything_be_imported_or_called(file, good):
    class Box(Component):
        value: object

    world = World()
    world.spawn(Box(sample.Item("this")))
    save(world, file)
    header, columns = taken_apart(file.read_bytes())
    for name in (b"this", b"eval", b"exit"):
        data = put_together(header, columns.replace(b'"Item"', b'"%s"' % name))
        (box,) = attempt(file, data, [Box]).query(Box)
        assert repr(box.value) == f"<{name.decode()}, whose class is not known>"
    header["types"][0]["name"] = "this.s"
    assert isinstance(attempt(file, put_together(header, columns), ()), World)
    assert "this" not in sys.modules


def peak_of(call):
    tracemalloc.start()
    try:
        return call(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_sizes_that_are_only_claimed_take_no_memory(file, good):
    header, columns = taken_apart(good)
    many, free = copy.deepcopy(header), copy.deepcopy(header)
    many["tables"][0]["count"] = free["ids"]["free"] = 2**31 - 1
    for data, cause in (
        (good[:12] + struct.pack("<IQ", 8, 2**62) + good[24:], "A save may have 4 GiB"),
        (good[:12] + struct.pack("<IQ", 2**31, 8) + good[24:], "A save may have 4 GiB"),
        (good[:12] + struct.pack("<IQ", 8, 2**31) + good[24:], "truncated"),
        (put_together(many, columns), "more rows than it has"),
        (put_together(free, columns), "more rows than it has"),
        (put_together(b"[" * 100_000, columns), "nested too deeply"),
    ):
        message, peak = peak_of(lambda data=data: attempt(file, data))
        assert cause in message
        assert peak < 8_000_000


def test_counts_past_the_limits_are_refused(file, good):
    header, columns = taken_apart(good)
    kind, table = header["types"][0], {"types": [0], "count": 0, "stamped": []}

    def with_leaves(count):
        fields = [{"name": "x", "form": "numbers", "leaves": ["int8"] * count}]
        return [{**kind, "fields": fields}, *header["types"][1:]]

    for change, cause in (
        ({"types": header["types"] + [kind] * 4096}, "types, and a save may have 4,096"),
        ({"tables": [table] * 100_001}, "100,001 tables"),
        ({"types": with_leaves(65_536)}, "parts of fields"),
        ({"types": with_leaves(1000), "tables": [table] * 2001}, "2,001,000 columns"),
    ):
        assert cause in attempt(file, put_together(header | change, columns))


def test_a_fault_in_the_header_is_named_with_its_place(file, good):
    header, columns = taken_apart(good)
    header["tables"][0]["count"] = -1
    assert ">= 0 - at `$.tables[0].count`" in attempt(file, put_together(header, columns))


def test_what_could_not_be_loaded_is_not_saved(file, monkeypatch):
    monkeypatch.setattr("covey.scene.saves.header.MOST_TYPES", 3)
    with pytest.raises(SceneError, match="a save may have 3"):
        save(sample.make_world(), file)
    assert not file.exists()


@pytest.mark.parametrize("is_known", [True, False])
@pytest.mark.parametrize("depth", [250, 900, 100_000])
def test_deep_nesting_is_refused(file, depth, is_known):
    class Box(Component):
        value: list

    world = World()
    world.spawn(Box([int("1" * 100)] * (depth // 40)))
    save(world, file)
    header, columns = taken_apart(file.read_bytes())
    (size,) = struct.unpack_from("<Q", columns, 24)
    columns[32 : 32 + size] = (b"[" * depth + b"]" * depth).ljust(size)
    message = attempt(file, put_together(header, columns), [Box] * is_known)
    assert "In Box" in message or "nested too deeply" in message


ODD = [None, True, -1, 0, 1, 2, 7, 2**31, 2**70, 0.5, 1e400, "", "x", "\ud800", [], {}, [[]], [0]]
ODD += ["numbers", "enum", "object", "entity", "handle", "nested", "vector", "sparse", "table"]
ODD += ["resource", "component", "int64", "float64", "bool", "ChildOf", "Name", "Time", "Grid"]
ODD += ["Entity", "ndarray", "Timer", "Item", "set", "dict", "deque", "Random", "State[Mood]"]
ODD += [{"$type": "Entity", "value": 2**64}, {"$type": "Entity", "value": -1}, {"$type": "Vec2"}]


def mutated(plain, chance):
    """The JSON, with one value somewhere in it replaced, removed or repeated."""
    places, pending = [], [root := [plain]]
    for holder in pending:
        for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            pending += [holder[key]] if isinstance(holder[key], dict | list) else []
    holder, key = chance.choice(places)
    if (way := chance.random()) < 0.1 and holder is not root:
        del holder[key]
    elif way < 0.2 and isinstance(holder, list):
        holder.insert(key, holder[key])
    elif way < 0.5:
        alike = [each[at] for each, at in places if type(each[at]) is type(holder[key])]
        holder[key] = copy.deepcopy(chance.choice(alike))
    else:
        holder[key] = copy.deepcopy(chance.choice(ODD))
    return root[0]


def mutate_columns(columns, chance):
    words = np.frombuffer(columns, "<i8")
    odd = [0, 1, 2, 3, 5, 9, -1, 1 << 32, 1 << 32 | 1, 1 << 32 | 4, 2**63 - 1, chance.choice(words)]
    words[chance.randrange(len(words))] = chance.choice(odd)


def mutate_objects(columns, chance):
    words = np.frombuffer(bytes(columns), "<i8").tolist()
    spans = [(8 * at + 8, size) for at, size in enumerate(words) if 1 < size < len(columns)]
    lists = [(at, size) for at, size in spans if columns[at : at + size][:: size - 1] == b"[]"]
    start, size = chance.choice(lists)
    text = json.dumps(mutated(json.loads(columns[start : start + size]), chance)).encode()
    text = struct.pack("<Q", len(text)) + text + bytes(-len(text) % 8)
    columns[start - 8 : start + size + -size % 8] = text


@pytest.mark.parametrize("part", ["header", "columns", "objects"])
def test_an_altered_file_with_a_right_checksum_is_refused_or_makes_a_sound_world(
    file, good, part, monkeypatch
):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    chance, outcomes = random.Random(part), set()
    for _ in range(int(os.environ.get("COVEY_FUZZ_ROUNDS", 400))):
        header, columns = taken_apart(good)
        if part == "header":
            header = mutated(header, chance)
        else:
            (mutate_columns if part == "columns" else mutate_objects)(columns, chance)
        types, replace = chance.choice([sample.TYPES, sample.TYPES, ()]), chance.random() < 0.5
        world = attempt(file, put_together(header, columns), types, replace)
        outcomes.add(type(world))
        if isinstance(world, World):
            assert_is_sound(world, file, types)
    assert outcomes == {World, str}


def assert_is_sound(world, file, types):
    save(world, file)
    assert isinstance(attempt(file, file.read_bytes(), types), World)
    for cls in (sample.Numbers, sample.Values, sample.Objects, sample.Stunned):
        assert all(repr(each).startswith(cls.__name__) for each in world.query(cls))
    if world.has_resource(Grid) and 0 < world.resource(Grid).cell_size < 1e9:
        list(world.resource(Grid).near(Vec2(), 5))
    living = [*world.query(Entity), *world.spawn_batch(9).tolist()]
    assert len({entity & 0xFFFFFFFF for entity in living}) == len(world)
    assert all(
        entity in world.children(link.parent) for entity, link in world.query(Entity, ChildOf)
    )
    for entity in filter(world.is_alive, living):
        world.despawn(entity)
    assert len(world) == len(world.query(sample.Stunned)) == 0

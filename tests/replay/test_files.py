import errno
import json
import os
import random
import struct
import zlib

import pytest

from covey import Time
from covey.replay import ReplayError, layout, record, replay
from covey.replay.reader import ReplayFile


def records_of(data):
    """A reader that goes by docs/state/replays.md alone."""
    place, found = 24, []
    while place < len(data):
        size = int.from_bytes(data[place + 1 : place + 4], "little")
        found.append((data[place : place + 1], data[place + 4 : place + 4 + size]))
        place += size + 8
    return found


def file_of(records, version=2, is_finished=True):
    data, crc = b"", 0
    for kind, body in records:
        piece = kind + len(body).to_bytes(3, "little") + body
        crc = zlib.crc32(piece, crc)
        data += piece + struct.pack("<I", crc)
    head = b"\x89COVEYRP" + struct.pack("<IQ", version, (len(data) + 24) * is_finished)
    return head + struct.pack("<I", zlib.crc32(head)) + data


def refusal(path, data=None):
    if data is not None:
        path.write_bytes(data)
    with pytest.raises(ReplayError) as caught:
        ReplayFile(path)
    assert str(path) in str(caught.value) and "\n" not in str(caught.value)
    return str(caught.value)


def test_the_format_is_as_documented(recorded, path):
    data = path.read_bytes()
    records = records_of(data)
    assert file_of(records) == data
    assert b"".join(kind for kind, _ in records) == b"SFWTCFICFICFICFICFIXC"
    assert records[-1][1][:8].hex() == recorded.world.checksum()[:16]


def test_what_is_no_recording_says_so(path):
    assert "No such file" in refusal(path)
    assert "is not a file" in refusal(path.parent)
    assert "is empty" in refusal(path, b"")
    assert "is no recording" in refusal(path, b"from covey import App\n" * 3)
    assert "format 3" in refusal(path, file_of([], version=3))
    assert "killed before the first" in refusal(path, file_of([], is_finished=False))


def test_a_file_past_the_limit_is_not_read(recorded, path):
    os.truncate(path, layout.LARGEST_FILE + 1)
    assert "1 GiB" in refusal(path)


def test_every_cut_and_every_altered_byte_is_refused(recorded, path):
    data = path.read_bytes()
    for place in range(1, len(data)):
        assert "cut short" in refusal(path, data[:place])
        refusal(path, data[:place] + bytes([data[place] ^ 1 << place % 8]) + data[place + 1 :])
    assert "has grown" in refusal(path, data + b"\n")


def test_a_killed_run_replays_wherever_it_was_cut_off(game, recorded, path):
    data = file_of(records_of(path.read_bytes()), is_finished=False)
    counts = []
    for place in range(data.index(b"F\x08\0\0") + 16, len(data) + 1):
        path.write_bytes(data[:place] + bytes(place % 2 * 40))
        counts.append(ReplayFile(path).frame_count)
    assert counts == sorted(counts) and set(counts) == {1, 2, 3, 4, 5, 6}
    path.write_bytes(data[:-3])
    with game.create_app() as app:
        replay(app, path)
        assert app.world.checksum() == recorded.world.checksum()
    assert "altered" in refusal(path, data.replace(b"Key.RIGHT", b"Key.RIGHt"))


FRAME = (b"F", struct.pack("<d", 0.02))


@pytest.mark.parametrize(
    "rest",
    [
        [(b"F", struct.pack("<d", float("nan")))],
        [(b"F", struct.pack("<dd", 0.1, -1))],
        [(b"F", b"")],
        [(b"I", b"[]")],
        [FRAME, (b"?", b"")],
        [FRAME, (b"S", b"{}")],
        [FRAME, (b"I", b"[" * 100_000)],
        [FRAME, (b"I", b'[["__init__"]]')],
        [FRAME, (b"I", b'[["press", "Key.NONE"]]')],
        [FRAME, (b"I", b'[["scroll", 1' + b"0" * 400 + b", 0]]")],
        [FRAME, (b"L", b"123")],
        [FRAME, (b"M", b"123")],
        [FRAME, (b"V", b"[[]]")],
        [FRAME, (b"C", bytes(12))],
        [FRAME, (b"T", json.dumps([""] * 65_537).encode())],
    ],
)
def test_a_record_with_a_right_crc_is_checked_too(recorded, path, rest):
    start = records_of(path.read_bytes())[0]
    assert "is damaged" in refusal(path, file_of([start, *rest]))


@pytest.mark.parametrize("environment", [None, {}, {"covey": 2}])
def test_format_2_needs_its_environment(recorded, path, environment):
    start = json.loads(records_of(path.read_bytes())[0][1])
    assert start["environment"].keys() == {"covey", "python", "system", "machine", "libc"}
    body = json.dumps(start | {"environment": environment}).encode()
    assert "environment" in refusal(path, file_of([(b"S", body), FRAME])).partition("wrong:")[2]


def test_fuzzed_records_replay_or_raise_a_replay_error(game, recorded, path):
    records, dice, ran = records_of(path.read_bytes()), random.Random(1), 0
    tokens = [b"null", b"-1", b"1e999", b"[]", b"{}", b'""', b"true", b"\xff" * 8, b"0.5", b""]
    for _ in range(1500):
        mutated, at = records[:], dice.randrange(len(records))
        kind, body = mutated[at]
        cut = dice.randrange(len(body) + 1)
        token = dice.choice([*tokens, dice.randbytes(1)])
        mutated[at] = dice.choice(
            [
                (kind, body[:cut] + token + body[cut + dice.choice([1, len(token)]) :]),
                (dice.choice(b"S F W I U L V B M T C E X".split()), body),
                dice.choice(records),
            ]
        )
        path.write_bytes(file_of(mutated))
        try:
            ReplayFile(path)
            if ran < 150:
                ran += 1
                with game.create_app() as app:
                    replay(app, path)
        except ReplayError:
            pass
    assert ran == 150


def test_only_a_recording_or_an_empty_file_is_replaced(game, recorded, path):
    source = path.with_name("game.py")
    source.write_text("app = None")
    with game.create_app() as app:
        for target, cause in (
            (source, "is no recording"),
            (path.parent, "not a file"),
            (path.parent / "missing" / "run.replay", "Cannot write"),
        ):
            with pytest.raises(ReplayError, match=cause), record(app, target):
                pass
        with record(app, path):
            app.update(0.02)
    assert source.read_text() == "app = None"
    assert ReplayFile(path).frame_count == 1


class FillingDisk:
    def __init__(self, file, room):
        self.file, self.room = file, room

    def __getattr__(self, name):
        return getattr(self.file, name)

    def write(self, data):
        if not self.room:
            raise OSError(errno.ENOSPC, "No space left on device")
        written = self.file.write(data[: self.room])
        self.room -= written
        return written

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.file.close()


@pytest.mark.parametrize("cause", ["No space", "limit of 1 GiB"])
def test_running_out_of_room_ends_the_recording_and_not_the_game(game, path, monkeypatch, cause):
    with monkeypatch.context() as patch, game.create_app() as app:
        if cause == "No space":
            real = type(path).open
            patch.setattr(
                type(path),
                "open",
                lambda self, mode, **options: (
                    FillingDisk(real(self, mode, **options), 700)
                    if mode == "wb"
                    else real(self, mode)
                ),
            )
        else:
            patch.setattr(layout, "LARGEST_FILE", 700)
        with pytest.raises(ReplayError, match=cause), record(app, path):
            game.play(app)
        assert app.world.resource(Time).frame == 6
    with game.create_app() as app:
        replay(app, path)
        assert 0 < app.world.resource(Time).frame < 6

import struct
from types import SimpleNamespace

import numpy as np
import pytest

from covey import App
from covey.assets import AssetPlugin, Assets, AssetServer
from covey.audio import Audio, AudioPlugin, Sound
from covey.audio._mixer import Mixer


def chunk(name, content, pad=True):
    return name + struct.pack("<I", len(content)) + content + bytes(len(content) % 2 * pad)


def wav(samples, rate=8000, bits=16, is_float=False, extensible=False, before=b""):
    """`samples` are from -1 up to, but not including, 1."""
    samples = np.asarray(samples, float).reshape(len(samples), -1)
    channels, tag = samples.shape[1], 3 if is_float else 1
    if is_float:
        data = samples.astype(f"<f{bits // 8}").tobytes()
    else:
        whole = np.round(samples * 2 ** (bits - 1)).astype("<i8") + (128 if bits == 8 else 0)
        data = whole.reshape(-1, 1).view(np.uint8)[:, : bits // 8].tobytes()
    size = channels * bits // 8
    layout = struct.pack("<HIIHH", channels, rate, rate * size, size, bits)
    header = struct.pack("<H", tag) + layout
    if extensible:
        guid = struct.pack("<H", tag) + bytes.fromhex("000000001000800000aa00389b71")
        header = b"\xfe\xff" + layout + struct.pack("<HHI", 22, bits, 0) + guid
    return chunk(b"RIFF", b"WAVE" + chunk(b"fmt ", header) + before + chunk(b"data", data))


def crc(data, polynomial, bits):
    value = 0
    for byte in data:
        value ^= byte << bits - 8
        for _ in range(8):
            value = (value << 1 ^ (polynomial if value >> bits - 1 else 0)) & (1 << bits) - 1
    return value


def flac(samples, rate=8000, claimed=None):
    """16-bit stereo, in verbatim frames of 256."""
    whole = np.round(np.asarray(samples) * 32768).astype(">i2")
    facts = rate << 44 | 1 << 41 | 15 << 36 | (claimed or len(whole))
    data = b"fLaC\x80\x00\x00\x22" + struct.pack(">HH6xQ16x", 256, 256, facts)
    for number, start in enumerate(range(0, len(whole), 256)):
        block = whole[start : start + 256]
        frame = bytes([0xFF, 0xF8, 0x60, 0x18, number, len(block) - 1])
        frame += bytes([crc(frame, 0x07, 8)])
        frame += b"".join(b"\x02" + side.tobytes() for side in block.T)
        data += frame + struct.pack(">H", crc(frame, 0x8005, 16))
    return data


def mp3(frames, promised=None):
    """Silence, as 128 kbit/s mono at 48 kHz, in frames of 384 bytes and 1,152 samples."""
    header = b"\xff\xfb\x94\xc0"
    xing = header + bytes(17) + b"Xing" + struct.pack(">II", 1, promised or 0)
    return (xing.ljust(384, b"\0") if promised else b"") + header.ljust(384, b"\0") * frames


def ogg_page(packet, serial=0):
    return checksummed(b"OggS\x00\x06" + struct.pack("<8xI8xBB", serial, 1, len(packet)) + packet)


def checksummed(page):
    checksum = crc(page[:22] + bytes(4) + page[26:], 0x04C11DB7, 32)
    return page[:22] + struct.pack("<I", checksum) + page[26:]


@pytest.fixture
def files():
    """Functions that write sound files."""
    return SimpleNamespace(
        chunk=chunk, wav=wav, flac=flac, mp3=mp3, ogg_page=ogg_page, checksummed=checksummed
    )


class Game:
    """An app whose frames last 0.1 s, and whose output is mixed on demand at 1,000 Hz."""

    def __init__(self, folder, **options):
        self.app = App().add_plugins(AssetPlugin(folder, watch=False), AudioPlugin(**options))
        self.world = self.app.world
        self.audio = self.world.resource(Audio)
        self.server = self.world.resource(AssetServer)

    def steady(self, level=0.25, seconds=1.0):
        return self.add(np.full(round(seconds * 1000), level))

    def add(self, samples):
        return self.world.resource(Assets[Sound]).add(Sound(samples, rate=1000))

    def frame(self):
        """What is heard after one more frame. Ramps take its first 10 rows."""
        self.server.wait()
        self.app.update(0.1)
        output = self.audio._output
        return np.zeros((100, 2)) if output is None else output.mixer.mix(100)

    def level(self):
        return tuple(self.frame()[-1].tolist())


@pytest.fixture
def new_game(tmp_path, monkeypatch):
    def output(channels):
        return SimpleNamespace(mixer=Mixer(1000, channels), close=lambda: None)

    def make(**options):
        games.append(Game(tmp_path, **options))
        return games[-1]

    games = []
    monkeypatch.setattr("covey.audio.audio.Output", output)
    yield make
    for each in games:
        each.app.close()


@pytest.fixture
def game(new_game):
    return new_game()

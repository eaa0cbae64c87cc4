"""Surround sound, trimmed MP3s and foreign codecs.

In `files`, oggenc made each `tones-*.ogg` of 0.1 s of the tones below, one in each channel.
Each `trimmed-*.mp3` is a tone of 440 Hz at 1/8, which was cut with `ffmpeg -ss ... -c copy`.
`back-centre.flac` has the layout 4.0, and a sample of 1/2 in each channel in turn.
"""

import struct
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from covey.assets import Assets
from covey.audio import Sound

load = Sound._of_file
TONES = 300 + 200 * np.arange(8)
FL, FR, CENTRE, LFE = (1, 0), (0, 1), (0.5, 0.5), (0, 0)
LEFT, RIGHT, BACK = (0.5, 0), (0, 0.5), (0.25, 0.25)
REAR = (0.25, 0), (0, 0.25)


def stored(name):
    return (Path(__file__).with_name("files") / name).read_bytes()


@pytest.mark.parametrize(
    ("name", "gains"),
    [
        ("3", [FL, CENTRE, FR]),
        ("4", [FL, FR, *REAR]),
        ("5", [FL, CENTRE, FR, LEFT, RIGHT]),
        ("6", [FL, CENTRE, FR, *REAR, LFE]),
        ("6-uncoupled", [FL, CENTRE, FR, *REAR, LFE]),
        ("7", [FL, CENTRE, FR, LEFT, RIGHT, BACK, LFE]),
        ("8", [FL, CENTRE, FR, LEFT, RIGHT, LEFT, RIGHT, LFE]),
    ],
)
def test_each_channel_of_an_ogg_is_heard_on_its_side(name, gains):
    sound = load(stored(f"tones-{name}.ogg"))
    times = np.arange(sound.rate // 10) / sound.rate
    tones = 0.1 * np.sin(2 * np.pi * np.outer(times, TONES[: len(gains)]))
    assert np.std(sound.samples - tones @ gains) < 0.005


def test_an_ogg_that_the_decoder_would_turn_into_noise_is_refused():
    with pytest.raises(ValueError, match=r"6 coupled channels.*as stereo.*or as FLAC"):
        load(stored("tones-6-coupled.ogg"))


def test_a_surround_ogg_that_ends_within_its_headers_fails():
    data = stored("tones-6.ogg")
    with pytest.raises(ValueError, match="truncated"):
        load(data[: data.index(b"OggS", 1)])


@pytest.mark.parametrize(
    ("mask", "gains"),
    [
        (0, [FL, FR, LEFT, RIGHT]),
        (0, [FL, FR, CENTRE, LFE, BACK, LEFT, RIGHT]),
        (0x00B, [FL, FR, LFE]),
        (0x107, [FL, FR, CENTRE, BACK]),
        (0x003, [FL, FR, CENTRE]),
    ],
)
def test_the_channels_of_a_wav_go_by_its_mask(files, mask, gains):
    data = files.wav(np.eye(len(gains)) / 2, extensible=True)
    assert_allclose(2 * load(data[:40] + struct.pack("<I", mask) + data[44:]).samples, gains)


def test_the_channels_of_a_flac_go_by_its_comment():
    sound = load(stored("back-centre.flac"))
    assert_allclose(2 * sound.samples[:4], [FL, FR, CENTRE, BACK])


def test_surround_sound_is_mixed_down_as_it_is_streamed(game, files):
    sound = load(files.wav(np.tile([1 / 8, 1 / 16, 1 / 2, 1 / 4], (10_001, 1)), rate=1000))
    game.audio.play(game.world.resource(Assets[Sound]).add(sound))
    assert sound.samples is None and game.level() == (3 / 8, 3 / 16)


@pytest.mark.parametrize(("rate", "frames"), [(44100, 27119), (8000, 12143)])
def test_a_trimmed_mp3_has_the_length_that_ffmpeg_gives_it(rate, frames):
    samples = load(stored(f"trimmed-{rate}.mp3")).samples[:, 0]
    assert len(samples) == frames
    assert np.abs(samples).max() < 0.15
    spectrum = np.abs(np.fft.rfft(samples[-rate // 10 :])) * 20 / rate
    assert spectrum.argmax() == 44 and spectrum.max() > 0.07


def test_an_mp3_that_is_trimmed_to_less_than_its_padding_loads():
    assert len(load(stored("trimmed-to-padding.mp3")).samples) == 4 * 576


@pytest.mark.parametrize("name", ["44100", "8000"])
@pytest.mark.parametrize("filler", [b"", bytes(400)], ids=len)
def test_a_trimmed_mp3_that_is_also_cut_off_fails(name, filler):
    with pytest.raises(ValueError, match="MP3 file is truncated"):
        load(stored(f"trimmed-{name}.mp3")[:-400] + filler)


@pytest.mark.parametrize(
    ("encoding", "channels", "bits", "codec"),
    [
        (0x31, 1, 0, "GSM"),
        (0x55, 2, 0, "MP3"),
        (0x1234, 1, 0, "an unknown codec"),
        (0x11, 1, 3, "3-bit ADPCM"),
        (0x02, 6, 4, "4-bit ADPCM in 6 channels"),
    ],
)
def test_a_wav_with_another_codec_is_refused_by_name(files, encoding, channels, bits, codec):
    data = files.wav(np.zeros(1000))
    header = struct.pack("<HHIIHH", encoding, channels, 8000, 1625, 65, bits)
    with pytest.raises(ValueError, match=f"compressed with {codec}.*16-bit PCM"):
        load(data[:20] + header + data[36:])

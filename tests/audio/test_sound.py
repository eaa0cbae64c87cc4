import struct
import tracemalloc
import wave

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from covey.assets import Assets, LoadState
from covey.audio import Sound

load = Sound._of_file
STEREO = np.random.default_rng(2).integers(-128, 128, (601, 2)) / 128
ID3 = b"ID3\x03\x00\x00\x00\x00\x01\x05" + b"\xff" * 133


def test_samples_are_copied_and_read_only():
    given = np.array([0.5, -0.25])
    sound = Sound(given)
    given[0] = 0
    assert sound.samples.tolist() == [[0.5], [-0.25]]
    assert (sound.rate, sound.channels, sound.duration) == (44100, 1, 2 / 44100)
    assert not sound.samples.flags.writeable


def test_int16_is_scaled_and_other_integers_are_not():
    assert Sound(np.array([[16384, -32768]], np.int16)).samples.tolist() == [[0.5, -1]]
    assert Sound(np.where([True, False], 1, -1)).samples.tolist() == [[1], [-1]]


@pytest.mark.parametrize(
    ("samples", "rate", "error", "message"),
    [
        ([], 44100, ValueError, "at least one frame"),
        (0.5, 44100, ValueError, r"not \(\)"),
        (np.zeros((2, 50)), 44100, ValueError, r"not \(2, 50\).*column_stack"),
        ([0.0, np.nan], 44100, ValueError, "frame 1 is nan"),
        ([1e300], 44100, ValueError, "finite"),
        ([0, 30000], 44100, ValueError, "from 0 to 30000"),
        ("coin.wav", 44100, TypeError, "AssetServer"),
        ([0.0], 0, ValueError, "rate"),
        ([0.0], float("nan"), ValueError, "not nan"),
    ],
)
def test_bad_samples_are_refused(samples, rate, error, message):
    with pytest.raises(error, match=message):
        Sound(samples, rate)


@pytest.mark.parametrize("extensible", [False, True])
@pytest.mark.parametrize("width", [1, 2])
@pytest.mark.parametrize(
    ("bits", "is_float"), [(8, 0), (16, 0), (24, 0), (32, 0), (32, 1), (64, 1)]
)
def test_every_kind_of_wav(files, bits, is_float, width, extensible):
    sound = load(files.wav(STEREO[:, :width], 11025, bits, is_float, extensible))
    assert (sound.rate, sound.channels) == (11025, width)
    np.testing.assert_allclose(sound.samples, STEREO[:, :width], atol=0.008 if bits == 8 else 0)


@pytest.mark.parametrize("pad", [True, False])
def test_an_odd_chunk_is_passed_over(files, pad):
    data = files.wav(STEREO, before=files.chunk(b"LIST", b"abc", pad))
    assert_array_equal(load(data + files.chunk(b"id3 ", ID3)).samples, STEREO)


@pytest.mark.parametrize("size", [0xFFFFFFFF, 0x7FFFF000, 0x80000000, 0])
def test_a_wav_that_was_written_to_a_pipe_or_never_finished(files, size):
    data = files.wav(STEREO)
    assert_array_equal(load(data[:40] + struct.pack("<I", size) + data[44:]).samples, STEREO)


def with_format(files, header, samples):
    chunks = files.chunk(b"fmt ", header) + files.chunk(b"data", samples)
    return files.chunk(b"RIFF", b"WAVE" + chunks)


@pytest.mark.parametrize("step", [1, 256])  # With the second, every lowest byte is 0.
@pytest.mark.parametrize("width", [1, 2])
@pytest.mark.parametrize(
    ("extensible_bits", "store"),
    [
        (None, lambda values: values),
        (None, lambda values: values & 0xFFFFFF),
        (None, lambda values: values << 8),
        (24, lambda values: values << 8),
        (32, lambda values: values << 8),
    ],
    ids=["ALSA", "ALSA with no sign", "top", "extensible 24", "extensible 24 of 32"],
)
def test_24_bits_in_4_byte_slots(files, extensible_bits, store, width, step):
    values = np.random.default_rng(4).integers(-(2**23), 2**23, (500, width)) // step * step
    layout = struct.pack("<HIIHH", width, 8000, 32000 * width, 4 * width, extensible_bits or 24)
    header = b"\x01\x00" + layout
    if extensible_bits:
        header = b"\xfe\xff" + layout + struct.pack("<HHIH14x", 22, 24, 0, 1)
    sound = load(with_format(files, header, store(values).astype("<i4").tobytes()))
    assert_array_equal(sound.samples, values / 2**23)


def test_harmless_flaws_in_the_format_of_a_wav(files):
    wav, extensible = files.wav(STEREO), files.wav(STEREO, extensible=True)[20:60]
    plain = wav[20:36]
    for header in (
        plain + b"JU",
        plain + b"\x16\x00",
        plain + b"\0",
        plain[:8] + bytes(6) + plain[14:],
        extensible[:16] + bytes(2) + extensible[18:],
        extensible[:16] + b"\x18\x00" + extensible[18:] + bytes(2),
    ):
        assert_array_equal(load(with_format(files, header, wav[44:])).samples, STEREO)


@pytest.mark.parametrize(("missing", "frames"), [(1, 600), (4, 600), (44, 590)])
def test_a_wav_that_is_a_little_short(files, missing, frames):
    assert_array_equal(load(files.wav(STEREO)[:-missing]).samples, STEREO[:frames])


def test_a_flac_that_is_a_sample_short(files):
    assert_array_equal(load(files.flac(STEREO, claimed=602)).samples, STEREO)


def test_a_long_file_may_lack_a_tenth_of_a_second_and_no_more(files):
    data = files.wav(np.zeros(80_000))
    assert load(data[:-1600]).duration == 9.9
    with pytest.raises(ValueError, match="79,199 of 80,000 frames"):
        load(data[:-1602])


def test_rf64(files):
    data = files.wav(STEREO)
    sizes = files.chunk(b"ds64", struct.pack("<QQQI", 0, len(data) - 44, len(STEREO), 0))
    data = b"RF64\xff\xff\xff\xffWAVE" + sizes + data[12:40] + b"\xff" * 4 + data[44:] + b"tail"
    assert_array_equal(load(data).samples, STEREO)


def test_surround_is_mixed_down(files):
    front_left, front_right, centre = load(files.wav(np.eye(6) / 2)).samples[:3]
    assert front_left[0] > front_left[1] and front_right[1] > front_right[0]
    assert centre[0] == centre[1] > 0


@pytest.mark.parametrize("tag", [b"", ID3])
def test_flac(files, tag):
    sound = load(tag + files.flac(STEREO, 96000))
    assert sound.rate == 96000
    assert_array_equal(sound.samples, STEREO)


ID3V1 = b"TAG" + bytes(125)
APE = b"".join(
    b"APETAGEX" + struct.pack("<IIII8x", 2000, 44, 1, flags) + item
    for flags, item in [(0xA0000000, b"\1\0\0\0\0\0\0\0ab\0c"), (0x80000000, b"")]
)
LYRICS = b"LYRICSBEGININD0000200000021LYRICS200"


@pytest.mark.parametrize("before", [b"", ID3, ID3 + ID3 + bytes(99), ID3 + b"left"])
@pytest.mark.parametrize("after", [b"", ID3V1, APE, APE + LYRICS + ID3V1], ids=len)
def test_mp3_with_tags(files, before, after):
    for frames in (1, 3, 20):
        sound = load(before + files.mp3(frames) + after)
        assert (sound.rate, sound.channels, len(sound.samples)) == (48000, 1, frames * 1152)


def test_an_mp3_that_ends_within_a_frame_or_counts_one_too_many(files):
    for data in (files.mp3(9)[:-1], files.mp3(9, promised=9)[:-1], files.mp3(8, promised=9)):
        assert len(load(data).samples) == 8 * 1152


def test_joined_mp3_files_play_to_the_end(files):
    assert len(load(files.mp3(20, promised=20) * 2).samples) >= 40 * 1152


def test_only_files_over_ten_seconds_are_streamed(files):
    assert load(files.wav(np.zeros(80_000))).samples is not None
    longer = load(files.wav(np.zeros(80_001)))
    assert (longer.samples, longer.duration) == (None, 80_001 / 8000)


def peak_memory(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_music_is_never_whole_in_memory(files):
    data = files.mp3(5000)
    assert peak_memory(lambda: load(data)) < 5000 * 1152 * 4 / 4


def test_a_huge_claim_takes_no_memory(files):
    wav = files.wav(STEREO)
    claims = [
        wav[:40] + struct.pack("<I", 0xF0000000) + wav[44:],
        files.flac(STEREO, claimed=2**36 - 1),
        files.mp3(9, promised=2**31),
    ]

    def try_all():
        for data in claims:
            with pytest.raises(ValueError, match="truncated"):
                load(data)

    assert peak_memory(try_all) < 8_000_000


@pytest.mark.parametrize("format", ["wav", "flac"])
def test_a_file_that_is_cut_before_its_last_samples_fails(files, format):
    data = getattr(files, format)(STEREO[:400])
    for size in range(4, len(data) - 64 * 4):
        with pytest.raises(ValueError, match="truncated"):
            load(data[:size])


def test_a_cut_mp3_fails(files):
    assert load(files.mp3(9, promised=9)).duration > 0
    for data in (
        files.mp3(9, promised=9)[:-400],
        files.mp3(5, promised=9),
        ID3[:50],
    ):
        with pytest.raises(ValueError, match="MP3 file is truncated"):
            load(data)


def test_other_files_fail_with_their_cause(files):
    wav, extensible = files.wav(STEREO), files.wav(STEREO, extensible=True)
    vorbis = files.ogg_page(b"\x01vorbis" + bytes(23))
    for data, cause in [
        (b"", "empty"),
        (b"<html>Not found</html>", "no sound.*<html>"),
        (np.random.default_rng(3).bytes(200_000), "no sound"),
        (b"\xff\0" * 50_000 + files.mp3(2), "no sound"),
        (b"\x89PNG\r\n\x1a\n", "PNG image"),
        (b"RIFF\x04\0\0\0WEBP", "no sound"),
        (files.ogg_page(b"OpusHead" + bytes(11)), "Ogg Opus.*Save it as"),
        (vorbis, "Vorbis file is truncated or damaged"),
        (vorbis[:-1], "truncated"),
        (vorbis[:-1] + b"!", "checksum"),
        (vorbis * 2, "several streams"),
        (wav[:40] + bytes(4), "no samples|damaged"),
        (wav[:22] + bytes(2) + wav[24:], "damaged"),
        (wav[:20] + b"\x55\x00" + wav[22:], "encoding 0x0055.*16-bit PCM"),
        (extensible[:44] + b"\x40\x00" + extensible[46:], "encoding 0x0040"),
        (b"RIFX" + wav[4:], "big-endian WAV"),
        (files.wav([0.0, np.nan], bits=32, is_float=True), "NaN"),
    ]:
        with pytest.raises(ValueError, match=cause):
            load(data)


def test_the_server_goes_by_content_and_names_a_bad_file(game, files, tmp_path):
    (tmp_path / "é b.MP3").write_bytes(files.flac(STEREO))
    (tmp_path / "voice.opus").write_bytes(files.ogg_page(b"OpusHead"))
    good, bad = game.server.load("é b.MP3"), game.server.load("voice.opus")
    game.frame()
    assert_array_equal(game.world.resource(Assets[Sound]).get(good).samples, STEREO)
    assert game.server.state(bad) is LoadState.FAILED
    assert "voice.opus" in str(game.server.error(bad))
    assert "Ogg Opus" in str(game.server.error(bad))


def test_the_sample_files_load_whole_and_fail_when_cut(samples):
    paths = [path for path in (samples / "audio").rglob("*.*") if path.suffix != ".txt"]
    assert {path.suffix for path in paths} >= {".wav", ".ogg", ".mp3"}
    for path in paths:
        data = path.read_bytes()
        sound = load(data)
        assert np.abs(sound.samples).max() > 0.1
        if path.suffix == ".wav":
            with wave.open(str(path)) as file:
                assert sound.rate == file.getframerate()
                expected = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
            assert_array_equal(sound.samples.ravel(), expected)
        for size in (len(data) // 10, len(data) // 2, len(data) * 9 // 10):
            with pytest.raises(ValueError, match="truncated"):
                load(data[:size])


def test_an_ogg_with_a_cover_picture_or_no_mark_at_its_end(samples, files):
    data = (samples / "audio/kenney/laser1.ogg").read_bytes()
    whole, last = load(data).samples, data.rindex(b"OggS")
    assert_array_equal(load(files.ogg_page(b"\x80theora", serial=7) + data + ID3V1).samples, whole)
    unmarked = data[:last] + files.checksummed(data[last : last + 5] + b"\0" + data[last + 6 :])
    assert_array_equal(load(unmarked).samples[: len(whole)], whole)


def test_an_mp3_and_an_ogg_of_one_sound_agree(samples):
    mp3, ogg = (load((samples / f"audio/kenney/laser1.{e}").read_bytes()) for e in ("mp3", "ogg"))
    assert np.corrcoef(mp3.samples[:, 0], ogg.samples[:, 0])[0, 1] > 0.99

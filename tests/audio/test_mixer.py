import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from covey.audio import Sound
from covey.audio._mixer import Mixer

RATE = 1000  # so a ramp takes 10 frames
RAMP = np.arange(1, 11) / 10


def start(mixer, samples, rate=RATE, gain=1.0, pan=0.0, pitch=1.0, looping=False):
    sound = samples if isinstance(samples, Sound) else Sound(samples, rate)
    channel = mixer.channel(sound._open(), sound.rate, sound.channels)
    channel.adjust(gain, pan, pitch, looping, False)
    mixer.update([channel])
    return channel


@pytest.fixture
def mixer():
    return Mixer(RATE, 8)


def noise(*shape):
    return np.random.default_rng(1).uniform(-0.4, 0.4, shape).astype(np.float32)


def test_no_channels_give_float32_stereo_silence(mixer):
    samples = mixer.mix(5)
    assert (samples.dtype, samples.tolist()) == (np.float32, [[0, 0]] * 5)


@pytest.mark.parametrize("frames", [1, 2, 3, 50])
@pytest.mark.parametrize("width", [1, 2])
def test_a_centred_sound_comes_out_as_it_went_in_and_then_ends(mixer, frames, width):
    samples = noise(frames, width)
    start(mixer, samples)
    heard = mixer.mix(60)
    assert_array_equal(heard[:frames], np.broadcast_to(samples, (frames, 2)))
    assert not heard[frames:].any()
    mixer.update([])
    assert len(mixer) == 0


def test_channels_add_up(mixer):
    start(mixer, [0.1, 0.2, 0.3], gain=2.0)
    start(mixer, [[0.5, -0.5], [0.25, 0.0]], gain=0.5)
    assert_allclose(mixer.mix(3), [[0.45, -0.05], [0.525, 0.4], [0.6, 0.6]], atol=1e-7)


@pytest.mark.parametrize("pan", [-1, -0.5, 0, 0.2, 1])
def test_panning_keeps_the_power(mixer, pan):
    start(mixer, [0.5], pan=pan)
    left, right = mixer.mix(1)[0]
    assert left**2 + right**2 == pytest.approx(0.5)
    assert math.degrees(math.atan2(right, left)) == pytest.approx(45 + 45 * pan)


@pytest.mark.parametrize(("rate", "pitch"), [(44100, 1), (96000, 1), (22050, 1.5), (48000, 0.37)])
def test_a_resampled_sine_is_that_sine(rate, pitch):
    mixer = Mixer(48000, 1)
    start(mixer, 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate), rate, 1, 0, pitch, True)
    expected = 0.5 * np.sin(2 * np.pi * 440 * pitch * np.arange(150_000) / 48000)
    # Straight lines between the samples would be off by ten times as much.
    assert_allclose(mixer.mix(150_000)[5:, 0], expected[5:], atol=2e-5)


def test_halfway_between_samples_lies_on_the_cubic(mixer):
    start(mixer, [0.1, 0.8, 0.4, -0.2], pitch=0.5)
    assert mixer.mix(4)[3, 0] == pytest.approx((-0.1 + 9 * 0.8 + 9 * 0.4 + 0.2) / 16)


@pytest.mark.parametrize("frames", [1, 2, 7])
def test_a_loop_has_no_gap(mixer, frames):
    start(mixer, noise(frames), looping=True)
    assert_array_equal(mixer.mix(frames * 9)[:, 1], np.tile(noise(frames), 9))


def test_volume_and_pan_changes_are_ramped(mixer):
    channel = start(mixer, [0.5], looping=True)
    channel.fade(0.2, 0.0)
    assert_allclose(mixer.mix(12)[:, 0], [*(0.5 - 0.4 * RAMP), 0.1, 0.1], atol=1e-7)
    channel.adjust(1.0, 1.0, 1.0, True, False)
    expected = np.column_stack([0.1 - 0.1 * RAMP, 0.1 + 0.1 * (math.sqrt(2) - 1) * RAMP])
    assert_allclose(mixer.mix(10), expected, atol=1e-7)


def test_an_interrupted_fade_goes_on_from_where_it_was(mixer):
    channel = start(mixer, [1.0], looping=True)
    channel.fade(0.0, 0.1)
    assert_allclose(mixer.mix(50)[:, 0], 1 - np.arange(1, 51) / 100, atol=1e-7)
    channel.fade(1.0, 0.0)
    assert_allclose(mixer.mix(10)[:, 0], 0.5 + 0.5 * RAMP, atol=1e-7)


def test_stopping_is_ramped_and_frees_the_channel(mixer):
    start(mixer, [0.5], looping=True).stop(0.0)
    assert_allclose(mixer.mix(12)[:, 0], [*(0.5 - 0.5 * RAMP), 0, 0], atol=1e-7)
    mixer.update([])
    assert len(mixer) == 0


def test_a_pause_is_ramped_and_keeps_its_place(mixer):
    samples = noise(40)
    channel = start(mixer, samples)
    channel.adjust(1.0, 0.0, 1.0, False, True)
    assert_allclose(mixer.mix(500)[:, 0], [*(samples[:10] * (1 - RAMP)), *[0] * 490], atol=1e-7)
    channel.adjust(1.0, 0.0, 1.0, False, False)
    assert_allclose(mixer.mix(30)[:, 0], [*(samples[10:20] * RAMP), *samples[20:]], atol=1e-7)


def test_a_paused_channel_can_be_stopped(mixer):
    channel = start(mixer, noise(400))
    channel.adjust(1.0, 0.0, 1.0, False, True)
    mixer.mix(20)
    channel.stop(5.0)
    assert not mixer.mix(1).any()
    mixer.update([])
    assert len(mixer) == 0


def test_the_limiter_keeps_the_balance_and_recovers(mixer):
    start(mixer, [[1.0, -0.5]], gain=4.0)
    start(mixer, np.r_[0.0, np.full(300, 0.5)])
    heard = mixer.mix(301)
    assert heard[0].tolist() == [1.0, -0.5]
    assert_allclose(heard[1:, 0], 0.5 * np.minimum(1, 0.25 + np.arange(1, 301) / 250), atol=1e-6)


@pytest.mark.parametrize("scale", [3.0, 1e30, 8e38])
def test_nothing_leaves_the_range(mixer, scale):
    for pitch in (0.7, 1.0, 1.9):
        start(mixer, noise(500, 2).astype(float) * scale, gain=16.0, pitch=pitch)
    assert (np.abs(mixer.mix(600)) <= 1).all()


def test_the_output_does_not_depend_on_the_blocks():
    def perform(sizes):
        mixer, sizes, heard = Mixer(RATE, 8), itertools.cycle(sizes), []

        def listen(frames):
            while frames:
                heard.append(mixer.mix(min(frames, next(sizes))))
                frames -= len(heard[-1])
                mixer.update([])

        start(mixer, noise(130), pitch=1.7)
        first = start(mixer, noise(37, 2), 441, gain=3.0, looping=True)
        second = start(mixer, noise(900), pan=0.3, pitch=0.9)
        listen(103)
        first.fade(0.3, 0.15)
        second.adjust(2.0, -0.8, 1.3, False, True)
        listen(64)
        second.adjust(2.0, 0.1, 1.1, False, False)
        first.stop(0.2)
        listen(800)
        return np.concatenate(heard)

    whole = perform([10_000])
    assert np.abs(whole).max() == 1.0
    for sizes in ([1], [7], [3, 64, 1, 29]):
        assert_array_equal(perform(sizes), whole)


def test_a_full_mixer_cuts_off_the_oldest_spare_channel():
    mixer = Mixer(RATE, 3)
    start(mixer, [0.01])
    start(mixer, [0.02]).is_spare = True
    start(mixer, [0.04]).is_spare = True
    start(mixer, [0.08])
    assert mixer.mix(1)[0, 0] == pytest.approx(0.13)


@pytest.mark.parametrize("format", ["wav", "flac"])
@pytest.mark.parametrize("frames", [2048, 2501])
def test_a_stream_loops_without_a_gap_and_each_channel_has_its_own_place(files, format, frames):
    samples = np.round(noise(frames, 2) * 32768) / 32768
    sound = Sound._of_file(getattr(files, format)(samples, rate=200))
    assert sound.samples is None
    mixer = Mixer(200, 2)
    start(mixer, sound, looping=True)
    expected = np.tile(samples, (4, 1))
    assert_array_equal(mixer.mix(100), expected[:100])
    start(mixer, sound)
    expected[100 : 100 + frames] += samples
    assert_array_equal(mixer.mix(4 * frames - 100), expected[100:])


@pytest.mark.parametrize("name", ["laser1.mp3", "laser1.ogg", "rockHit2.ogg"])
def test_compressed_streams_loop_without_a_gap(samples, monkeypatch, name):
    data = (samples / "audio/kenney" / name).read_bytes()
    whole = Sound._of_file(data).samples
    monkeypatch.setattr("covey.audio.sound.LONGEST_DECODED", 0.1)
    sound = Sound._of_file(data)
    assert sound.samples is None
    mixer = Mixer(sound.rate, 1)
    start(mixer, sound, looping=True)
    assert_array_equal(mixer.mix(3 * len(whole))[:, 0], np.tile(whole[:, 0], 3))

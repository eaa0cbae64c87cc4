"""Decoding a sound file piece by piece."""

import numpy as np
from numpy.typing import NDArray

from covey.audio.encoded import Encoded
from covey.audio.library import load_miniaudio
from covey.audio.speakers import downmix_gains


class SoundDecoder:
    """Gives float32 frames at the file's own rate. More than two channels are mixed down to two."""

    def __init__(self, encoded: Encoded) -> None:
        self._ffi, self._lib = load_miniaudio()
        self._encoded = encoded  # miniaudio reads its bytes in place.
        self._open(channels=0)
        # miniaudio sorts Vorbis's channels into WAV's order, but blurs these two layouts in that.
        if encoded.format == "Vorbis" and self._decoder.outputChannels in (4, 6):
            self._open(channels=2)
        self.rate: int = self._decoder.outputSampleRate
        self._width: int = self._decoder.outputChannels
        # miniaudio's own mixing drops the back centre, and misplaces a quadraphonic WAV's rear.
        self.gains = downmix_gains(self._width, encoded.channel_mask) if self._width > 2 else None

    def read(self, frames: int) -> NDArray[np.float32]:
        """Up to that many rows, and none at the end."""
        frames = min(frames, max(1, 8 * frames // self._width))  # A file may have 254 channels.
        samples = np.empty((frames, self._width), np.float32)
        got = self._ffi.new("ma_uint64 *")
        output = self._ffi.from_buffer(samples)
        self._lib.ma_decoder_read_pcm_frames(self._decoder, output, frames, got)
        samples = samples[: got[0]]
        if self.gains is None:
            return samples
        mixed: NDArray[np.float32] = np.einsum("fc,cs->fs", samples, self.gains)
        return mixed

    def addresses(self) -> tuple[int, int, int]:
        """What the mixer needs to go on decoding by itself."""
        ffi = self._ffi
        read = ffi.addressof(self._lib, "ma_decoder_read_pcm_frames")
        seek = ffi.addressof(self._lib, "ma_decoder_seek_to_pcm_frame")
        decoder, read, seek = (int(ffi.cast("size_t", p)) for p in (self._decoder, read, seek))
        return decoder, read, seek

    def _open(self, channels: int) -> None:
        ffi, lib = self._ffi, self._lib
        format, data = self._encoded.format, self._encoded.data
        config = lib.ma_decoder_config_init(lib.ma_format_f32, channels, 0)
        config.encodingFormat = getattr(lib, f"ma_encoding_format_{format.lower()}")
        decoder = ffi.new("ma_decoder *")
        if lib.ma_decoder_init_memory(data, len(data), ffi.addressof(config), decoder) != 0:
            raise ValueError(
                f"The {format} file is truncated or damaged, or uses an encoding that cannot be "
                "decoded. Export it again."
            )
        self._decoder = ffi.gc(decoder, lib.ma_decoder_uninit)


def count_mp3_frames(data: bytes) -> int:
    """The frames of sound that its Xing header states, or else that it has. 0 if it is no MP3."""
    ffi, lib = load_miniaudio()
    decoder = ffi.new("ma_dr_mp3 *")
    if not (data and lib.ma_dr_mp3_init_memory(decoder, data, len(data), ffi.NULL)):
        return 0
    count: int = lib.ma_dr_mp3_get_pcm_frame_count(decoder)
    lib.ma_dr_mp3_uninit(decoder)
    return count

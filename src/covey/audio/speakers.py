"""Which speaker each channel of a file is for, and what of it goes to the left and the right."""

import numpy as np
from numpy.typing import NDArray

_LEFT, _RIGHT, _CENTRE = (0.5, 0.0), (0.0, 0.5), (0.5, 0.5)
_GAINS = {
    "FL": (1.0, 0.0),
    "FR": (0.0, 1.0),
    "FC": _CENTRE,
    "LFE": (0.0, 0.0),
    "BL": _LEFT,
    "BR": _RIGHT,
    "FLC": (0.75, 0.25),
    "FRC": (0.25, 0.75),
    "BC": (0.25, 0.25),
    "SL": _LEFT,
    "SR": _RIGHT,
    "TC": _CENTRE,
    "TFL": _LEFT,
    "TFC": _CENTRE,
    "TFR": _RIGHT,
    "TBL": _LEFT,
    "TBC": _CENTRE,
    "TBR": _RIGHT,
}
"""By the usual abbreviations, in the order of the bits in a WAV file's channel mask."""
_USUAL_ORDERS = {
    3: "FL FR FC",
    4: "FL FR BL BR",
    5: "FL FR FC BL BR",
    6: "FL FR FC LFE BL BR",
    7: "FL FR FC LFE BC SL SR",
    8: "FL FR FC LFE BL BR SL SR",
}


def downmix_gains(channels: int, mask: int) -> NDArray[np.float32]:
    """A row of left and right for each of over two channels. One with no speaker is centred."""
    speakers = [name for bit, name in enumerate(_GAINS) if mask >> bit & 1]
    gains = [_GAINS[name] for name in speakers or _USUAL_ORDERS[min(channels, 8)].split()]
    return np.array((gains + [_CENTRE] * channels)[:channels], np.float32)

"""Taking frames from a source, one at a time."""

import cython
from cython import address, bint, p_float, pointer
from cython.cimports.covey.audio.core.layout import Frame, Source
from cython.cimports.libc.stdint import uint64_t

PIECE = cython.declare(cython.int, 1024)  # frames of a stream that are decoded at a time


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def refill(source: pointer[Source]) -> bint:
    """Move on to the next piece, or back to the start. False at the end of the sound."""
    got: uint64_t = 0
    if source.overrun:
        return False
    if source.decoder == cython.NULL:
        got = source.count if source.is_looping else 0
    else:
        source.read(source.decoder, source.samples, PIECE, address(got))
        if got == 0 and source.is_looping and source.seek(source.decoder, 0) == 0:
            source.read(source.decoder, source.samples, PIECE, address(got))
    source.count = got
    source.cursor = 0
    return got > 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def take_frame(source: pointer[Source]) -> Frame:
    if source.cursor == source.count and not refill(source):
        source.overrun += 1
        return Frame(left=0.0, right=0.0)
    samples: p_float = source.samples + source.cursor * source.width
    source.cursor += 1
    if source.width <= 2:
        return Frame(left=samples[0], right=samples[source.width - 1])
    mixed: Frame = Frame(left=0.0, right=0.0)
    index: cython.int
    for index in range(source.width):
        mixed.left += samples[index] * source.gains[2 * index]
        mixed.right += samples[index] * source.gains[2 * index + 1]
    return mixed

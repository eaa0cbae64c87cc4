"""A `random.Random` of the interpreter's, which a kernel draws from in place."""

import ctypes
import random

from covey.jit.handover import HEAD, kept_memory

STATE_WORDS = 625
"""Each has 32 bits. The first is the position of the next draw, and the rest are the Twister's."""


class RandomHeader(ctypes.Structure):
    """The struct by which a kernel reaches a generator, with the spare number of `gauss`."""

    _fields_ = (
        ("words", ctypes.c_void_p),
        ("has_spare", ctypes.c_int64),
        ("spare", ctypes.c_double),
    )


def _words_of(generator: random.Random) -> int:
    return id(generator) + object.__basicsize__


def has_known_layout() -> bool:
    """Whether this Python keeps a generator's state where kernels look for it."""
    if random.Random.__mro__[1].__basicsize__ < object.__basicsize__ + 4 * STATE_WORDS:
        return False
    sample = random.Random(1)
    sample.random()
    *words, position = sample.getstate()[1]
    return [*(ctypes.c_uint32 * STATE_WORDS).from_address(_words_of(sample))] == [position, *words]


def generator_at(address: int) -> random.Random:
    """A copy of the one whose RandomHeader is there."""
    header, generator = RandomHeader.from_address(address), random.Random(0)
    position, *words = (ctypes.c_uint32 * STATE_WORDS).from_address(header.words)
    spare = header.spare if header.has_spare else None
    generator.setstate((generator.VERSION, (*words, position), spare))
    return generator


class SharedRandom:
    """Shares a `random.Random` with a kernel, and copies its spare number around each run."""

    def __init__(self, generator: random.Random) -> None:
        self._attributes = vars(generator)
        self.generator = generator
        memory = kept_memory(ctypes.sizeof(RandomHeader))
        self._header = RandomHeader.from_buffer(memory, HEAD)
        self._header.words = _words_of(generator)
        self.address = ctypes.addressof(self._header)
        self.head = self.address - HEAD
        """With this, it passes for a generator that the kernel has made."""

    def lend(self) -> None:
        spare = self._attributes["gauss_next"]
        self._header.has_spare, self._header.spare = spare is not None, spare or 0.0

    def take_back(self) -> None:
        self._attributes["gauss_next"] = self._header.spare if self._header.has_spare else None

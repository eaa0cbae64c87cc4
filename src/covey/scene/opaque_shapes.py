"""The shapes of bytes, arrays, paths and random generators."""

from __future__ import annotations

import base64
import random
from pathlib import Path, PurePath, PurePosixPath
from typing import TYPE_CHECKING, Any

import numpy as np

from covey.reflect.errors import ConversionError, refusals, wrong
from covey.scene.shapes import Shape

if TYPE_CHECKING:
    from covey.scene.values import Decoder, Encoder


class Binary(Shape):
    classes = (bytes, bytearray)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        return base64.b64encode(value).decode()

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        try:
            return cls(base64.b64decode(plain, validate=True))
        except (TypeError, ValueError):
            raise wrong("bytes in base64", plain) from None


class Arrays(Shape):
    """Its bytes, little-endian. Nested lists of numbers are read too."""

    classes = (np.ndarray,)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        if value.dtype.name not in _NUMBER_TYPES:
            raise ConversionError(
                f"An array of {value.dtype} cannot be stored. Use one of numbers."
            )
        data = value.astype(value.dtype.newbyteorder("<"), copy=False).tobytes()
        shape = list(value.shape)
        return {"dtype": value.dtype.name, "shape": shape, "data": encoder.encode(data, bytes)}

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        with refusals():
            if isinstance(plain, list) and (array := np.array(plain)).dtype.kind in "biuf":
                return array
            if not isinstance(plain, dict) or plain.get("dtype") not in _NUMBER_TYPES:
                raise wrong('a list of numbers, or an object with "dtype", "shape", "data"', plain)
            dtype, data = np.dtype(plain["dtype"]), decoder.decode(plain.get("data"), bytes)
            flat = np.frombuffer(data, dtype.newbyteorder("<"))
            return flat.astype(dtype).reshape(plain.get("shape", -1))


_NUMBER_TYPES = tuple({np.dtype(code).name for code in "?bBhHiIqQefdFD"})


class Paths(Shape):
    classes = (Path, PurePosixPath)

    def takes(self, cls: type) -> bool:
        return issubclass(cls, PurePath)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        return value.as_posix()

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        return cls(decoder.decode(plain, str))


class Generators(Shape):
    """Python's own, and NumPy's default one."""

    classes = (random.Random,)

    def takes(self, cls: type) -> bool:
        return cls is random.Random or (cls.__name__ == "Generator" and cls is np.random.Generator)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        if isinstance(value, random.Random):
            return encoder.encode(value.getstate(), Any)
        if not isinstance(value.bit_generator, np.random.PCG64):
            raise ConversionError(
                "Of NumPy's generators, only that of default_rng() can be stored."
            )
        return value.bit_generator.state

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        with refusals():
            if cls is random.Random:
                (made := random.Random()).setstate(decoder.decode(plain, Any))
                return made
            (generator := np.random.default_rng(0)).bit_generator.state = plain
            return generator

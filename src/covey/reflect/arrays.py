"""The descriptors of bytes, NumPy arrays and random generators."""

from __future__ import annotations

import base64
import copy
import hashlib
import random
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from covey.reflect.columns import one_nan
from covey.reflect.descriptor import Descriptor, Mutable
from covey.reflect.errors import ConversionError, refusals, wrong

if TYPE_CHECKING:
    from covey.reflect.copying import Copier
    from covey.reflect.plain import Decoder, Encoder

_NUMBER_TYPES = tuple({np.dtype(code).name for code in "?bBhHiIqQefdFD"})


class BytesDescriptor(Descriptor):
    """Files have them in base64."""

    classes = (bytes, bytearray)
    is_container = True

    def __init__(self, cls: type) -> None:
        self.cls, self.is_atom, self.has_identity = cls, cls is bytes, cls is not bytes

    def copy(self, value: Any, copier: Copier) -> Any:
        return value.copy()

    def put_back(self, value: Any, twin: Any) -> None:
        value[:] = twin

    def token(self, value: Any) -> str:
        return f"{self.name}#{hashlib.sha256(value).hexdigest()}"

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        return base64.b64encode(value).decode()

    def read(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        try:
            return self.cls(base64.b64decode(plain, validate=True))
        except (TypeError, ValueError):
            raise wrong("bytes in base64", plain) from None


class ArrayDescriptor(Descriptor):
    """Files have its bytes, little-endian. Nested lists of numbers are read too."""

    classes: ClassVar[tuple[type, ...]] = (np.ndarray,)
    is_container = True

    def copy(self, value: Any, copier: Copier) -> Any:
        return copy.deepcopy(value, copier) if value.dtype.hasobject else value.copy("K")

    def put_back(self, value: Any, twin: Any) -> None:
        if value.flags.writeable:
            value[...] = twin.reshape(value.shape)

    def token(self, value: Any) -> str | None:
        if value.dtype.kind not in "biuf":
            return None
        digest = hashlib.sha256(one_nan(value).tobytes()).hexdigest()
        return f"{value.dtype}{value.shape}#{digest}"

    def contents(self, value: Any) -> Any:
        return value.tolist()

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        if value.dtype.name not in _NUMBER_TYPES:
            raise ConversionError(
                f"An array of {value.dtype} cannot be stored. Use one of numbers."
            )
        data = value.astype(value.dtype.newbyteorder("<"), copy=False).tobytes()
        shape = list(value.shape)
        return {"dtype": value.dtype.name, "shape": shape, "data": encoder.encode(data, bytes)}

    def read(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        with refusals():
            if isinstance(plain, list) and (array := np.array(plain)).dtype.kind in "biuf":
                return array
            if not isinstance(plain, dict) or plain.get("dtype") not in _NUMBER_TYPES:
                raise wrong('a list of numbers, or an object with "dtype", "shape", "data"', plain)
            dtype, data = np.dtype(plain["dtype"]), decoder.decode(plain.get("data"), bytes)
            flat = np.frombuffer(data, dtype.newbyteorder("<"))
            return flat.astype(dtype).reshape(plain.get("shape", -1))

    def rule(self, hint: Any, rule_for: Any) -> dict[str, Any]:
        return {}


class RandomDescriptor(Mutable):
    cls = random.Random

    def split(self, value: Any) -> Any:
        return value.getstate()

    def fill(self, value: Any, parts: Any) -> None:
        value.setstate(parts)


class GeneratorDescriptor(Descriptor):
    """NumPy's random generator. `numpy.random` is slow to import, so it goes by its name."""

    @classmethod
    def describes(cls, kind: type) -> bool:
        return kind.__name__ == "Generator" and kind is np.random.Generator

    def split(self, value: Any) -> Any:
        return value.bit_generator.state

    def copy(self, value: Any, copier: Copier) -> Any:
        return copy.deepcopy(value, copier)

    def put_back(self, value: Any, twin: Any) -> None:
        value.bit_generator.state = self.split(twin)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        if not isinstance(value.bit_generator, np.random.PCG64):
            raise ConversionError(
                "Of NumPy's generators, only that of default_rng() can be stored."
            )
        return self.split(value)

    def read(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        with refusals():
            (generator := np.random.default_rng(0)).bit_generator.state = plain
        return generator

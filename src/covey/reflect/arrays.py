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

_NUMBER_CODES = "?bBhHiIlLqQefdFD"
_NUMBER_TYPES = tuple({np.dtype(code).name for code in _NUMBER_CODES})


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
    """Files have its bytes, little-endian. Nested lists of numbers are read too.

    A save has a view as such only where something else holds the same memory.
    """

    classes: ClassVar[tuple[type, ...]] = (np.ndarray,)
    is_container = True

    def copy(self, value: Any, copier: Copier) -> Any:
        if value.dtype.hasobject:
            return copy.deepcopy(value, copier)
        if not copier.keeps_views or (root := _viewed_by(value)) is None:
            return value.copy("K")
        twin = copier.part(root)
        return copier.keep(value) if twin is root else view_like(value, root, twin)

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
        layout = {"dtype": value.dtype.name, "shape": list(value.shape)}
        if (root := _viewed_by(value)) is not None and encoder.is_shared(root):
            offset, strides = value.ctypes.data - root.ctypes.data, list(value.strides)
            return layout | {"of": encoder.part(root, Any), "offset": offset, "strides": strides}
        data = value.astype(value.dtype.newbyteorder("<"), copy=False).tobytes()
        return layout | {"data": encoder.encode(data, bytes)}

    def read(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        with refusals():
            if isinstance(plain, list) and (array := np.array(plain)).dtype.kind in "biuf":
                return array
            if not isinstance(plain, dict) or plain.get("dtype") not in _NUMBER_TYPES:
                raise wrong('a list of numbers, or an object with "dtype", "shape", "data"', plain)
            if "of" in plain:
                return _read_view(plain, decoder.decode(plain["of"], Any))
            dtype, data = np.dtype(plain["dtype"]), decoder.decode(plain.get("data"), bytes)
            flat = np.frombuffer(data, dtype.newbyteorder("<"))
            return flat.reshape(plain.get("shape", -1)).astype(dtype)

    def rule(self, hint: Any, rule_for: Any) -> dict[str, Any]:
        return {}


def root_of(array: Any) -> Any:
    """The array whose memory it views, or else itself."""
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array


def view_like(view: Any, root: Any, twin: Any, cls: Any = np.ndarray) -> Any:
    """What is to the root's twin as the view is to the root."""
    offset = (
        0 if view.nbytes == root.nbytes and view.flags.forc else view.ctypes.data - root.ctypes.data
    )
    made = cls(view.shape, view.dtype, twin, offset, view.strides)
    if not view.flags.writeable:
        made.setflags(write=False)
    return made


def _viewed_by(array: Any) -> Any:
    """The array that it is a view of, if that is the game's own, and a write to either may show."""
    if array.base is None or type(root := root_of(array)) is not np.ndarray or root is array:
        return None
    flags = root.flags
    is_plain = root.dtype.char in _NUMBER_CODES and root.dtype.isnative and array.dtype.isnative
    is_own = flags.owndata and flags.writeable and flags.c_contiguous
    return root if is_plain and is_own and 0 < array.nbytes <= root.nbytes else None


def _read_view(plain: dict[str, Any], root: Any) -> Any:
    """NumPy refuses one that reaches outside its buffer."""
    if type(root) is not np.ndarray or plain["offset"] < 0:
        raise wrong("a view of an array", plain)
    view = np.ndarray(plain["shape"], plain["dtype"], root, plain["offset"], plain["strides"])
    if view.nbytes > root.nbytes:
        raise wrong("a view of an array", plain)
    return view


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

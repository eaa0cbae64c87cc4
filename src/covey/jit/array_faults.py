"""What kernels raise and defer for arrays. Where it can, NumPy itself makes the exception."""

import ctypes
from typing import Any

import numpy as np

from covey.ecs.heap import _runtime
from covey.reflect.columns import numbers_for

Shape = tuple[int, ...]


def _stand_in(shape: Shape) -> Any:
    return np.lib.stride_tricks.as_strided(np.zeros(1), shape, (0,) * len(shape))


def array_index(index: int, axis: int, size: int) -> Exception:
    return IndexError(f"index {index} is out of bounds for axis {axis} with size {size}")


def array_store(dtype: str, value: float) -> None:
    np.zeros(1, dtype)[0] = value


def field_range(label: str, dtype: str, lowest: int, highest: int) -> None:
    numbers_for(label, np.dtype(dtype), [lowest, highest], (2,))


def column_length(label: str, given: int, count: int) -> None:
    numbers_for(label, np.dtype(float), _stand_in((given,)), (count,))


def array_truth(shape: Shape) -> None:
    bool(_stand_in(shape))


def no_axis(axis: int, ndim: int) -> Exception:
    return np.exceptions.AxisError(axis, ndim)


def mask_size(axis: int, size: int, given: int) -> Exception:
    return IndexError(
        f"boolean index did not match indexed array along axis {axis}; "
        f"size of axis is {size} but size of corresponding boolean axis is {given}"
    )


def _listed(shapes: tuple[Shape, ...]) -> str:
    return "".join(f"{str(shape).replace(' ', '')} " for shape in shapes)


def operand_shapes(*shapes: Shape) -> Exception:
    return ValueError(f"operands could not be broadcast together with shapes {_listed(shapes)}")


def index_shapes(*shapes: Shape) -> Exception:
    together = "indexing arrays could not be broadcast together"
    return IndexError(f"shape mismatch: {together} with shapes {_listed(shapes)}")


def output_shape(*shapes: Shape) -> None:
    """The last is that of the output."""
    flags: Any = [["readonly"]] * (len(shapes) - 1) + [["writeonly", "no_broadcast"]]
    np.nditer([*map(_stand_in, shapes)], op_flags=flags)


def assigned_shape(target: Shape, source: Shape) -> None:
    _stand_in(target)[...] = _stand_in(source)


def scattered_shape(target: Shape, source: Shape, is_by_mask: bool) -> Exception:
    if is_by_mask:
        return ValueError(
            f"NumPy boolean array indexing assignment cannot assign {source[-1]} input values "
            f"to the {target[0]} output values where the mask is true"
        )
    return ValueError(
        f"shape mismatch: value array of shape {_listed((source,))}could not be broadcast "
        f"to indexing result of shape {_listed((target,)).strip()}"
    )


def uneven_rows(*shape: int) -> Exception:
    return ValueError(
        "setting an array element with a sequence. The requested array has an inhomogeneous "
        f"shape after {len(shape)} dimensions. The detected shape was {shape} + inhomogeneous part."
    )


def reshaping(old: Shape, new: Shape) -> None:
    _stand_in(old).reshape(new)


def on_shapes(name: str, *shapes: Shape) -> None:
    """The function of this name raises for any arrays of these shapes."""
    getattr(np, name)(*map(_stand_in, shapes))


def joining(axis: int, *shapes: Shape) -> None:
    np.concatenate([*map(_stand_in, shapes)], axis)


def array_at(dtype: Any, address: int, shape: Any) -> Any:
    """A copy of one that a kernel has made."""
    if not address:
        raise MemoryError
    array = np.empty(shape, dtype)
    ctypes.memmove(array.ctypes.data, address, array.nbytes)
    return array


def release_array(owner: int) -> None:
    """Drop a reference that a kernel took, to memory that has since been copied."""
    if owner:
        count = ctypes.c_int64.from_address(owner)
        count.value -= 1
        if count.value == 0:
            ctypes.CFUNCTYPE(None, ctypes.c_void_p)(_runtime.symbols()["destroy"])(owner)

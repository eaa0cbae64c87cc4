"""Dragging or typing a number of 64 bits. imgui's drag_float would round it to 32."""

import ctypes

from imgui_bundle import imgui

_POINTER = b"nb_handle"  # what the bindings call the capsule of a void pointer
_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
_NUMBERS = ctypes.c_double(), ctypes.c_double(), ctypes.c_double()
_VALUE, _LOW, _HIGH = (_capsule(ctypes.addressof(each), _POINTER, None) for each in _NUMBERS)


def drag_double(
    label: str, value: float, speed: float, low: float, high: float
) -> tuple[bool, float]:
    for number, given in zip(_NUMBERS, (value, low, high), strict=True):
        number.value = given
    changed = imgui.drag_scalar(label, imgui.DataType_.double, _VALUE, speed, _LOW, _HIGH, "%.6g")
    return changed, _NUMBERS[0].value

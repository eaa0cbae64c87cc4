"""From a kernel's failure to the exception that the interpreter would have raised.

A kernel reports the *site* that failed, the sites of the calls that led to it, and a few numbers.
A site is `[function, line, fault, arguments]`, in JSON's types so that it can be cached. The fault
is a function that raises or returns the exception. Often it is the very operation that failed, done
again by Python, which gives CPython's own message in every version.
"""

import builtins
import math
import operator
import struct
import sys
import types
from collections.abc import Iterator
from typing import Any

import numpy as np

from covey.ecs import errors, mistakes
from covey.ecs.entity import Entity
from covey.jit.program import Program
from covey.reflect.scalars import EnumDescriptor


def formatted(kind: type[BaseException], template: str, *values: Any) -> BaseException:
    return kind(template.format(*values))


def array_index(index: int, axis: int, size: int) -> Exception:
    return IndexError(f"index {index} is out of bounds for axis {axis} with size {size}")


def array_dimensions(indices: int, dimensions: int) -> Exception:
    if indices > dimensions:
        return IndexError(
            f"too many indices for array: array is {dimensions}-dimensional, "
            f"but {indices} were indexed"
        )
    return errors.CompileError(
        f"Compiled code takes single elements from arrays, and this one has {dimensions} "
        "dimensions. Give an index for each, as in a[i, j]."
    )


def array_store(dtype: str, value: float) -> None:
    np.zeros(1, dtype)[0] = value


def complex_power(base: float, exponent: float) -> Exception:
    return ValueError(
        f"({base}) ** {exponent} is a complex number, which compiled code does not have. "
        "Keep the base at 0 or more."
    )


# A site names things only from these, and from the program itself.
_MODULES = (sys.modules[__name__], mistakes, errors, operator, math, builtins)


def reference_to(value: Any, program: Program) -> list[Any]:
    name = getattr(value, "__name__", "")
    for position, module in enumerate(_MODULES):
        if getattr(module, name, None) is value:
            return ["module", position, name]
    for position, extension in enumerate(program.extensions):
        if value is extension.fault:
            return ["extension", position]
    if program.position_of(value) is None:
        raise LookupError(f"{value!r} is not part of the program.")
    return ["object", program.position_of(value)]


def exception_for(
    program: Program, sites: list[Any], trace: list[int], values: list[int]
) -> BaseException:
    numbers = iter(values)
    *_, fault, arguments = sites[trace[0]]
    error: Any
    try:
        error = _decode(fault, program, numbers)(*[_decode(a, program, numbers) for a in arguments])
    except Exception as raised:
        error = raised
    if not isinstance(error, BaseException):
        error = SystemError("A kernel failed where Python does not. This is a fault in Covey.")
    traceback = None
    for function, line, *_ in (sites[site] for site in trace):
        if function is not None:
            traceback = _traceback_entry(program.objects[function], line, traceback)
    result: BaseException = error.with_traceback(traceback)
    return result


def constants_in(program: Program, described: dict[str, Any]) -> dict[str, Any]:
    return {name: _decode(each, program, iter(())) for name, each in described.items()}


def _decode(argument: Any, program: Program, numbers: Iterator[int]) -> Any:
    match argument:
        case ["module", position, name]:
            return getattr(_MODULES[position], name)
        case ["extension", position]:
            return program.extensions[position].fault
        case ["object", position]:
            return program.objects[position]
        case ["float"]:
            return struct.unpack("d", struct.pack("q", next(numbers)))[0]
        case ["int" | "bool" | "entity" as kind]:
            return {"int": int, "bool": bool, "entity": Entity}[kind](next(numbers))
        case ["scalar", dtype, number]:
            return np.dtype(dtype).type(_decode(number, program, numbers))
        case ["tuple", *items]:
            return tuple(_decode(item, program, numbers) for item in items)
        case ["enum", cls]:
            return EnumDescriptor(_decode(cls, program, numbers)).decode(next(numbers))
        case ["member", cls, name]:
            return _decode(cls, program, numbers)[name]
        case ["make", cls, *parts]:
            return _decode(cls, program, numbers)(*[_decode(p, program, numbers) for p in parts])
    return argument


def _traceback_entry(
    function: types.FunctionType, line: int, inner: types.TracebackType | None
) -> types.TracebackType:
    """Only a running frame can be in a traceback, so this runs one that looks like the function."""
    code = function.__code__
    line += code.co_firstlineno
    stand_in = compile("\n" * (line - 1) + "frame = here()", code.co_filename, "exec")
    names: dict[str, Any] = {"here": sys._getframe}
    exec(
        stand_in.replace(co_name=code.co_name, co_qualname=code.co_qualname),
        function.__globals__,
        names,
    )
    return types.TracebackType(inner, names.pop("frame"), -1, line)

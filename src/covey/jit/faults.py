"""From a kernel's failure to the exception that the interpreter would have raised.

A kernel reports the *site* that failed, the sites of the calls that led to it, and a few numbers.
A site is `[function, line, fault, arguments]`, in JSON's types so that it can be cached. The fault
is a function that raises or returns the exception. Often it is the very operation that failed, done
again by Python, which gives CPython's own message in every version.

A deferred call, such as one of `print`, is a site too.
"""

import builtins
import collections
import ctypes
import dataclasses
import functools
import logging
import math
import operator
import random
import struct
import sys
import types
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from covey.ecs import errors, mistakes
from covey.ecs.batches import ComponentBatch
from covey.ecs.entity import Entity
from covey.ecs.handle import Handle
from covey.ecs.heap._runtime import unpack
from covey.ecs.heap.shapes import TextShape
from covey.jit import array_faults, handover
from covey.reflect.scalars import EnumDescriptor

if TYPE_CHECKING:
    from covey.jit.program import KernelProgram


def formatted(kind: type[BaseException], template: str, *values: Any) -> BaseException:
    return kind(template.format(*values))


def complex_power(base: float, exponent: float) -> Exception:
    return ValueError(
        f"({base}) ** {exponent} is a complex number, which compiled code does not have. "
        "Keep the base at 0 or more."
    )


def unpacking(expected: int, length: int, has_star: bool) -> Exception:
    if length > expected:
        return ValueError(f"too many values to unpack (expected {expected})")
    wanted = f"at least {expected}" if has_star else expected
    return ValueError(f"not enough values to unpack (expected {wanted}, got {length})")


def too_large() -> Exception:
    return OverflowError(
        "This integer needs more than the 64 bits that it has in compiled code. "
        "Use a float, or keep it small with `& MASK` or `% modulus` in the same expression."
    )


def identity_of_nan() -> Exception:
    return beyond_reach(
        "Whether one NaN counts as another in a container depends on their being the same object, "
        "which compiled code does not know. Test with math.isnan first."
    )


def localized() -> Exception:
    return beyond_reach("Compiled code does not follow the locale. Format with ',' and not 'n'.")


def changed_twin() -> Exception:
    return errors.AccessError(
        "Compiled code cannot change this object, since it also reaches it in another way and has "
        "a copy for each: from a module, through Res, or in a second attribute that holds other "
        "types. Reach it in one way, or change a copy."
    )


def beyond_reach(message: str) -> Exception:
    return ValueError(message)


# The interpreter would have gone on, so no `except` may take these and lead to another answer.
_LIMITS = (too_large, identity_of_nan, localized, beyond_reach, complex_power, changed_twin)


def class_raised_by(fault: Any, arguments: Sequence[Any]) -> type:
    """For a fault whose class does not depend on the values that it is given."""
    if fault in _LIMITS or fault is MemoryError:
        return BaseException
    if isinstance(fault, type) and issubclass(fault, BaseException):
        return fault
    sample = fault(*(1 if hasattr(each, "parts") else each for each in arguments))
    assert isinstance(sample, Exception), fault
    return type(sample)


def random_call(method: str, *arguments: object) -> None:
    getattr(random.Random(0), method)(*arguments)


def lack_of_data(function: str) -> None:
    import statistics  # It is slow to import.

    getattr(statistics, function)([])


def gather(value: object) -> object:
    """A deferred call of this keeps the value for the next that takes all gathered ones."""
    return value


def printing(sep: str | None, end: str | None, flush: object, *values: object) -> None:
    print(*values, sep=sep, end=end, flush=bool(flush))


def logging_call(logger: logging.Logger | None, method: str, *arguments: object) -> None:
    """The record names the caller of this function, which stands for the compiled one."""
    getattr(logger or logging, method)(*arguments, stacklevel=2)


def method_call(owner: object, name: str, keywords: str, *values: object) -> None:
    """The last of the values go with the keywords, which have spaces between them."""
    count = len(values) - len(keywords.split())
    getattr(owner, name)(
        *values[:count], **dict(zip(keywords.split(), values[count:], strict=True))
    )


@dataclass
class ShownValue:
    """Stands in for a value that the kernel has already turned into text."""

    text: str

    def __repr__(self) -> str:
        return self.text


# A site names things only from these, and from the program itself.
_MODULES = (
    sys.modules[__name__],
    mistakes,
    errors,
    operator,
    math,
    builtins,
    dataclasses,
    types,
    collections,
    np,
    array_faults,
)


def reference_to(value: Any, program: "KernelProgram") -> list[Any]:
    name = getattr(value, "__name__", "")
    for position, module in enumerate(_MODULES):
        if getattr(module, name, None) is value:
            return ["module", position, name]
    if isinstance(value, logging.Logger) and value is logging.getLogger(value.name):
        return ["logger", value.name]
    for position, extension in enumerate(program.extensions):
        if value is extension.fault:
            return ["extension", position]
    if program.position_of(value) is None:
        raise LookupError(f"{value!r} is not part of the program.")
    return ["object", program.position_of(value)]


class FaultDecoder:
    """Rebuilds values from their descriptions, and from the numbers that a kernel gave."""

    def __init__(
        self,
        program: "KernelProgram",
        sites: list[Any],
        numbers: Sequence[int] = (),
        arguments: Sequence[Any] = (),
    ) -> None:
        self._program = program
        self._sites = sites
        self._numbers = iter(numbers)
        self._arguments = arguments
        self._gathered: list[Any] = []

    def _taking(self, count: int) -> "FaultDecoder":
        numbers = [next(self._numbers) for _ in range(count)]
        return FaultDecoder(self._program, self._sites, numbers, self._arguments)

    def value(self, description: Any) -> Any:
        numbers, value = self._numbers, self.value
        match description:
            case ["module", position, name]:
                return getattr(_MODULES[position], name)
            case ["extension", position]:
                return self._program.extensions[position].fault
            case ["object", position]:
                return self._program.objects[position]
            case ["argument", position]:
                return self._arguments[position].value
            case ["original"]:
                return ctypes.cast(next(numbers), ctypes.py_object).value
            case ["record", cls, constants]:
                objects = {name: value(each) for name, each in constants.items()}
                return handover.record_at(value(cls), next(numbers), objects)
            case ["column", cls, name, is_single]:
                column = handover.column_at(value(cls), name, next(numbers), next(numbers))
                return column[0] if is_single else column
            case ["ids"]:
                return handover.words_at(next(numbers), next(numbers))
            case ["batch", cls, fields]:
                return ComponentBatch(value(cls), {name: value(each) for name, each in fields})
            case ["logger", name]:
                return logging.getLogger(name)
            case ["float"]:
                return struct.unpack("d", struct.pack("q", next(numbers)))[0]
            case ["int" | "bool" | "entity" | "handle" as kind]:
                classes = {"int": int, "bool": bool, "entity": Entity, "handle": Handle.from_id}
                return classes[kind](next(numbers))  # type: ignore[operator]
            case ["wide"]:
                return int.from_bytes(
                    struct.pack("4q", *(next(numbers) for _ in range(4))), "little", signed=True
                )
            case ["text"]:
                word = np.array([next(numbers)], np.int64)
                return unpack(TextShape(), word.ctypes.data) if word[0] else ""
            case ["shown", text]:
                return ShownValue(value(text))
            case ["gathered"]:
                gathered, self._gathered = self._gathered, []
                return tuple(gathered)
            case ["joined", *pieces]:
                return "".join(str(value(each)) for each in pieces)
            case ["scalar", dtype, number]:
                return np.dtype(dtype).type(value(number))
            case ["tuple", *items]:
                return tuple(map(value, items))
            case ["union", *members]:
                tag, own = next(numbers), [self._taking(count) for count, _ in members]
                return own[tag].value(members[tag][1])
            case ["enum", cls]:
                return EnumDescriptor(value(cls)).decode(next(numbers))
            case ["member", cls, name]:
                return value(cls)[name]
            case ["make", cls, *parts]:
                return value(cls)(*map(value, parts))
            case ["caught", count]:
                site = next(numbers)
                return self._taking(count).exception([site])
        return description

    def exception(self, trace: Sequence[int]) -> BaseException:
        *_, fault, arguments = self._sites[trace[0]]
        error: Any
        try:
            error = self.value(fault)(*map(self.value, arguments))
        except Exception as raised:
            error = raised
        if not isinstance(error, BaseException):
            error = SystemError("A kernel failed where Python does not. This is a fault in Covey.")
        traceback = None
        for function, line, *_ in (self._sites[site] for site in trace):
            if function is not None:
                frame = _call_from(self._program.objects[function], line, sys._getframe)
                traceback = types.TracebackType(traceback, frame, -1, frame.f_lineno)
        result: BaseException = error.with_traceback(traceback)
        return result

    def make_deferred_calls(self) -> None:
        """The numbers are, for each call, its site and then those of its arguments."""
        for site in self._numbers:
            function, line, called, arguments = self._sites[site]
            call = functools.partial(self.value(called), *map(self.value, arguments))
            if call.func is gather:
                self._gathered.append(call())
            elif function is None:
                call()
            else:
                _call_from(self._program.objects[function], line, call)


def constant_in(program: "KernelProgram", description: Any) -> Any:
    return FaultDecoder(program, []).value(description)


def _call_from(function: types.FunctionType, line: int, call: Callable[[], Any]) -> Any:
    """Only a running frame can be in a traceback, so this runs one that looks like the function."""
    names: dict[str, Any] = {"call": call}
    exec(
        _stand_in(function.__code__, function.__code__.co_filename, line),
        function.__globals__,
        names,
    )
    return names.pop("result")


@functools.lru_cache(maxsize=256)
def _stand_in(code: types.CodeType, file: str, line: int) -> types.CodeType:
    made = compile("\n" * (code.co_firstlineno + line - 1) + "result = call()", file, "exec")
    return made.replace(co_name=code.co_name, co_qualname=code.co_qualname)

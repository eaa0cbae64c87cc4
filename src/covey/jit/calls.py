"""Calling a compiled function from Python. It has a kernel for each shape of its arguments."""

import contextlib
import inspect
import threading
import types
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from covey.ecs._core import FunctionRunner, ObjectWatch
from covey.ecs.heap._runtime import Packed
from covey.ecs.heap.shapes import Shape
from covey.ecs.system import name_of_system
from covey.jit.linking import LinkedKernel
from covey.jit.loans import MISFITS, ArgumentSurvey, Loans
from covey.jit.program import KernelProgram
from covey.jit.results import ResultShapes, read_result
from covey.jit.translation import Translation

_MOST_VARIANTS = 64  # of one function
# Kernels draw from a module's generator in place, so those of two threads take turns.
_drawing = threading.RLock()
_NO_LOCK = contextlib.nullcontext()


class Caller:
    """Calls a compiled function. A call takes a variant out of `_idle`, so threads share none."""

    def __init__(self, function: types.FunctionType, fastmath: bool) -> None:
        self._function = function
        self._fastmath = fastmath
        self._idle: list[_Variant] = []
        self._lock = threading.RLock()
        self._signature = inspect.signature(function, follow_wrapped=False)
        kinds = [each.kind for each in self._signature.parameters.values()]
        is_simple = all(kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD for kind in kinds)
        self._count = len(kinds) if is_simple else None
        self.watch = _watch_over([function])
        """Once it sees a change, the function needs another Caller."""

    def __call__(self, positional: tuple[Any, ...], named: dict[str, Any]) -> Any:
        variant, packed, loans = self._take(*self._key_and_values(positional, named))
        try:
            return variant.run(packed, loans)
        finally:
            with self._lock:
                self._idle.append(variant)
                del self._idle[:-_MOST_VARIANTS]

    def work_ahead(self, positional: Any, named: Any) -> Callable[[], object] | None:
        """Return a job that compiles what this call needs, unless that is in a cache."""
        key, values = self._key_and_values(positional, named)
        return _Variant(self._function, self._fastmath, key, values).work_ahead()

    def _key_and_values(self, positional: Any, named: Any) -> tuple[Any, tuple[Any, ...]]:
        keywords: tuple[str, ...] = ()
        if named or len(positional) != self._count:
            positional, keywords = self._bound(positional, named)
        return (keywords, *map(type, positional)), positional

    def _bound(self, positional: Any, named: Any) -> tuple[tuple[Any, ...], tuple[str, ...]]:
        """All the values, and the names of the last ones, which must go by keyword."""
        try:
            bound = self._signature.bind(*positional, **named)
        except TypeError:
            bound = None
        if bound is None:
            self._function(*positional, **named)  # Python has its own words for the mistake.
            raise AssertionError(f"{self._function} took arguments that it cannot bind.")
        bound.apply_defaults()
        by_keyword = bound.kwargs
        return (*bound.args, *by_keyword.values()), tuple(by_keyword)

    def _take(self, key: Any, values: tuple[Any, ...]) -> tuple["_Variant", Packed, Loans]:
        misfits: list[_Variant] = []
        try:
            while (variant := self._next_idle(key)) is not None:
                if variant.catch_up():
                    try:
                        return variant, *variant.pack(values)
                    except MISFITS:
                        misfits.append(variant)
        finally:
            if misfits:
                with self._lock:
                    self._idle[:0] = misfits[::-1]
        variant = _Variant(self._function, self._fastmath, key, values)
        variant.link_up()
        return variant, *variant.pack(values)

    def _next_idle(self, key: Any) -> "_Variant | None":
        with self._lock:
            for position in reversed(range(len(self._idle))):
                if self._idle[position].key == key:
                    return self._idle.pop(position)
        return None


class _Variant:
    """The kernel for one shape of arguments, with all that one call at a time needs."""

    def __init__(
        self, function: types.FunctionType, fastmath: bool, key: Any, values: Sequence[Any]
    ) -> None:
        self.key = key
        self._function, self._fastmath = function, fastmath
        self._name = name_of_system(function)
        self._runner = FunctionRunner()
        # The shape has the attributes that the program names, and its classes add to the program.
        self._names: set[str] = set()
        while True:
            survey = ArgumentSurvey(values, self._names)
            self._shape, self._dimensions = survey.shape, survey.dimensions
            self._link = LinkedKernel(self._name, [function, self._name, [*key[0]], self._shape])
            names = {*self._link.program.names}
            is_settled, self._names = names <= self._names, self._names | names
            if is_settled or not survey.has_instances:
                break

    def work_ahead(self) -> Callable[[], object] | None:
        return self._link.work_ahead(("call", self._fastmath), self._translate, True)

    def _translate(self, program: KernelProgram) -> Translation:
        from covey.jit.compiler.entries import compile_function

        return compile_function(
            self._function,
            self._name,
            program,
            self._fastmath,
            self._dimensions,
            self._shape,
            self.key[0],
        )

    def link_up(self) -> None:
        link, before = self._link, self._link.inputs
        link.catch_up(("call", self._fastmath), self._translate)
        if link.inputs is not before:
            self._result: Shape | None = None
            functions = [f for f in link.program.objects if isinstance(f, types.FunctionType)]
            self._code_watch = _watch_over(functions)

    def catch_up(self) -> bool:
        """Returns whether it is still of use."""
        if self._code_watch.has_changed():
            return False
        if not self._link.watch.has_changed():
            return True
        self.link_up()
        return self._names.issuperset(self._link.program.names)

    def pack(self, values: tuple[Any, ...]) -> tuple[Packed, Loans]:
        assert self._link.inputs is not None
        loans = Loans(self._link.program, self._link.inputs.generators)
        return Packed(self._shape, values, f"In the call of {self._name}, arguments", loans), loans

    def run(self, packed: Packed, loans: Loans) -> Any:
        link, inputs = self._link, self._link.inputs
        assert inputs is not None
        is_main = threading.current_thread() is threading.main_thread()
        try:
            with _drawing if inputs.generators else _NO_LOCK:
                loans.begin()
                try:
                    box, site, calls = self._runner.call_kernel(
                        *link.addresses, packed.address, is_main
                    )
                finally:
                    loans.end()
            if calls:
                link.decoder(np.frombuffer(calls, np.int64).tolist()).make_deferred_calls()
            if not box:
                interruption, trace, numbers = self._runner.failure()
                raise interruption or link.decoder(numbers).exception(trace)
            if self._result is None:
                self._result = ResultShapes(link.program).shape(link.kernel.sites[site][2])
            return read_result(self._result, box, loans)
        finally:
            inputs.context.end_run()


def _watch_over(functions: Sequence[types.FunctionType]) -> ObjectWatch:
    """A reload gives new code to the functions that are still held."""
    watch = ObjectWatch()
    for function in functions:
        for name in ("__code__", "__defaults__", "__kwdefaults__"):
            watch.add_attribute(function, name)
    return watch

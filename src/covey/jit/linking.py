"""Keeping a function's kernel true to its program: from memory, from the disk cache, or new."""

import copy
from collections import OrderedDict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from covey.ecs import _core
from covey.ecs.cloning.cloner import RULES
from covey.ecs.heap import _runtime
from covey.jit import cache
from covey.jit.faults import FaultDecoder
from covey.jit.inputs import KernelInputs
from covey.jit.kernel import Kernel, LoadedKernel, lock
from covey.jit.program import Binding, KernelProgram
from covey.jit.refusal import Refusal
from covey.jit.supplies import Supply
from covey.jit.translation import Translation

Compiler = Callable[[KernelProgram], Translation]

_MOST_LOADED = 512
_loaded: OrderedDict[str, LoadedKernel] = OrderedDict()


class LinkedKernel:
    """A program, its kernel and that kernel's inputs."""

    def __init__(self, name: str, roots: list[Any], supplies: Sequence[Supply] = ()) -> None:
        self._name = name
        self._roots = roots
        self._supplies = supplies
        self._live: frozenset[Binding] = frozenset()
        self._variant: object = None
        self._loaded: LoadedKernel | None = None
        self._shares_program = False
        self.program = KernelProgram(roots, (), supplies)
        self.watch = self.program.watch()
        """While it sees no change, there is nothing to catch up with."""
        self.inputs: KernelInputs | None = None

    @property
    def kernel(self) -> Kernel:
        assert self._loaded is not None
        return self._loaded.kernel

    @property
    def addresses(self) -> tuple[int, int]:
        """Those of the kernel and of its context."""
        assert self._loaded is not None and self.inputs is not None
        return self._loaded.address, self.inputs.context.address

    def decoder(self, numbers: Sequence[int], arguments: Sequence[Any] = ()) -> FaultDecoder:
        return FaultDecoder(self.program, self.kernel.sites, numbers, arguments)

    def catch_up(self, variant: object, compiler: Compiler | None) -> bool:
        """`variant` has all else that decides the code. False is for want of a compiler."""
        if self.watch.has_changed():
            self._take_up_changes()
        if self._loaded is None or variant != self._variant:
            loaded = self._kernel_for(variant, compiler)
            if loaded is None:
                return False
            self._loaded, self._variant, self.inputs = loaded, variant, None
        if self.inputs is None:
            self.inputs = KernelInputs(self.program, self.kernel.inputs)
        return True

    def work_ahead(
        self, variant: object, compiler: Compiler, with_translation: bool
    ) -> Callable[[], object] | None:
        """Read the program now, and return the rest of the compiling, which any thread can do.

        None means that `catch_up` will be quick as it is, or will raise.
        """
        if self.watch.has_changed():
            self._take_up_changes()
        if _load(self.program, variant, None) is not None:
            return None
        if with_translation:
            return partial(_load, self.program, variant, partial(_unless_changed, compiler))
        try:
            with lock:
                translation = compiler(self.program)
        except Refusal:
            return None
        return partial(_load, self.program, variant, lambda _: translation)

    def _take_up_changes(self) -> None:
        changed = self.program.changed_bindings()
        if self.inputs and not self._shares_program and self.program.take_up_changes():
            self.inputs.renew_data()
            self.watch = self.program.watch()
        else:
            self._read_anew(self._live | changed if self._loaded else self._live)

    def take_new_surveys(self) -> None:
        self._read_anew(self._live)

    def _read_anew(self, live: frozenset[Binding]) -> None:
        self.program = KernelProgram(self._roots, live, self._supplies)
        self._live, self._shares_program = live, False
        self.watch, self._loaded = self.program.watch(), None

    def _kernel_for(self, variant: object, compiler: Compiler | None) -> LoadedKernel | None:
        try:
            return _load(self.program, variant, compiler)
        except Refusal as refusal:
            if not self._live:
                raise refusal.as_compile_error(self._name) from None
        self._read_anew(frozenset())  # It needs one of those values as a constant.
        return self._kernel_for(variant, compiler)

    def twin(self) -> "LinkedKernel":
        """One for a clone, which compiles nothing again."""
        twin = copy.copy(self)
        twin.inputs = None
        twin._supplies = [copy.copy(each) for each in self._supplies]
        if self.program.supplied:  # Those differ from world to world.
            twin._read_anew(self._live)
        else:
            self._shares_program = twin._shares_program = True
        return twin


RULES[LinkedKernel] = lambda link, cloner: link.twin()


def _unless_changed(compiler: Compiler, program: KernelProgram) -> Translation:
    """Translate while the game runs. A global that it changes would not match the cache's key."""
    translation = compiler(program)
    if program.changed_bindings():
        raise RuntimeError("A global changed while its reader was being compiled.")
    return translation


def _load(
    program: KernelProgram, variant: object, compiler: Compiler | None
) -> LoadedKernel | None:
    key = f"{program.key}{variant}{[cache.key_of_extension(each) for each in program.extensions]}"
    with lock:
        if key not in _loaded:
            kernel = cache.load(key)
            if kernel is None:
                if compiler is None:
                    return None
                kernel = compiler(program).finish()
                cache.store(key, kernel)
            symbols = _core.symbols() | _runtime.symbols() | _runtime.text_symbols()
            for extension in program.extensions:
                symbols |= extension.symbols
            _loaded[key] = LoadedKernel(kernel, symbols)
        _loaded.move_to_end(key)
        if len(_loaded) > _MOST_LOADED:
            _loaded.popitem(last=False)
        return _loaded[key]

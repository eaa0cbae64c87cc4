"""Running a system as a kernel: from this process's memory, from the disk cache, or new."""

from collections import OrderedDict
from typing import Any

from covey.ecs._core import Argument, CommandLog, Cursor, symbols
from covey.ecs.changes import is_added, is_changed
from covey.ecs.cloning.cloner import RULES, share
from covey.ecs.parameters import QueryParameter
from covey.ecs.system import SystemFunction
from covey.ecs.world import World
from covey.jit import cache
from covey.jit.deferral import DeferrableRunner
from covey.jit.faults import constants_in, exception_for
from covey.jit.kernel import Kernel, LoadedKernel, lock
from covey.jit.program import Program
from covey.jit.refusal import Refusal

_MOST_LOADED = 512
_loaded: OrderedDict[str, LoadedKernel] = OrderedDict()
RULES[Program] = RULES[LoadedKernel] = share  # A clone compiles nothing again.


class CompiledRunner(DeferrableRunner):
    def __init__(
        self,
        system: SystemFunction,
        fastmath: bool,
        world: World,
        cursor: Cursor,
        arguments: list[Argument],
    ) -> None:
        super().__init__(system, world, cursor, system.function, arguments)
        self._fastmath = fastmath
        self._world = world
        self._loaded: LoadedKernel | None = None
        self._stamped: frozenset[type] | None = None
        self._program = self._read_program()
        queries = [each for each in system.parameters.values() if isinstance(each, QueryParameter)]
        terms = [term for query in queries for term in query.spec.terms if term.component]
        asks = any(self._program.position_of(each) is not None for each in (is_changed, is_added))
        # The types whose stamps the kernel would write or read, if the world kept them.
        self._may_stamp = [term.component for term in terms if term.writable or asks]
        for component in self._may_stamp if asks else ():
            world._track(component)

    def make_ready(self) -> None:
        if not self.is_deferred:
            self._catch_up(may_compile=True)

    def defer(self, may_interpret: bool) -> None:
        if self._loaded is not None:
            self.make_ready()
        elif not self.is_deferred and not self._catch_up(may_compile=False):
            # The interpreter would not give the results of fast math.
            self.begin_deferral(may_interpret and not self._fastmath)

    def _catch_up(self, may_compile: bool) -> bool:
        """Take the kernel for the stamps that the world now keeps. False if there is none."""
        stamped = frozenset(filter(self._world._is_tracked, self._may_stamp))
        if stamped != self._stamped:
            # A constant may have changed since, and the key must be that of what gets compiled.
            program = self._read_program()
            loaded = self._kernel_for(program, stamped, may_compile)
            if loaded is None:
                return False
            self._loaded, self._program, self._stamped = loaded, program, stamped
            self._use(loaded, program)
        super().make_ready()
        return True

    def _use(self, loaded: LoadedKernel, program: Program) -> None:
        bundles = [
            ([program.objects[at] for at in types], [constants_in(program, c) for c in constants])
            for types, constants in loaded.kernel.bundles
        ]
        for argument in self.arguments:
            if isinstance(argument, CommandLog):
                argument.use_bundles(bundles)
        self.use_kernel(loaded.address)
        named = dict(zip(self.system.parameters, self.arguments, strict=True))
        split = loaded.kernel.split_parameters
        self.split_arguments = [each for name, each in named.items() if name in split]

    def describe_failure(self, trace: list[int], values: list[int]) -> BaseException:
        assert self._loaded is not None
        return exception_for(self._program, self._loaded.kernel.sites, trace, values)

    def _read_program(self) -> Program:
        parameters: list[Any] = [each.identity() for each in self.system.parameters.values()]
        function = getattr(self.system.function, "__func__", self.system.function)
        is_method = function is not self.system.function
        return Program([function, is_method, self.system.name, *parameters])

    def _kernel_for(
        self, program: Program, stamped: frozenset[type], may_compile: bool
    ) -> LoadedKernel | None:
        variant = (
            self._fastmath,
            self.system.is_condition,
            [c in stamped for c in self._may_stamp],
            [cache.key_of_extension(each) for each in program.extensions],
        )
        key = f"{program.key}{variant}"
        with lock:
            if key not in _loaded:
                kernel = cache.load(key)
                if kernel is None:
                    if not may_compile:
                        return None
                    kernel = self._compile(program, stamped)
                    cache.store(key, kernel)
                extensions = {
                    n: at for each in program.extensions for n, at in each.symbols.items()
                }
                _loaded[key] = LoadedKernel(kernel, symbols() | extensions)
            _loaded.move_to_end(key)
            if len(_loaded) > _MOST_LOADED:
                _loaded.popitem(last=False)
            return _loaded[key]

    def _compile(self, program: Program, stamped: frozenset[type]) -> Kernel:
        from covey.jit.compiler.unit import compile_system

        try:
            return compile_system(self.system, program, stamped, self._fastmath)
        except Refusal as refusal:
            raise refusal.as_compile_error(self.system.name) from None

"""Compiling one system or function, with all that it calls, into a kernel."""

import importlib
import json
import types
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from llvmlite import ir

from covey.jit.array_fields import Dimensions
from covey.jit.compiler import calling, generators, library  # noqa: F401 (it registers its rules)
from covey.jit.compiler.cells import CachedResult, KindCells
from covey.jit.compiler.code import Code, Context
from covey.jit.compiler.constants import call_object, constant
from covey.jit.compiler.frontend.functions import graph_of
from covey.jit.compiler.graph import Graph, Operation
from covey.jit.compiler.holders import HolderKind
from covey.jit.compiler.independence import Effects
from covey.jit.compiler.inference import Inference, Typed
from covey.jit.compiler.kinds import I8, I32, I64, POINTER, Arguments, Kind, Llvm, Value
from covey.jit.compiler.lowering import Lowering, function_type
from covey.jit.compiler.prelude import is_prelude
from covey.jit.inputs import SuppliedInput
from covey.jit.kernel import ENTRY, SYMBOL_PREFIX
from covey.jit.program import KernelProgram
from covey.jit.refusal import NOWHERE, Refusal, SourceSpan
from covey.jit.translation import Translation
from covey.reflect.functions import plain_of

_MOST_SEARCHES = 25  # for further refusals
_prelude_graphs: dict[types.FunctionType, Graph] = {}


@dataclass
class WrittenFunction:
    function: Llvm
    effects: Effects
    frame: generators.GeneratorFrame | None


class Unit:
    def __init__(
        self, name: str, program: KernelProgram, stamped: frozenset[type], fastmath: bool
    ) -> None:
        self.name = name
        self.program = program
        self.stamped = stamped
        self.fastmath = fastmath
        self.module = ir.Module("kernel")
        self.cells = KindCells()
        self.inference = Inference(self)
        self.system: types.FunctionType | None = None
        """The function whose loops may be split."""
        self.dimensions: Dimensions = {}
        # Each loop is known by its parameter. One that is written for several kinds may be in both.
        self.split_loops: list[str] = []
        self.whole_loops: set[str] = set()
        self.defers = False
        self.has_columns = False
        """Arrays may then be the very memory of fields."""
        self.is_hopeful = False
        """The code that is being written is the hopeful version of a loop."""
        self.boxes: list[SuppliedInput] = []
        """The borrowings that the code uses."""
        self.attributes: dict[type, Any] = {}
        self._sites: dict[tuple[str, type | None], int] = {}
        self._inputs: dict[str, int] = {}
        self._bundles: list[Any] = []
        self._catches: dict[tuple[type, ...], Llvm] = {}
        self._tags: dict[object, Llvm] = {}
        self._graphs: dict[types.FunctionType, Graph] = {}
        self._written: dict[tuple[Typed, bool], WrittenFunction] = {}

    def compile(
        self, function: types.FunctionType, write_entry: Callable[[Code], None]
    ) -> Translation:
        for extension in self.program.extensions:
            importlib.import_module(extension.rules)
        try:
            self._infer(function, write_entry)
            self.cells.are_final = True
            self._end_entry(self._write_entry(self.module, function, write_entry))
        except RecursionError:
            advice = "Split it into smaller functions."
            raise Refusal(f"It is too long, or nested too deeply. {advice}") from None
        self._fill_catch_tables()
        return Translation.of(
            self.module,
            [json.loads(site) for site, _ in self._sites],
            self._bundles,
            sorted(set(self.split_loops) - self.whole_loops),
            [json.loads(each) for each in self._inputs],
            self.defers,
        )

    def _write_entry(
        self, module: Llvm, function: types.FunctionType, write: Callable[[Code], None]
    ) -> Code:
        entry = ir.Function(module, ir.FunctionType(I32, [POINTER]), ENTRY)
        c = Code(self, entry, SourceSpan(function, NOWHERE), is_trial=module is not self.module)
        write(c)
        return c

    def _end_entry(self, c: Code) -> None:
        if SYMBOL_PREFIX + "bury" in self.module.globals:
            heap = c.heap
            with c.at_entry():  # Until now, the last run's messages needed what that had buried.
                c.external("end_run", None, heap)
        # Where the interpreter reads a result or a box, it frees the cycles afterwards.
        if (
            self.system
            and not self.boxes
            and SYMBOL_PREFIX + "watch_for_cycles" in self.module.globals
        ):
            # They may hold the texts of fields, which can be gone by the next run.
            c.leave(lambda: c.external("free_cycles", None, c.heap))
        else:
            c.leave()

    def _infer(self, function: types.FunctionType, write_entry: Callable[[Code], None]) -> None:
        """What follows a refused operation is searched in a further round, which passes over it."""
        found: dict[object, Refusal] = {}
        for _ in range(_MOST_SEARCHES):
            refusal = self._settle(function, write_entry)
            every = [] if refusal is None else [refusal, *refusal.others]
            if not (new := {e.operation: e for e in every[::-1] if e.operation not in found}):
                break
            found |= new
            self.inference.pass_over({each for each in new if isinstance(each, Operation)})
        if found:
            first, *others = sorted(found.values(), key=Refusal.order)
            first.others = others
            raise first

    def _settle(
        self, function: types.FunctionType, write_entry: Callable[[Code], None]
    ) -> Refusal | None:
        while True:
            finding: CachedResult[Refusal | None] = CachedResult()
            with self.cells.finding(finding):
                try:
                    self._write_entry(ir.Module(), function, write_entry)
                    finding.result = None
                except Refusal as refusal:
                    finding.result = refusal
            if finding.holds:
                return finding.result

    # Functions.

    constant = staticmethod(constant)
    call = staticmethod(call_object)

    def call_function(self, c: Code, function: types.FunctionType, arguments: Arguments) -> Value:
        function = plain_of(function)
        graphs = _prelude_graphs if is_prelude(function) else self._graphs
        if function not in graphs:
            graphs[function] = graph_of(function, self.program, function is self.system)
        graph = graphs[function]
        assert graph.signature is not None
        arguments = calling.kept(c, graph, arguments)
        values = calling.bind(function.__name__, graph.signature, arguments, c.constant)
        return calling.call_graph(c, graph, values)

    def typed(self, graph: Graph, arguments: tuple[Kind, ...], context: Context) -> Typed:
        return self.checked(self.inference.function(graph, arguments, context).result)

    def checked(self, typed: Typed) -> Typed:
        if not typed.is_under_way and typed.refusals:
            first, *others = typed.refusals
            raise first.together_with(others)
        return typed

    def written(self, caller: Code, typed: Typed) -> WrittenFunction:
        if (key := (typed, self.is_hopeful)) not in self._written:
            name = f"f{len(self._written)}.{typed.graph.name.isascii() and typed.graph.name}"
            frame = None
            if typed.graph.is_generator:
                frame = generators.GeneratorFrame(self.global_constant(I64))
            signature = generators.RESUME if frame else function_type(typed.arguments, typed.result)
            function = ir.Function(self.module, signature, name)
            function.linkage = "internal"
            function.attributes.add("nounwind")
            if self.is_hopeful:
                function.attributes.add("alwaysinline")
            elif _is_slow_to_inline(typed):
                function.attributes.add("noinline")
            else:  # Without it, a helper of a dozen lines that is called twice stays a call.
                function.attributes.add("inlinehint")
            c = Code(self, function, typed.graph.place)
            self._written[key] = WrittenFunction(function, c.effects, frame)
            (generators.GeneratorLowering(c, typed, frame) if frame else Lowering(c, typed)).write()
        caller.effects.callees[self._written[key].effects] = None
        return self._written[key]

    # Tables.

    def global_constant(self, llvm_type: Llvm, value: Llvm = None) -> Llvm:
        variable = ir.GlobalVariable(self.module, llvm_type, self.module.get_unique_name("table"))
        variable.linkage, variable.global_constant, variable.unnamed_addr = "private", True, True
        variable.initializer, variable.type = value, POINTER
        return variable

    def site(self, place: SourceSpan, described: list[Any], raises: type | None) -> int:
        """`described` has the fault and its arguments."""
        function = self.program.position_of(place.function) if place.line != NOWHERE else None
        line = place.line - place.function.__code__.co_firstlineno
        site = json.dumps(
            [function, None if function is None else line, described[0], described[1:]]
        )
        return self._sites.setdefault((site, raises), len(self._sites))

    def input(self, description: list[Any]) -> int:
        return self._inputs.setdefault(json.dumps(description), len(self._inputs))

    def catch_table(self, classes: tuple[type, ...]) -> Llvm:
        """A byte for each site, which says whether an `except` for these classes takes it."""
        if classes not in self._catches:
            self._catches[classes] = self.global_constant(I8)
        return self._catches[classes]

    def _fill_catch_tables(self) -> None:
        for classes, table in self._catches.items():
            raised = [cls or BaseException for _, cls in self._sites]
            answers = bytearray(issubclass(c, classes) and issubclass(c, Exception) for c in raised)
            table.value_type = ir.ArrayType(I8, len(answers) + 1)
            table.initializer = table.value_type(answers + b"\0")

    def bundle(self, classes: Sequence[type], constants: list[dict[str, Any]]) -> int:
        positions = [self.program.position_of(cls) for cls in classes]
        if None in positions:
            raise Refusal(
                "One of these components is reached through too many attributes. Name it directly."
            )
        bundle = [positions, constants]
        if bundle not in self._bundles:
            self._bundles.append(bundle)
        return self._bundles.index(bundle)

    def alias_tag(self, key: object) -> Llvm:
        if self.has_columns and isinstance(key, tuple):
            key = "array"
        if key not in self._tags:
            node = self.module.add_metadata(
                [f"tag {len(self._tags)}", self.module.add_metadata(["covey"]), I64(0)]
            )
            self._tags[key] = self.module.add_metadata([node, node, I64(0)])
        return self._tags[key]


def _is_slow_to_inline(typed: Typed) -> bool:
    """A built-in's loop over a container gains little from it, and costs time at each call."""
    has_container = any(isinstance(each, HolderKind) for each in (*typed.arguments, typed.result))
    return has_container and is_prelude(typed.graph.place.function) and bool(typed.graph.loops())

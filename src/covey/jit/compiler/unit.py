"""Compiling one system, with all the functions that it calls, into a kernel."""

import importlib
import inspect
import types
from collections.abc import Sequence
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir

from covey.ecs.system import SystemFunction
from covey.jit.compiler import built_in, mathematics  # noqa: F401 (they register their rules)
from covey.jit.compiler.code import Code
from covey.jit.compiler.constants import call_object, constant
from covey.jit.compiler.independence import Effects
from covey.jit.compiler.inference import TypedFunction, infer
from covey.jit.compiler.kinds import I32, I64, NEVER, POINTER, Arguments, Kind, Llvm, Value
from covey.jit.compiler.lowering import Lowering, function_type, write_call
from covey.jit.compiler.operations import Operation, build_tuple, keep
from covey.jit.compiler.parameters import SelfKind, hand_back, receive
from covey.jit.compiler.statements import rewritten
from covey.jit.kernel import ENTRY, Kernel, target_machine
from covey.jit.program import Program
from covey.jit.refusal import NOWHERE, Place, Refusal
from covey.jit.sources import definition_of

Signature = tuple[types.FunctionType, tuple[Kind, ...]]

# Far above C's: a helper that takes a reference takes the address of each of its leaves.
_INLINING_THRESHOLD = 1500


def compile_system(
    system: SystemFunction, program: Program, stamped: frozenset[type], fastmath: bool
) -> Kernel:
    for extension in program.extensions:
        importlib.import_module(extension.rules)
    unit = Unit(system.name, program, stamped, fastmath)
    try:
        unit.write_entry(system)
    except RecursionError:
        raise Refusal(
            "It is too long, or nested too deeply. Split it into smaller functions."
        ) from None
    split = sorted(set(unit.split_loops) - unit.whole_loops)
    return Kernel(_object_code(unit.module), unit.sites, unit.bundles, split)


def _object_code(module: Llvm) -> bytes:
    machine = target_machine()
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    parsed = llvm.parse_assembly(str(module))
    parsed.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.slp_vectorization = True
    options.inlining_threshold = _INLINING_THRESHOLD
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(parsed, passes)
    code: bytes = machine.emit_object(parsed)
    return code


def _first_line(function: types.FunctionType) -> Place:
    return Place(function, function.__code__.co_firstlineno)


class Unit:
    def __init__(
        self, name: str, program: Program, stamped: frozenset[type], fastmath: bool
    ) -> None:
        self.name = name
        self.program = program
        self.stamped = stamped
        self.fastmath = fastmath
        self.module = ir.Module("kernel")
        self.sites: list[Any] = []
        self.bundles: list[Any] = []
        # Each loop is known by its parameter. One that is written for several kinds may be in both.
        self.split_loops: list[str] = []
        self.whole_loops: set[str] = set()
        self._tags: dict[object, Llvm] = {}
        self._rewritten: dict[types.FunctionType, types.FunctionType] = {}
        self._results: dict[tuple[Operation, tuple[Kind, ...]], Kind | Refusal] = {}
        self._typed: dict[Signature, TypedFunction] = {}
        self._written: dict[Signature, tuple[Llvm, Effects]] = {}
        self._system: types.FunctionType | None = None
        self._active: list[types.FunctionType] = []

    constant = staticmethod(constant)

    def write_entry(self, system: SystemFunction) -> None:
        function = getattr(system.function, "__func__", system.function)
        assert isinstance(function, types.FunctionType)
        self._system = function
        c = Code(
            self,
            ir.Function(self.module, ir.FunctionType(I32, [POINTER]), ENTRY),
            _first_line(function),
        )
        addresses, named = c.member(c.call, "Call.arguments"), {}
        for position, (name, parameter) in enumerate(system.parameters.items()):
            try:
                named[name] = receive(
                    parameter, c, c.load(c.offset(addresses, position, 8), POINTER)
                )
            except Refusal as refusal:
                raise Refusal(str(refusal), _place_of_parameter(function, name)) from None
        first = [] if function is system.function else [Value(SelfKind())]
        if function.__code__.co_kwonlyargcount:
            arguments = Arguments(first, named)
        else:
            arguments = Arguments([*first, *named.values()], {})
        c.place = Place(function, NOWHERE)
        result = self.call_function(c, function, arguments)
        c.split(lambda each: hand_back(c, each, system), result)
        c.leave(0)
        c.finish()

    # Calls.

    def call(self, c: Code, function: Any, *arguments: Value) -> Value:
        return call_object(c, function, Arguments(arguments, {}))

    def call_with(self, c: Code, function: Any, arguments: Arguments) -> Value:
        return call_object(c, function, arguments)

    def call_function(self, c: Code, function: types.FunctionType, arguments: Arguments) -> Value:
        """Call a Python function, which is compiled for the kinds of these arguments."""
        values = [keep(c, each) for each in self._bind(c, function, arguments)]
        if any(each.kind == NEVER.kind for each in values):
            return NEVER
        key = (function, tuple(each.kind for each in values))
        result = self._type(key).result
        if c.is_trial:
            return _any_value(result)
        written, effects = self._write(key)
        c.effects.include(effects)
        return write_call(c, written, values, result)

    def _bind(self, c: Code, function: types.FunctionType, arguments: Arguments) -> list[Value]:
        signature = inspect.signature(function, follow_wrapped=False)
        try:
            given = signature.bind(*arguments.positional, **arguments.named).arguments
        except TypeError as error:
            raise Refusal(TypeError(f"{function.__name__}(): {error}")) from None
        values = []
        for name, parameter in signature.parameters.items():
            if parameter.kind is parameter.VAR_POSITIONAL:
                values.append(build_tuple(c, *given.get(name, ())))
            elif parameter.kind is not parameter.VAR_KEYWORD:
                values.append(given[name] if name in given else constant(c, parameter.default))
        return values

    def _type(self, key: Signature) -> TypedFunction:
        function, kinds = key
        if key not in self._typed:
            if function in self._active:
                raise Refusal(
                    f"{function.__name__} calls itself, and compiled code has no recursion. "
                    "Write a loop."
                )
            self._active.append(function)
            try:
                if function not in self._rewritten:
                    self._rewritten[function] = rewritten(function, function is self._system)
                self._typed[key] = infer(
                    self._rewritten[function], kinds, self._result_of, _first_line(function)
                )
            finally:
                self._active.pop()
        return self._typed[key]

    def _result_of(self, operation: Operation, kinds: tuple[Kind, ...]) -> Kind:
        """An operation is defined by the code that it writes, so its kind is found by a trial."""
        if (operation, kinds) not in self._results:
            function = ir.Function(ir.Module(), ir.FunctionType(I32, [POINTER]), "trial")
            c = Code(self, function, operation.place, is_trial=True)
            try:
                result: Kind | Refusal = operation.write(
                    c, [_any_value(kind) for kind in kinds]
                ).kind
            except Refusal as refusal:
                result = refusal
            self._results[operation, kinds] = result
        result = self._results[operation, kinds]
        if isinstance(result, Refusal):
            raise result
        return result

    def _write(self, key: Signature) -> tuple[Llvm, Effects]:
        if key not in self._written:
            (source, kinds), typed = key, self._typed[key]
            function = ir.Function(
                self.module, function_type(kinds, typed.result), f"f{len(self._written)}"
            )
            function.linkage = "internal"
            function.attributes.add("nounwind")
            c = Code(self, function, _first_line(source))
            self._written[key] = function, c.effects
            Lowering(c, typed, kinds).write()
        return self._written[key]

    # Tables.

    def site(self, place: Place, fault: Any, arguments: list[Any]) -> int:
        function = self.program.position_of(place.function) if place.line != NOWHERE else None
        self.sites.append(
            [function, place.line - place.function.__code__.co_firstlineno, fault, arguments]
        )
        return len(self.sites) - 1

    def bundle(self, classes: Sequence[type], constants: list[dict[str, Any]]) -> int:
        positions = [self.program.position_of(cls) for cls in classes]
        if None in positions:
            raise Refusal(
                "One of these components is reached through too many attributes. Name it directly."
            )
        bundle = [positions, constants]
        if bundle not in self.bundles:
            self.bundles.append(bundle)
        return self.bundles.index(bundle)

    def alias_tag(self, key: object) -> Llvm:
        if key not in self._tags:
            node = self.module.add_metadata(
                [f"tag {len(self._tags)}", self.module.add_metadata(["covey"]), I64(0)]
            )
            self._tags[key] = self.module.add_metadata([node, node, I64(0)])
        return self._tags[key]


def _any_value(kind: Kind) -> Value:
    return Value(kind, tuple(each(ir.Undefined) for each in kind.types))


def _place_of_parameter(function: types.FunctionType, name: str) -> Place:
    written = definition_of(function).args
    node = next(
        each
        for each in (*written.posonlyargs, *written.args, *written.kwonlyargs)
        if each.arg == name
    )
    return Place(
        function,
        node.lineno,
        node.col_offset,
        node.end_col_offset if node.end_lineno == node.lineno else None,
    )

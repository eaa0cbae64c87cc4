"""From a typed function to LLVM's IR."""

from collections import Counter
from collections.abc import Sequence

from llvmlite import ir

from covey.jit.compiler.code import Code
from covey.jit.compiler.inference import Instruction, TypedFunction
from covey.jit.compiler.kinds import BIT, I32, NEVER, POINTER, Kind, Llvm, Value


def function_type(arguments: Sequence[Kind], result: Kind) -> Llvm:
    """After the Call come a place for each part of the result, and then the arguments' parts."""
    results = [each.as_pointer() for each in result.types]
    return ir.FunctionType(I32, [POINTER, *results, *(t for kind in arguments for t in kind.types)])


def write_call(c: Code, function: Llvm, arguments: Sequence[Value], result: Kind) -> Value:
    places = [c.variable(each) for each in result.types]
    status = c.b.call(function, [c.call, *places, *(p for each in arguments for p in each.parts)])
    c.fail_if(c.compare("!=", status, 0), None)
    value = Value(result, tuple(c.b.load(place) for place in places))
    for position in result.counted:
        c.adopt(value.parts[position])
    return value


class Lowering:
    """A variable that is assigned once, and owns nothing, is its LLVM values. Others get slots."""

    def __init__(self, c: Code, typed: TypedFunction, arguments: Sequence[Kind]) -> None:
        self._c = c
        self._typed = typed
        self._blocks = {label: c.function.append_basic_block() for label in typed.blocks}
        parts = iter(c.function.args[1:])
        self._results = [next(parts) for _ in typed.result.types]
        self._arguments = [Value(k, tuple(next(parts) for _ in k.types)) for k in arguments]
        self._values: dict[str, Value] = {}
        instructions = [each for block in typed.blocks.values() for each in block]
        assignments = Counter(each.target for each in instructions if each.action != "forget")
        copies = {each.target for each in instructions if each.action == "copy"}
        self._slots = {
            name: [
                c.owner_slot() if at in kind.counted else c.variable(t)
                for at, t in enumerate(kind.types)
            ]
            for name, kind in typed.kinds.items()
            # A copy may be what is left of a phi, whose one assignment does not reach every use.
            if assignments[name] > 1 or name in copies or (assignments[name] and kind.counted)
        }

    def write(self) -> None:
        self._c.b.branch(next(iter(self._blocks.values())))
        for label, block in self._typed.blocks.items():
            self._c.b.position_at_end(self._blocks[label])
            for instruction in block:
                getattr(self, f"_{instruction.action}")(instruction)
        self._c.finish()

    def _read(self, name: str) -> Value:
        if name in self._slots:
            return Value(self._typed.kinds[name], tuple(map(self._c.b.load, self._slots[name])))
        return self._values.get(name, NEVER)

    def _assign(self, name: str, value: Value) -> None:
        c = self._c
        value = c.widen(value, self._typed.kinds.get(name, NEVER.kind))
        if name not in self._slots:
            self._values[name] = value
            return
        for position, (slot, part) in enumerate(zip(self._slots[name], value.parts, strict=True)):
            if position in value.kind.counted:
                c.retain(part)
                c.release(c.b.load(slot))
            c.b.store(part, slot)

    def _argument(self, instruction: Instruction) -> None:
        self._assign(instruction.target, self._arguments[instruction.detail])

    def _copy(self, instruction: Instruction) -> None:
        self._assign(instruction.target, self._read(instruction.variables[0]))

    def _call(self, instruction: Instruction) -> None:
        operands = [self._read(name) for name in instruction.variables]
        self._assign(instruction.target, instruction.detail.write(self._c, operands))
        self._c.release_temporaries()

    def _forget(self, instruction: Instruction) -> None:
        if instruction.target in self._slots:
            for position in self._typed.kinds[instruction.target].counted:
                self._c.clear_slot(self._slots[instruction.target][position])

    def _jump(self, instruction: Instruction) -> None:
        self._c.b.branch(self._blocks[instruction.detail])

    def _branch(self, instruction: Instruction) -> None:
        (condition,) = self._read(instruction.variables[0]).parts or (BIT(0),)
        self._c.b.cbranch(condition, *(self._blocks[label] for label in instruction.detail))

    def _return(self, instruction: Instruction) -> None:
        c = self._c
        value = c.widen(self._read(instruction.variables[0]), self._typed.result)
        for position, (place, part) in enumerate(zip(self._results, value.parts, strict=True)):
            if position in value.kind.counted:
                c.retain(part)
            c.b.store(part, place)
        c.leave(0)

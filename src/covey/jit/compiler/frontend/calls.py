"""Building the graph of calls and comprehensions. A generator that is used up at once is a loop."""

import ast
import collections
import heapq
import inspect
import math
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from covey.jit.compiler import displays, members, operations, reductions
from covey.jit.compiler.frontend.expressions import ExpressionBuilder, is_namespace, is_starred
from covey.jit.compiler.frontend.scopes import parameters_of
from covey.jit.compiler.graph import BasicBlock, KnownOperand, Operand
from covey.jit.program import KernelProgram

# What each may be given after the generator. None is for a second positional argument.
_REDUCTIONS: dict[Any, set[str | None]] = {
    sum: {None, "start"},
    min: {"key", "default"},
    max: {"key", "default"},
    any: set(),
    all: set(),
    next: {None},
}
_COLLECTORS = (list, tuple, set, frozenset, dict, sorted, collections.Counter, collections.deque)
_CONSUMERS = (*_REDUCTIONS, *_COLLECTORS, heapq.nsmallest, heapq.nlargest)
_READERS = (*_REDUCTIONS, len, enumerate, reversed)  # of an argument that comes alone


def is_consumer(
    program: KernelProgram,
    function: types.FunctionType,
    node: ast.Call,
    look_up: Callable[[str], Any],
) -> bool:
    """Whether the call is done with a generator or a `key` before it returns."""

    def known(each: ast.expr) -> Any:
        if isinstance(each, ast.Name) and look_up(each.id) is None:
            return program.global_of(function, each.id)
        owner = known(each.value) if isinstance(each, ast.Attribute) else None
        return program.attribute_of(owner, each.attr) if inspect.ismodule(owner) else None  # type: ignore[attr-defined]

    match node.func:
        case ast.Attribute(attr="sort") | ast.Attribute(attr="join", value=ast.Constant()):
            return True
    try:
        return _is_among(known(node.func), _CONSUMERS)
    except (NameError, AttributeError):
        return False


def _is_among(value: Any, candidates: Any) -> bool:
    return any(value is each for each in candidates)


class CallBuilder(ExpressionBuilder):
    def store(self, target: ast.expr, operand: Operand) -> None:
        raise NotImplementedError

    def iterable(self, node: ast.expr) -> Operand:
        return self.frozen_set(node, 1) or self.collection(node)

    def _call(self, node: ast.Call) -> Operand:
        names = [each.arg or "**" for each in node.keywords]
        if names.count("**") > 1:
            return self.refuse(node, "Compiled code passes one `**`. Join the dicts with `|`.")
        method = None
        if isinstance(node.func, ast.Attribute):
            target = self.value(node.func.value)
            if is_namespace(target):
                target = self.attribute(node.func, target)
            else:
                method = node.func.attr
        else:
            target = self.value(node.func)
        callee = target.value if isinstance(target, KnownOperand) and method is None else None
        if callee is super and not node.args:
            return self._super(node)
        if "**" not in names and (reduced := self._reduction(node, callee)):
            return reduced
        is_read = _is_among(callee, _READERS) and len(node.args) == 1
        read = self.collection if is_read or _is_among(callee, (math.dist, zip)) else self.value
        if str(getattr(callee, "__module__", "")).startswith("numpy") or type(callee) is np.ufunc:
            read = self._nested_collection
        positional, starred = self.spread(node.args, read)
        named = [self.value(each.value) for each in node.keywords]
        return self.emit(
            node,
            operations.call,
            target,
            *positional,
            *named,
            method=method,
            starred=starred,
            names=names,
        )

    def _nested_collection(self, node: ast.expr) -> Operand:
        if isinstance(node, ast.List) and not any(map(is_starred, node.elts)):
            return self._tuple(node, self._nested_collection)
        return self.value(node)

    def _super(self, node: ast.Call) -> Operand:
        method = self.source.scopes.top.node
        if self.scope.parent or "__class__" not in self.source.function.__code__.co_freevars:
            return self.refuse(node, RuntimeError("super(): no arguments"))
        variable = self.variable(method.args, parameters_of(method)[0])
        assert variable is not None
        cls = self.source.program.global_of(self.source.function, "__class__")
        return self.emit(node, members.new_super, KnownOperand(cls), self.read(node, variable))

    # Comprehensions.

    def clauses(self, node: Any, first: Operand, innermost: Callable[[], None]) -> None:
        """Build the loops and tests of a comprehension, whose first iterable has been evaluated."""
        self.make_boxes(node, self.source.scopes.of_comprehension[node])

        def nest(clause: ast.comprehension, iterable: Operand, rest: list[Any]) -> None:
            with self.looping(clause.iter, iterable) as (item, loop):
                self.store(clause.target, item)
                for condition in clause.ifs:
                    self.holds(condition, loop.again)
                if rest:
                    nest(rest[0], self.iterable(rest[0].iter), rest[1:])
                else:
                    innermost()

        nest(node.generators[0], first, node.generators[1:])

    def _collect(self, node: Any, display: Any, rule: Any, *items: ast.expr) -> Operand:
        first = self.iterable(node.generators[0].iter)
        result = self.once(node, self.emit(node, display, starred=[]))

        def add() -> None:
            self.emit(items[-1], rule, result, *[self.value(each) for each in items])

        self.clauses(node, first, add)
        return result

    def _listcomp(self, node: ast.ListComp | ast.GeneratorExp) -> Operand:
        return self._collect(node, displays.of_list, displays.append, node.elt)

    def _setcomp(self, node: ast.SetComp) -> Operand:
        return self._collect(node, displays.of_set, displays.add, node.elt)

    def _dictcomp(self, node: ast.DictComp) -> Operand:
        return self._collect(node, displays.of_dict, operations.set_item, node.key, node.value)

    def _generatorexp(self, node: ast.GeneratorExp) -> Operand:
        if node not in self.source.scopes.of_node:
            return self._listcomp(node)
        first = self.iterable(node.generators[0].iter)
        function = self.closure(node, self.source.scopes.of_node[node])
        return self.emit(
            node, operations.call, function, first, method=None, starred=[False], names=[]
        )

    def _reduction(self, call: ast.Call, function: Any) -> Operand | None:
        node = call.args[0] if call.args else None
        if not (isinstance(node, ast.GeneratorExp) and _is_among(function, _REDUCTIONS)):
            return None
        written = dict(
            [(None, each) for each in call.args[1:]] + [(k.arg, k.value) for k in call.keywords]
        )
        if len(call.args) > 2 or not written.keys() <= _REDUCTIONS[function]:
            return self.refuse(call, TypeError(f"{function.__name__}() cannot be called this way."))
        first = self.iterable(node.generators[0].iter)
        options = {name: self.once(each, self.value(each)) for name, each in written.items()}
        result, done = self.shared(), BasicBlock()
        if function is sum:
            start = next(iter(options.values()), KnownOperand(0))
            self.assign(call, result, self.emit(call, reductions.begin_sum, start))
        elif function in (min, max):
            self.assign(call, result, KnownOperand(()))

        def stop_with(operand: Operand) -> None:
            self.assign(call, result, operand)
            self.jump(done)

        def step() -> None:
            if function is next:
                stop_with(self.value(node.elt))
            elif function in (any, all):
                stop, go_on = BasicBlock(), BasicBlock()
                self.test(node.elt, *(stop, go_on)[:: 1 if function is any else -1])
                self.block = stop
                stop_with(KnownOperand(function is any))
                self.block = go_on
            elif function is sum:
                term = self.value(node.elt)
                self.assign(call, result, self.emit(call, reductions.add_to_sum, result, term))
            else:
                operands = (result, self.value(node.elt), options.get("key", KnownOperand(None)))
                best = self.emit(call, reductions.keep_extreme, *operands, function=function)
                self.assign(call, result, best)

        self.clauses(node, first, step)
        if function is sum:
            stop_with(self.emit(call, reductions.end_sum, result))
        elif function in (min, max):
            default = options.get("default", KnownOperand(reductions.NO_DEFAULT))
            stop_with(self.emit(call, reductions.end_extreme, result, default, function=function))
        elif function is next:
            stop_with(options.get(None) or self.emit(call, operations.exhausted))
        else:
            stop_with(KnownOperand(function is all))
        self.block = done
        return result

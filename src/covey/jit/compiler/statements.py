"""Rewriting a function so that all that is left of Python is assignment and control flow."""

import ast
import operator
import sys
import types
from typing import Any

from covey.jit.compiler import operations, reductions, splitting
from covey.jit.compiler.expressions import OPERATORS, Expressions, Known, Operand, load, local_name
from covey.jit.compiler.independence import separable_loops
from covey.jit.sources import definition_of, with_private_names

_ROWS = "_rows_of_loop"
_OPTION = "_option_of_reduction"
_REDUCTIONS = (sum, min, max, any, all)


def rewritten(function: types.FunctionType, is_system: bool) -> types.FunctionType:
    """A function with the same parameters, all positional, whose globals are Operations."""
    if function.__module__ == __name__:  # It was made here, from a generator or a loop.
        return function
    return _Statements(function).build(is_system)


def _assign(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def _walrus(name: str, value: ast.expr) -> ast.expr:
    return ast.NamedExpr(ast.Name(name, ast.Store()), value)


def _free_names(node: ast.AST) -> set[str]:
    """The names that an expression takes from the scope around it."""
    if isinstance(node, ast.Name):
        return {node.id}
    names = {name for child in ast.iter_child_nodes(node) for name in _free_names(child)}
    if not isinstance(node, ast.GeneratorExp):
        return names
    own = {name for each in node.generators for name in _free_names(each.target)}
    return (names - own) | _free_names(node.generators[0].iter)


class _Statements(Expressions):
    def __init__(self, function: types.FunctionType) -> None:
        super().__init__(function)
        self._separable: dict[ast.For, list[str]] = {}

    def build(self, is_system: bool) -> types.FunctionType:
        node = with_private_names(definition_of(self.function), self.function)
        if isinstance(node, ast.AsyncFunctionDef) or node.args.kwarg:
            raise self.refuse(
                node, "Compiled code cannot call an async function, or one with **keywords."
            )
        written = [*node.args.posonlyargs, *node.args.args, node.args.vararg, *node.args.kwonlyargs]
        parameters = [each.arg for each in written if each is not None]
        if isinstance(node, ast.Lambda):
            return self._define(node, parameters, [ast.Return(self.value(node.body))])
        if is_system:
            self._separable = separable_loops(node.body, parameters)
        body = [*self._block(node.body), ast.Return(self.kept(node, Known(None)))]
        return self._define(node, parameters, body)

    def _define(
        self, node: ast.AST, parameters: list[str], body: list[ast.stmt]
    ) -> types.FunctionType:
        unbound = [
            _assign(local_name(name), self.operation(node, operations.unbound, name=name))
            for name in sorted(self.locals - set(parameters))
        ]
        module = ast.parse(f"def rewritten({', '.join(map(local_name, parameters))}): pass")
        assert isinstance(module.body[0], ast.FunctionDef)
        module.body[0].body = unbound + body
        namespace: dict[str, Any] = {"__name__": __name__, **self.operations}
        exec(compile(ast.fix_missing_locations(module), "<compiled>", "exec"), namespace)
        result: types.FunctionType = namespace["rewritten"]
        return result

    def _block(self, nodes: list[ast.stmt]) -> list[ast.stmt]:
        block = []
        for node in nodes:
            visit = getattr(self, f"_on_{type(node).__name__.lower()}", None)
            if visit is None:
                raise self.refuse(node)
            block += visit(node)
        return block

    def _once(self, node: ast.AST, operand: Operand, block: list[ast.stmt]) -> Operand:
        """Evaluate now, for use later or more than once."""
        if isinstance(operand, Known):
            return operand
        name = self.temporary()
        block.append(_assign(name, self.kept(node, operand)))
        return load(name)

    def _on_pass(self, node: ast.Pass | ast.Break | ast.Continue) -> list[ast.stmt]:
        return [type(node)()]

    _on_break = _on_continue = _on_pass

    def _on_expr(self, node: ast.Expr) -> list[ast.stmt]:
        operand = self.operand(node.value)
        return [ast.Pass() if isinstance(operand, Known) else ast.Expr(operand)]

    def _on_return(self, node: ast.Return) -> list[ast.stmt]:
        return [
            ast.Return(
                self.kept(node, Known(None)) if node.value is None else self.value(node.value)
            )
        ]

    def _on_assign(self, node: ast.Assign) -> list[ast.stmt]:
        return self._assigned(node.targets, node.value)

    def _on_annassign(self, node: ast.AnnAssign) -> list[ast.stmt]:
        return [ast.Pass()] if node.value is None else self._assigned([node.target], node.value)

    def _assigned(self, targets: list[ast.expr], value: ast.expr) -> list[ast.stmt]:
        if len(targets) == 1 and isinstance(targets[0], ast.Name):
            return self._store(targets[0], self.operand(value))
        block: list[ast.stmt] = []
        operand = self._once(value, self.operand(value), block)
        return block + [
            statement for target in targets for statement in self._store(target, operand)
        ]

    def _store(self, target: ast.expr, value: Operand) -> list[ast.stmt]:
        if isinstance(target, ast.Name):
            return [_assign(local_name(target.id), self.kept(target, value))]
        if isinstance(target, ast.Attribute):
            owner = self.operand(target.value)
            return [
                ast.Expr(
                    self.operation(target, operations.set_attribute, owner, value, name=target.attr)
                )
            ]
        if isinstance(target, ast.Subscript):
            return [
                ast.Expr(
                    self.operation(target, operations.set_item, value, *self.subscripts(target))
                )
            ]
        if not isinstance(target, (ast.Tuple, ast.List)):
            raise self.refuse(target)
        items = self.temporary()
        block = [
            _assign(items, self.operation(target, operations.unpack, value, count=len(target.elts)))
        ]
        for position, each in enumerate(target.elts):
            block += self._store(
                each, self.operation(each, operations.item, load(items), Known(position))
            )
        return block

    def _on_augassign(self, node: ast.AugAssign) -> list[ast.stmt]:
        target, block = node.target, list[ast.stmt]()

        def updated(old: Operand) -> ast.expr:
            function = OPERATORS[type(node.op)]
            return self.operation(
                node,
                operations.combine,
                old,
                self.operand(node.value),
                operator=function,
                in_place=True,
            )

        if isinstance(target, ast.Name):
            return self._store(target, updated(self.operand(target)))
        if isinstance(target, ast.Attribute):
            owner = self._once(target, self.operand(target.value), block)
            new = updated(self.operation(target, operations.attribute, owner, name=target.attr))
            write = self.operation(node, operations.set_attribute, owner, new, name=target.attr)
        else:
            path = [self._once(target, each, block) for each in self.subscripts(target)]
            write = self.operation(
                node,
                operations.set_item,
                updated(self.operation(target, operations.item, *path)),
                *path,
            )
        return [*block, ast.Expr(write)]

    def _on_if(self, node: ast.If) -> list[ast.stmt]:
        return [ast.If(self.test(node.test), self._block(node.body), self._block(node.orelse))]

    def _on_while(self, node: ast.While) -> list[ast.stmt]:
        body = [ast.Expr(self.operation(node, operations.go_round)), *self._block(node.body)]
        return [ast.While(self.test(node.test), body, self._block(node.orelse))]

    def _on_for(self, node: ast.For) -> list[ast.stmt]:
        if node not in self._separable:
            return self._loop(node, self._block(node.body), self._block(node.orelse))
        inner, captured = _Statements(self.function), self._separable[node]
        inner.locals = {*self.locals, _ROWS}
        over_share = ast.For(node.target, ast.copy_location(load(_ROWS), node.iter), node.body, [])
        body = [*inner._on_for(over_share), ast.Return(inner.kept(node, Known(None)))]
        loop = inner._define(node, [_ROWS, *captured], body)
        operands = [self.operand(node.iter), *(load(local_name(name)) for name in captured)]
        assert isinstance(node.iter, ast.Name)
        call = self.operation(None, splitting.each_row, *operands, loop=loop, over=node.iter.id)
        return [ast.Expr(call)]

    def _loop(
        self, node: ast.For | ast.comprehension, body: list[ast.stmt], orelse: list[ast.stmt]
    ) -> list[ast.stmt]:
        """
        while next_run(loop):
            while has_row(loop):
                target = take_row(loop)
                body
            else:
                continue
            break
        else:
            orelse
        """
        loop, row = self.temporary(), self.temporary()
        begin = _assign(
            loop, self.operation(node.iter, operations.iterate, self.collection(node.iter))
        )

        def advance(step: str) -> ast.expr:
            return self.operation(node.iter, operations.advance, load(loop), step=step)

        def repeat(step: str, body: list[ast.stmt], otherwise: list[ast.stmt]) -> ast.stmt:
            return ast.While(advance(step), body, otherwise)

        body = [_assign(row, advance("take_row")), *self._store(node.target, load(row)), *body]
        rows = repeat("has_row", body, [ast.Continue()])
        return [begin, repeat("next_run", [rows, ast.Break()], orelse)]

    def _call(self, node: ast.Call) -> Operand:
        """`sum(... for ...)` and its like become a call of a function that has the loop."""
        generator = node.args[0] if node.args else None
        if not isinstance(generator, ast.GeneratorExp):
            return super()._call(node)
        callee = self.operand(node.func)
        if not (isinstance(callee, Known) and any(callee.value is each for each in _REDUCTIONS)):
            raise self.refuse(generator)
        option = self._option_of(callee.value, node)
        captured, own = self._names_in(generator)
        inner = _Statements(self.function)
        inner.locals = {*captured, *own}
        body = inner._reduction(callee.value, generator, load(local_name(_OPTION)))
        return self.operation(
            node,
            operations.call,
            Known(inner._define(generator, [*captured, _OPTION], body)),
            *(load(local_name(name)) for name in captured),
            option,
            method=None,
            starred=[False] * (len(captured) + 1),
            names=[],
        )

    def _option_of(self, function: Any, node: ast.Call) -> Operand:
        """The `start` of sum, or the `default` of min or max."""
        given = [(None, each) for each in node.args[1:]]
        options: list[tuple[str | None, ast.expr]] = [
            *given,
            *((k.arg or "**", k.value) for k in node.keywords),
        ]
        allowed = {sum: (None, "start"), min: ("default",), max: ("default",)}.get(function, ())
        if len(options) > 1 or any(name not in allowed for name, _ in options):
            raise self.refuse(
                node, f"Compiled code cannot call {function.__name__}() this way. Write a loop."
            )
        if options:
            return self.operand(options[0][1])
        return Known(0 if function is sum else reductions.NO_DEFAULT)

    def _names_in(self, node: ast.GeneratorExp) -> tuple[list[str], set[str]]:
        """The variables that it takes from this function, and its own."""
        for each in ast.walk(node):
            if isinstance(each, ast.NamedExpr):
                raise self.refuse(each, "Compiled code has no := in a generator. Write a loop.")
        own = {name for each in node.generators for name in _free_names(each.target)}
        return sorted(_free_names(node) & self.locals), own

    def _reduction(self, function: Any, node: ast.GeneratorExp, option: ast.expr) -> list[ast.stmt]:
        state, before = self.temporary(), list[ast.stmt]()
        step: ast.stmt
        if function in (any, all):
            stop: list[ast.stmt] = [ast.Return(self.kept(node, Known(function is any)))]
            go_on: list[ast.stmt] = [ast.Pass()]
            step = ast.If(
                self.test(node.elt), *((stop, go_on) if function is any else (go_on, stop))
            )
            result = self.kept(node, Known(function is all))
        elif function is sum:
            before.append(_assign(state, self.operation(node, reductions.begin_sum, option)))
            added = self.operation(node, reductions.add_to_sum, load(state), self.value(node.elt))
            step, result = (
                _assign(state, added),
                self.operation(node, reductions.end_sum, load(state)),
            )
        else:
            before.append(_assign(state, self.kept(node, Known(()))))
            item = self.value(node.elt)
            step = _assign(
                state,
                self.operation(node, reductions.keep_extreme, load(state), item, function=function),
            )
            result = self.operation(
                node, reductions.end_extreme, load(state), option, function=function
            )
        body = [step]
        for clause in reversed(node.generators):
            for condition in reversed(clause.ifs):
                body = [ast.If(self.test(condition), body, [])]
            body = self._loop(clause, body, [])
        return [*before, *body, ast.Return(result)]

    def _on_match(self, node: ast.Match) -> list[ast.stmt]:
        block: list[ast.stmt] = []
        subject = self._once(node.subject, self.operand(node.subject), block)
        rest: list[ast.stmt] = []
        for case in reversed(node.cases):
            captures: list[tuple[str, Operand]] = []
            tests = [self._pattern(case.pattern, subject, captures)]
            for name, operand in captures:
                bound = _walrus(local_name(name), self.kept(case.pattern, operand))
                tests.append(self.operation(case.pattern, operations.succeed, bound))
            if case.guard is not None:
                tests.append(self.test(case.guard))
            test = ast.BoolOp(ast.And(), tests) if len(tests) > 1 else tests[0]
            rest = [ast.If(test, self._block(case.body), rest)]
        return block + rest

    def _pattern(
        self, node: ast.pattern, subject: Operand, captures: list[tuple[str, Operand]]
    ) -> ast.expr:
        if isinstance(node, ast.MatchValue):
            return self.operation(
                node, operations.combine, subject, self.operand(node.value), operator=operator.eq
            )
        if isinstance(node, ast.MatchSingleton):
            return self.operation(
                node, operations.is_same, subject, Known(node.value), negate=False
            )
        if isinstance(node, ast.MatchOr):
            inside: list[tuple[str, Operand]] = []
            options = [self._pattern(each, subject, inside) for each in node.patterns]
            if inside:
                raise self.refuse(
                    node, "Compiled `match` binds no names under `|`. Split the case."
                )
            return ast.BoolOp(ast.Or(), options)
        if isinstance(node, ast.MatchAs):
            if node.name is not None:
                captures.append((node.name, subject))
            if node.pattern is None:
                return self.kept(node, Known(True))
            return self._pattern(node.pattern, subject, captures)
        if isinstance(node, ast.MatchSequence):
            items = self.temporary()
            found = self.operation(node, operations.match_tuple, subject, count=len(node.patterns))
            tests = [
                self.operation(
                    node, operations.is_same, _walrus(items, found), Known(None), negate=True
                )
            ]
            for position, each in enumerate(node.patterns):
                item = self.operation(each, operations.item, load(items), Known(position))
                tests.append(self._pattern(each, item, captures))
            return ast.BoolOp(ast.And(), tests) if node.patterns else tests[0]
        raise self.refuse(
            node, "Compiled `match` takes constants, enum members, names, tuples and `|`. Use `if`."
        )

    def _on_assert(self, node: ast.Assert) -> list[ast.stmt]:
        if sys.flags.optimize:
            return [ast.Pass()]
        failure = self._thrown(node, Known(AssertionError), [node.msg] if node.msg else [])
        return [ast.If(self.test(node.test), [ast.Pass()], failure)]

    def _on_raise(self, node: ast.Raise) -> list[ast.stmt]:
        if node.exc is None or node.cause is not None or getattr(node.exc, "keywords", None):
            raise self.refuse(
                node, 'Compiled code raises a class by its name, as in `raise ValueError("...")`.'
            )
        if isinstance(node.exc, ast.Call):
            return self._thrown(node, self.operand(node.exc.func), node.exc.args)
        return self._thrown(node, self.operand(node.exc), [])

    def _thrown(self, node: ast.stmt, kind: Operand, arguments: list[ast.expr]) -> list[ast.stmt]:
        template = None
        if len(arguments) == 1 and isinstance(arguments[0], ast.JoinedStr):
            pieces, arguments = arguments[0].values, []
            template = "".join(self._template(piece, arguments) for piece in pieces)
        values = [self.operand(each) for each in arguments]
        return [
            ast.Return(self.operation(node, operations.throw, kind, *values, template=template))
        ]

    def _template(self, piece: ast.expr, arguments: list[ast.expr]) -> str:
        """A piece of an f-string, for `str.format`."""
        if isinstance(piece, ast.Constant):
            return str(piece.value).replace("{", "{{").replace("}", "}}")
        assert isinstance(piece, ast.FormattedValue)
        arguments.append(piece.value)
        conversion = f"!{chr(piece.conversion)}" if piece.conversion >= 0 else ""
        spec = "".join(
            self._template(each, arguments) for each in getattr(piece.format_spec, "values", ())
        )
        return f"{{{conversion}:{spec}}}"

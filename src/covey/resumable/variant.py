"""Compiling the variant of an `async def` that keeps all its state in closure cells."""

import __future__

import ast
import copy
import warnings
from dataclasses import dataclass
from types import CodeType
from typing import Any

from covey.resumable.code_cache import cached_by_code
from covey.resumable.errors import NotResumable
from covey.resumable.seeking import ResumePoint, Seeking
from covey.resumable.sources import definition_of, enclosing_class, meaning, nested_code
from covey.resumable.statements import StatementRewriter
from covey.resumable.syntax import HIDDEN, Block, expression, own_nodes, statements

POSITION, AWAITED, RUN = f"{HIDDEN}position", f"{HIDDEN}awaited", f"{HIDDEN}run"
BEFORE_START = -1
"""The position to seek in order to pause before the first statement."""
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")
_NAMING = (
    ast.FunctionDef
    | ast.AsyncFunctionDef
    | ast.ClassDef
    | ast.ExceptHandler
    | ast.MatchAs
    | ast.MatchStar
)


@dataclass(frozen=True, slots=True)
class Variant:
    """The code of a variant, which takes the position to seek and a `Run`."""

    code: CodeType
    cell_names: tuple[str, ...]
    """The names of its cells, in the order of its closure."""
    positions: list[ResumePoint]


def variant_of(code: CodeType) -> Variant:
    """Return the variant of a coroutine's code. Raises NotResumable."""
    variant = _variant_or_reason(code)
    if isinstance(variant, str):
        raise NotResumable(variant)
    return variant


@cached_by_code
def _variant_or_reason(code: CodeType) -> Variant | str:
    try:
        return _compile(code)
    except NotResumable as error:
        return str(error)
    except (SyntaxError, RecursionError) as error:  # The variant nests deeper than its original.
        return f"{code.co_qualname} is too intricate ({error}). Split it into smaller functions."


def _compile(code: CodeType) -> Variant:
    node = copy.deepcopy(definition_of(code))
    if not isinstance(node, ast.AsyncFunctionDef):
        raise NotResumable(f"{code.co_qualname} is not an `async def`.")
    names = _local_names(node) | {*code.co_freevars}
    _adapt_calls(node, code, names)
    rewriter = StatementRewriter()
    seeking = Seeking(rewriter)
    body = statements("if seek == START: seek = 0; await run.pause", node, START=BEFORE_START)
    body += seeking.block(rewriter.block(node.body))
    names |= {*rewriter.variables, POSITION, AWAITED}
    module = _module(body, sorted(names), code)
    with warnings.catch_warnings(action="ignore"):  # The original has given them.
        flags = code.co_flags & __future__.annotations.compiler_flag
        compiled = compile(module, code.co_filename, "exec", flags, dont_inherit=True)
    variant = next(each for each in nested_code(compiled) if each.co_name == f"{HIDDEN}variant")
    variant = _with_original_functions(variant, {_key(each): each for each in nested_code(code)})
    variant = variant.replace(co_name=code.co_name, co_qualname=code.co_qualname)
    return Variant(variant, variant.co_freevars, seeking.positions)


def _local_names(node: ast.AsyncFunctionDef) -> set[str]:
    """From Python 3.12 on, `co_varnames` also has the variables of comprehensions."""
    signature = node.args
    parameters = [*signature.posonlyargs, *signature.args, *signature.kwonlyargs]
    names = {each.arg for each in (*parameters, signature.vararg, signature.kwarg) if each}
    nodes = list(own_nodes(*node.body))
    loops = [each for each in nodes if isinstance(each, ast.comprehension)]
    of_comprehensions = {each for loop in loops for each in ast.walk(loop.target)}
    for each in nodes:
        match each:
            case ast.Name(name, ast.Store() | ast.Del()) if each not in of_comprehensions:
                names.add(name)
            case ast.alias(name, alias):
                names.add(alias or name.partition(".")[0])
            case ast.MatchMapping(rest=str(name)):
                names.add(name)
            case _ if isinstance(each, _NAMING) and each.name:
                names.add(each.name)
    declarations = [each for each in nodes if isinstance(each, ast.Global | ast.Nonlocal)]
    return names - {name for each in declarations for name in each.names}


def _adapt_calls(node: ast.AsyncFunctionDef, code: CodeType, names: set[str]) -> None:
    """Some built-in functions look into their caller's frame, which differs in the variant."""
    for each in own_nodes(*node.body):
        match each:
            case ast.Call(ast.Name(name), [], []) if name not in names:
                if name == "super" and "__class__" in names and code.co_argcount:
                    own = "__class__", code.co_varnames[0]
                    each.args = [expression("NAME", each, NAME=one) for one in own]
                elif name in ("locals", "vars"):
                    raise NotResumable(
                        f"{code.co_qualname} calls {name}(). Name the variables that it needs."
                    )


def _module(body: Block, names: list[str], code: CodeType) -> ast.Module:
    """An outer function makes the names free, and a class mangles the private ones."""
    module: Any = ast.parse("class Owner:\n def outer():\n  async def variant(seek, run): pass")
    line = code.co_firstlineno
    node = ast.Pass(lineno=line, col_offset=0, end_lineno=line, end_col_offset=0)
    for each in ast.walk(module):
        ast.copy_location(each, node)
    owner = module.body[0]
    outer = owner.body[0]
    variant = outer.body[0]
    if (class_name := enclosing_class(code)) is None:
        module.body = [outer]
    else:
        owner.name = class_name
    outer.args.args = [ast.copy_location(ast.arg(name), node) for name in names]
    variant.name = HIDDEN + variant.name
    for argument in variant.args.args:
        argument.arg = HIDDEN + argument.arg
    variant.body = [ast.copy_location(ast.Nonlocal(names), node), *body]
    return ast.Module(module.body, [])


def _key(code: CodeType) -> tuple[object, ...]:
    key = code.co_name, code.co_firstlineno, code.co_freevars
    if code.co_name != "<lambda>":
        return key
    ends = {(line, column) for _, line, _, column in code.co_positions() if line and column}
    return *key, max(ends, default=None), repr(meaning(code))


def _with_original_functions(code: CodeType, originals: dict[Any, CodeType]) -> CodeType:
    """The functions that a variant makes then have the very code that the original gives them."""
    constants = list(code.co_consts)
    for index, each in enumerate(constants):
        if isinstance(each, CodeType):
            original = originals.get(_key(each), each)
            if each.co_name in _COMPREHENSIONS:
                each = each.replace(co_qualname=original.co_qualname)
                original = _with_original_functions(each, originals)
            constants[index] = original
    return code.replace(co_consts=tuple(constants))

"""What the rules of a `CompilerExtension` are written with. Importing this loads the compiler."""

from covey.jit.compiler.code import Code
from covey.jit.compiler.deferred import defer_method, described_as
from covey.jit.compiler.dispatch import truth
from covey.jit.compiler.fields import possible_entity
from covey.jit.compiler.handles import HANDLE
from covey.jit.compiler.kinds import F64, I32, I64, NONE, POINTER, Arguments, Kind, Llvm, Value
from covey.jit.compiler.lists import ListKind, new_list
from covey.jit.compiler.loops import Loop, lazy
from covey.jit.compiler.numbers import (
    ENTITY,
    Number,
    as_number,
    boolean,
    integer,
    number_constant,
    to_entity,
    to_float,
    to_int,
)
from covey.jit.compiler.prelude.intrinsics import beyond_reach
from covey.jit.compiler.records import RecordKind
from covey.jit.compiler.registry import compiles
from covey.jit.compiler.services import ServiceKind, viewed
from covey.jit.compiler.text import TEXT
from covey.jit.compiler.tuples import make_tuple
from covey.jit.compiler.vectors import VectorKind
from covey.jit.refusal import Refusal

__all__ = [
    "ENTITY",
    "F64",
    "HANDLE",
    "I32",
    "I64",
    "NONE",
    "POINTER",
    "TEXT",
    "Arguments",
    "Code",
    "Kind",
    "ListKind",
    "Llvm",
    "Loop",
    "Number",
    "RecordKind",
    "Refusal",
    "ServiceKind",
    "Value",
    "VectorKind",
    "as_number",
    "beyond_reach",
    "boolean",
    "compiles",
    "defer_method",
    "described_as",
    "integer",
    "lazy",
    "make_tuple",
    "new_list",
    "number_constant",
    "possible_entity",
    "to_entity",
    "to_float",
    "to_int",
    "truth",
    "viewed",
]

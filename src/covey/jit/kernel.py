"""A compiled system as it is kept: object code, and the tables that go with it."""

import functools
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import llvmlite.binding as llvm

ENTRY = "covey_entry"
# Under their own names, LLVM would fold calls to libm with results that are not libm's.
SYMBOL_PREFIX = "covey_"

# LLVM's context is not safe to enter from two threads.
lock = threading.RLock()


@dataclass(frozen=True)
class Kernel:
    object_code: bytes
    sites: list[Any]
    """For each place that can fail, what covey.jit.faults needs to raise the exception."""
    bundles: list[Any]
    """Per bundle that commands use: its types' positions in the Program, and their constants."""
    split_parameters: list[str]
    """The queries that have a loop whose rows are independent."""
    inputs: list[Any]
    """For each word that it is given, what covey.jit.inputs needs to find it."""
    defers: bool
    """It leaves calls for the interpreter to make."""


@functools.cache
def host() -> tuple[str, str, str]:
    """The triple, the CPU and its features."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell on some platforms.
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def target_machine() -> Any:
    triple, cpu, features = host()
    target = llvm.Target.from_triple(triple)
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(cpu, features, 3, relocation, "jitdefault", jit=True)


class LoadedKernel:
    """A kernel in executable memory, which is freed with this object."""

    def __init__(self, kernel: Kernel, symbols: Mapping[str, int]) -> None:
        self.kernel = kernel
        for name, address in symbols.items():
            llvm.add_symbol(SYMBOL_PREFIX + name, address)
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(kernel.object_code))
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address(ENTRY)

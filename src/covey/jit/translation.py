"""A kernel as LLVM's source text, and turning that into machine code."""

from dataclasses import dataclass
from typing import Any, Self

import llvmlite.binding as llvm

from covey.jit.kernel import Kernel, target_machine

# Far above C's: a helper that takes a reference takes the address of each of its leaves.
_INLINING_THRESHOLD = 1500


@dataclass(frozen=True)
class Translation:
    """A kernel's LLVM source, which another thread can compile while the game runs.

    That is safe because it refers to none of the game's objects.
    """

    text: str
    tables: tuple[Any, ...]
    """The fields of the Kernel that follow its object code."""

    @classmethod
    def of(cls, module: Any, *tables: Any) -> Self:
        machine = target_machine()
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        return cls(str(module), tables)

    def finish(self) -> Kernel:
        """Optimise it and emit its code. LLVM does that without the GIL."""
        machine = target_machine()
        parsed = llvm.parse_assembly(self.text)
        parsed.verify()
        options = llvm.create_pipeline_tuning_options(speed_level=3)
        options.slp_vectorization = True
        options.inlining_threshold = _INLINING_THRESHOLD
        passes = llvm.create_pass_builder(machine, options)
        passes.getModulePassManager().run(parsed, passes)
        return Kernel(machine.emit_object(parsed), *self.tables)

"""Gives tools the programs that systems are compiled from. It is not public."""

from covey.jit.program import KernelProgram

__all__ = ["KernelProgram"]

"""Gives tools the cache of kernels, which loads LLVM. It is not public."""

from covey.jit import cache

__all__ = ["cache"]
